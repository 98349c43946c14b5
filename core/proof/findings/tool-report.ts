import { sha256 } from "../../platform/digest.ts";
import { witnessLimits } from "../../platform/limits.ts";
import { mask } from "../../platform/masking/masking.ts";
import { shorten } from "../../platform/wording.ts";
import { UnreadableReport } from "../reports/report.ts";

/** One thing that a tool says is wrong. Nothing has checked it against the change yet. */
export interface ToolFinding {
  rule: string;
  severity: "critical" | "major" | "minor" | "trivial";
  message: string;
  suggestion?: string;
  /** From the repository's root, or from the root of the machine that ran the tool. */
  path: string;
  /** The end of an absolute path that the tool says is inside the project. */
  inside?: string;
  /** 0 for a whole file. */
  line: number;
  endLine: number;
  /** The `lineDigest` of its first line, if the tool quoted that. */
  saw?: string;
}

/** A proof, or one run of a SARIF log, in the same terms. Its text is masked and bounded. */
export interface ToolReport {
  source: "proof" | "analysis";
  tool: string;
  /** Tells apart one tool's runs on different parts of a repository. */
  category: string;
  findings: ToolFinding[];
  /** The tool did not finish, so its silence says nothing. */
  failed: boolean;
  /** Files that it passed over. */
  untried: string[];
}

/** A scanner may quote a secret, so a line is kept only as this. */
export function lineDigest(text: string): string {
  return sha256(text.replaceAll(/\s+/g, "")).slice(0, 16);
}

/** One line of a tool's own words. It is masked before it is cut, since a cut key is not known. */
export function toolText(
  text: string,
  characters: number = witnessLimits.findingCharacters,
): string {
  const masked = mask(text.slice(0, 10 * witnessLimits.findingCharacters));
  return shorten(masked.replaceAll(/[\s\p{Cc}]+/gu, " ").trim(), characters);
}

export function requireFindings(count: number): void {
  if (count <= witnessLimits.findingsPerCommit) return;
  const detail = `it has more than ${witnessLimits.findingsPerCommit} findings: run the tool on the changed files`;
  throw new UnreadableReport("report_too_large", detail);
}
