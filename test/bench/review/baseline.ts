import { execaSync } from "execa";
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
import { createMeter } from "../../servers/model/meter.ts";
import { tokensPerPractice } from "./model.ts";

/** The pull request as it stands after an event. `settled` is false for a push inside a burst. */
export function snapshot({ bare }, { base, head, title, body }, occasion, settled = true) {
  const commits = bare.log(`${base}..${head}`).map(({ sha, message }) => ({ sha, message }));
  const options = { cwd: bare.folder, stripFinalNewline: false };
  const diff = execaSync("git", ["diff", "-M", `${base}...${head}`], options).stdout;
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
 * and only the sources that the practice reads. Calls go in turn, so each finds the cache warm,
 * and are counted by the loopback model's own meter.
 */
export function meterBaseline(snapshots) {
  const meter = createMeter();
  let calls = 0;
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
      const prompt = [instructions, ...opening.map(({ text }) => text)].join("\n");
      const answerBegins = meter.read(
        { model: "test-1", protocol: "openai", prompt },
        tokensPerPractice,
      );
      answerBegins();
      calls++;
    }
  }
  return { calls, ...meter.totals };
}
