import { exitCodeOf, type Proof } from "../../core/proof/findings/finding.ts";
import { proofMarkdown, proofSarif, proofText } from "../../core/proof/findings/formats.ts";
import manifest from "../../package.json" with { type: "json" };
import { printable, printJson } from "../platform/terminal.ts";
import { untilInterrupted } from "./change.ts";
import { type ProveOptions, prove } from "./prove.ts";

const countEveryMs = 10_000;

/** On a terminal the count is one line that is written over. In a log it is a line now and then. */
export function progressOnStandardError(): Required<Pick<ProveOptions, "say" | "count">> {
  const { stderr } = process;
  const wipe = stderr.isTTY ? "\r\x1b[K" : "";
  let countedAt = performance.now();
  return {
    say: (line) => void stderr.write(`${wipe}${printable(line)}\n`),
    count(done, all) {
      const line = `Tried ${done} of ${all}.`;
      if (stderr.isTTY) stderr.write(done < all ? wipe + line : wipe);
      else if (performance.now() - countedAt > countEveryMs) {
        countedAt = performance.now();
        stderr.write(`${line}\n`);
      }
    },
  };
}

/** Adds to a proof the tests that would notice its breaks. */
export type Offer = (proof: Proof, run: Pick<ProveOptions, "signal" | "say">) => Promise<Proof>;

export function printProof(
  { format, ...options }: ProveOptions & { format: string },
  offer?: Offer,
): Promise<void> {
  return untilInterrupted(async (signal) => {
    const run = { ...progressOnStandardError(), signal };
    const found = await prove({ ...options, ...run });
    const proof = offer ? await offer(found, run) : found;
    if (format === "json") printJson(proof);
    else if (format === "sarif") printJson(proofSarif(proof, manifest.version));
    else console.log(printable(format === "markdown" ? proofMarkdown(proof) : proofText(proof)));

    if (format !== "text") for (const fault of proof.faults) console.error(printable(fault));
    process.exitCode = exitCodeOf(proof);
  });
}
