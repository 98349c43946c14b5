import OpenAI from "openai";
import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";
import { blocksOf } from "../../../core/review/examine/prompts/blocks.ts";
import { instructions, openingMessages } from "../../../core/review/examine/prompts/prompt.ts";
import { commitsContract, descriptionOf } from "../../../core/review/examine/sources/contracts.ts";
import { catalogue } from "../../../core/review/practices/catalogue/catalogue.ts";
import { selects } from "../../../core/review/practices/resolve.ts";
import { startChargingModel } from "./model.ts";

/** The pull request as it stands after an event. `settled` is false for a push inside a burst. */
export function snapshot({ bare }, { base, head, title, body }, occasion, settled = true) {
  const commits = bare.log(`${base}..${head}`).map(({ sha, message }) => ({ sha, message }));
  const sources = {
    diff: parseUnifiedDiff(`${bare.git("diff", "-M", `${base}...${head}`)}\n`),
    description: descriptionOf(title, body),
    commits: commitsContract.parse(commits),
  };
  return { occasion, settled, sources };
}

/**
 * One call for each practice that an event selects and no script can judge, with Assay's own prompt
 * and only the sources that the practice reads. Calls go in turn, so each finds the cache warm.
 */
export async function meterBaseline(snapshots) {
  const model = await startChargingModel();
  const client = new OpenAI({ baseURL: model.url, apiKey: model.setting().apiKey });
  const versions = catalogue().map(({ version }) => version);

  for (const { occasion, sources } of snapshots) {
    for (const { practice, definition } of versions) {
      const selected = selects(definition, { kind: "pull_request", draft: false }, occasion);
      if (!selected || definition.script || definition.reviewedBy !== "assay") continue;

      const read = Object.fromEntries(
        Object.entries(sources).filter(([kind]) => definition.reads[kind]),
      );
      const asked = [{ practice, definition, paths: null, leads: [] }];
      const opening = openingMessages(blocksOf(read), asked, {
        wholeWork: null,
        brief: false,
        tools: false,
      });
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
