import OpenAI from "openai";
import { captureSources } from "../../../adapters/review/examine/examination/capture.ts";
import { Context } from "../../../adapters/review/examine/examination/context.ts";
import { hostOf, localWork } from "../../../cli/review/examine/host.ts";
import { workRecord } from "../../../core/forges/record.ts";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { blocksOf } from "../../../core/review/examine/prompts/blocks.ts";
import { instructions, openingMessages } from "../../../core/review/examine/prompts/prompt.ts";
import { catalogue } from "../../../core/review/practices/catalogue/catalogue.ts";
import { selects } from "../../../core/review/practices/resolve.ts";
import { resolveScope } from "../../../core/review/practices/scope.ts";
import { startChargingModel } from "./model.ts";

/** The pull request as it stands after an event. `settled` is false for a push inside a burst. */
export function snapshot({ bare }, { base, head, title, body }, occasion, settled = true) {
  const commits = bare.log(`${base}..${head}`).map(({ sha, message }) => ({ sha, message }));
  const diff = `${bare.git("diff", "-M", `${base}...${head}`)}\n`;
  const change = { folder: bare.folder, base, head, title, body, diff, commits };
  return { occasion, settled, change };
}

/** Every source of the change as a prompt shows it, with the context that Assay would choose. */
async function blocksFor(change) {
  const work = await localWork(change);
  const host = hostOf(work, { model: null });
  const supplied = Object.fromEntries(
    [...Object.keys(work.sources), "checkout"].map((kind) => [kind, kind]),
  );
  const record = workRecord.parse({ ...work.record, supplied, updatedAt: 0 });
  const kinds = ["diff", "description", "commits", "rules", "checkout"];
  const capture = await captureSources(host, record, kinds, resolveScope());

  const { diff } = capture.sources;
  const files = diff.files.filter(({ skipped }) => !skipped);
  const blocks = blocksOf({ ...capture.sources, diff: { ...diff, files } });
  return new Context(host, capture).around(blocks, reviewLimits.promptSourceCharacters);
}

export async function withBlocks(snapshots) {
  const shown = [];
  for (const each of snapshots) shown.push({ ...each, blocks: await blocksFor(each.change) });
  return shown;
}

/**
 * One call for each practice that an event selects and no script can judge, with Assay's own prompt
 * and only the sources that the practice reads. Calls go in turn, so each finds the cache warm.
 */
export async function meterBaseline(snapshots) {
  const model = await startChargingModel();
  const client = new OpenAI({ baseURL: model.url, apiKey: model.setting().apiKey });
  const versions = catalogue().map(({ version }) => version);

  for (const { occasion, blocks } of snapshots) {
    for (const { practice, definition } of versions) {
      const { reads, script, reviewedBy } = definition;
      const selected = selects(definition, { kind: "pull_request", draft: false }, occasion);
      const ruleless =
        reads.rules && !blocks.some(({ source, lines }) => source === "rules" && lines.length);
      if (!selected || script || reviewedBy !== "assay" || ruleless) continue;

      const read = blocks.filter(({ source }) => reads[source === "checkout" ? "diff" : source]);
      const asked = [{ practice, definition, paths: null, leads: [] }];
      const opening = openingMessages(read, asked, { wholeWork: null, brief: false, tools: true });
      const stream = await client.chat.completions.create({
        model: "test-1",
        stream: true,
        stream_options: { include_usage: true },
        max_tokens: 8192,
        messages: [
          { role: "system", content: instructions },
          { role: "user", content: opening.map(({ text }) => text).join("\n\n") },
        ],
      });
      await Array.fromAsync(stream);
    }
  }
  await model.stop();
  return { calls: model.requests.length, ...model.metered };
}
