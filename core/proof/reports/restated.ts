import * as z from "zod";
import { mask, maskCredentials } from "../../platform/masking/masking.ts";
import type { Steps } from "../../platform/steps.ts";
import { probe } from "./probe.ts";
import { coverageReport, mutationReport, testReport } from "./report.ts";
import { chunksOf } from "./xml.ts";

/** What Assay read in a report, as the JSON that it stores in place of a file with a credential. */
export const restatedReport = z.discriminatedUnion("kind", [
  testReport,
  coverageReport,
  mutationReport,
  probe,
]);

const overlapCharacters = 10_000;

/** XML and JSON escape the quotes and line ends by which a credential is known. */
const escapedQuote = /\\"|&quot;|&apos;|&#3[49];/g;
const endOfLine = /\\[nrt]|&#(?:1[03]|x[adAD]);|<|\]\]>/g;

export function* seekingCredential(bytes: Uint8Array): Steps<boolean> {
  let carried = "";
  for (const chunk of chunksOf(bytes)) {
    const text = (carried + chunk).replaceAll(escapedQuote, '"').replaceAll(endOfLine, "\n");
    if (maskCredentials(text).credentials.length > 0) return true;
    carried = chunk.slice(-overlapCharacters);
    yield;
  }
  return false;
}

/**
 * Masking the file itself could swallow a tag or a quote, and with it a failure. This keeps every
 * result, masks each text alone, and leaves out the logs and sources that Assay does not read.
 */
export function restate(report: z.infer<typeof restatedReport>): Uint8Array {
  const json = JSON.stringify({ restatedByAssay: true, ...report }, (_, value) =>
    typeof value === "string" ? mask(value) : value,
  );
  return new TextEncoder().encode(json);
}
