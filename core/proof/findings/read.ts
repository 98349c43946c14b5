import { isRefusal, parseJson, type Refusal } from "../../platform/api/refusal.ts";
import type { Steps } from "../../platform/steps.ts";
import { asSentence, counted } from "../../platform/wording.ts";
import { refusalOf, withoutStrayLines } from "../reports/read.ts";
import { conform } from "../reports/report.ts";
import { textOf } from "../reports/xml.ts";
import { type Finding, findingTitles, severityOf } from "./finding.ts";
import { readSarif } from "./sarif-log.ts";
import { savedProof } from "./saved.ts";
import {
  lineDigest,
  requireFindings,
  type ToolFinding,
  type ToolReport,
  toolText,
} from "./tool-report.ts";

export interface Findings {
  /** The commit that the file says it was made at. */
  head: string | null;
  reports: ToolReport[];
}

export const proofTool = "assay prove";

function fromProof(finding: Finding): ToolFinding {
  const { kind, path, line, endLine = line, message, code, diff, again } = finding;
  const broken =
    diff && (diff.after.trim() ? `Broken as: ${diff.after.trim()}` : "It was removed.");
  const first = again.first ? `${again.first} and ` : "";
  const quoted = diff?.before ?? code;
  return {
    rule: kind,
    severity: severityOf(kind),
    message: toolText(`${findingTitles[kind]}. ${asSentence(message)} ${broken ?? ""}`),
    suggestion: toolText(`To see it, ${first}run: ${again.command}`),
    path: path.slice(0, 4096),
    line,
    endLine,
    saw: quoted && lineDigest(quoted),
  };
}

function* readProof(json: unknown): Steps<Findings> {
  const { head, findings, omitted, faults, untried } = conform(savedProof, json, "proof");
  requireFindings(findings.length + omitted.length);

  const report: ToolReport = {
    source: "proof",
    tool: proofTool,
    category: "",
    findings: [],
    failed: faults.length > 0,
    untried: untried.map(({ path }) => path),
  };
  for (const finding of [...findings, ...omitted]) {
    if (report.findings.push(fromProof(finding)) % 100 === 0) yield;
  }
  return { head, reports: [report] };
}

/**
 * Reads a proof or a SARIF log, and gives null for any other file. Ask only after `readReport` has
 * called the file unknown, since that bounds its size.
 */
export function* readingFindings(
  bytes: Uint8Array,
  root?: string,
): Steps<Findings | Refusal | null> {
  const json = parseJson(withoutStrayLines(textOf(bytes)), "the report");
  if (isRefusal(json)) return null;

  const fields = Object(json.value);
  try {
    if ("proved" in fields && "findings" in fields) return yield* readProof(json.value);
    const isSarif =
      Array.isArray(fields.runs) && fields.runs.some((run: unknown) => Object(run).tool);
    return isSarif || /sarif/i.test(typeof fields.$schema === "string" ? fields.$schema : "")
      ? { head: null, reports: yield* readSarif(json.value, root) }
      : null;
  } catch (error) {
    return refusalOf(error);
  }
}

/** What a file that cannot be read was meant to be, going by its name. */
export function sourceNamed(path: string): ToolReport["source"] | null {
  if (/\.sarif(?:\.json)?$/i.test(path)) return "analysis";
  return /proof[^/]{0,255}\.json$/i.test(path) ? "proof" : null;
}

export function describeReports(reports: ToolReport[]): string {
  const each = reports.map(({ tool, findings, failed }) => {
    return `${tool}, ${counted(findings.length, "finding")}${failed ? ", did not finish" : ""}`;
  });
  return each.join("; ") || "no run";
}
