import { normalize } from "node:path/posix";
import { unescape as percentDecoded } from "node:querystring";
import * as z from "zod";
import { witnessLimits } from "../../platform/limits.ts";
import type { Steps } from "../../platform/steps.ts";
import { conform } from "../reports/report.ts";
import {
  lineDigest,
  requireFindings,
  type ToolFinding,
  type ToolReport,
  toolText,
} from "./tool-report.ts";

// Only what is read is declared, and tools write null for what they lack.
const text = z.string().nullish();
const number = z.int().nullish();
const artifactLocation = z.object({ uri: text, uriBaseId: text, index: number });
const texts = z.record(z.string(), z.object({ text })).nullish();
const properties = z.object({ "security-severity": z.unknown().optional() }).nullish();

const rule = z.object({
  id: text,
  shortDescription: z.object({ text }).nullish(),
  defaultConfiguration: z.object({ level: text }).nullish(),
  messageStrings: texts,
  properties,
});
const component = z.object({
  name: z.string(),
  rules: z.array(rule).nullish(),
  globalMessageStrings: texts,
});

const run = z.object({
  tool: z.object({ driver: component, extensions: z.array(component.partial()).nullish() }),
  automationDetails: z.object({ id: text }).nullish(),
  invocations: z.array(z.object({ executionSuccessful: z.boolean().nullish() })).nullish(),
  originalUriBaseIds: z.record(z.string(), artifactLocation).nullish(),
  artifacts: z.array(z.object({ location: artifactLocation.nullish() })).nullish(),
  results: z.array(z.unknown()).nullish(),
});
const log = z.object({
  version: z.string().startsWith("2.1.", "Assay reads SARIF 2.1"),
  runs: z.array(run).max(witnessLimits.reportsPerCommit),
});

const region = z.object({
  startLine: number,
  endLine: number,
  snippet: z.object({ text }).nullish(),
});
const physicalLocation = z.object({
  artifactLocation: artifactLocation.nullish(),
  region: region.nullish(),
});
const result = z.object({
  ruleId: text,
  ruleIndex: number,
  rule: z
    .object({ id: text, index: number, toolComponent: z.object({ index: number }).nullish() })
    .nullish(),
  kind: text,
  level: text,
  baselineState: text,
  suppressions: z.array(z.object({ status: text })).nullish(),
  message: z.object({ text, id: text, arguments: z.array(z.string()).nullish() }).nullish(),
  locations: z.array(z.object({ physicalLocation: physicalLocation.nullish() })).nullish(),
  properties,
});

type Run = z.infer<typeof run>;
type Rule = z.infer<typeof rule>;
type Result = z.infer<typeof result>;

const basesAtMost = 8;
const absolute = /^(?:\/|[a-z]:\/)/i;

function decoded(uri: string): string {
  const path = percentDecoded(uri.slice(0, 4096)).replaceAll("\\", "/");
  return path.replace(/^file:(?:\/\/(?![a-z]:)[^/]*)?/i, "").replace(/^\/+(?=[a-z]:\/)/i, "");
}

function placeOf(
  { artifacts, originalUriBaseIds: bases }: Run,
  given: z.infer<typeof artifactLocation>,
  root: string | undefined,
): Pick<ToolFinding, "path" | "inside"> | null {
  const location = given.uri ? given : artifacts?.[given.index ?? -1]?.location;
  if (!location?.uri) return null;

  const own = normalize(decoded(location.uri));
  let path = own;
  let base = bases?.[location.uriBaseId ?? ""];
  for (let depth = 0; base?.uri && !absolute.test(path) && depth < basesAtMost; depth++) {
    path = normalize(`${decoded(base.uri)}/${path}`);
    base = bases?.[base.uriBaseId ?? ""];
  }

  const top = root && normalize(`${root.replaceAll("\\", "/")}/`);
  if (top && path.startsWith(top)) return { path: path.slice(top.length) };
  return path !== own && absolute.test(path) && path.endsWith(own)
    ? { path, inside: own }
    : { path };
}

function stands({ kind, baselineState, suppressions }: Result): boolean {
  const suppressed = suppressions?.some(({ status }) => !status || status === "accepted");
  return (kind ?? "fail") === "fail" && baselineState !== "absent" && !suppressed;
}

/** A security score, on the scale of CVSS, says more than a level. */
function severityOf(found: Result, broken: Rule | undefined): ToolFinding["severity"] {
  const score = [found, broken]
    .map((each) => each?.properties?.["security-severity"])
    .map((value) => (typeof value === "string" || typeof value === "number" ? Number(value) : 0))
    .find((value) => value > 0);
  if (score) return score >= 9 ? "critical" : score >= 7 ? "major" : "minor";

  const level = (found.level ?? broken?.defaultConfiguration?.level)?.trim().toLowerCase();
  // A level that SARIF does not have counts as its default, a warning, and not as the mildest.
  return level === "error" ? "major" : level === "note" || level === "none" ? "trivial" : "minor";
}

function messageOf({ tool }: Run, { message }: Result, broken: Rule | undefined): string {
  const id = message?.id ?? "";
  const stored = broken?.messageStrings?.[id] ?? tool.driver.globalMessageStrings?.[id];
  const template = message?.text ?? stored?.text ?? broken?.shortDescription?.text ?? "";
  const values = message?.arguments;
  const room = 10 * witnessLimits.findingCharacters;
  const filled = template
    .slice(0, room)
    .replaceAll(/\{\{|\}\}|\{(\d{1,3})\}/g, (whole, index) =>
      values ? (index ? (values[Number(index)]?.slice(0, room) ?? whole) : whole.slice(1)) : whole,
    );
  // A link to another of the result's locations leads nowhere here.
  return toolText(filled.slice(0, room).replaceAll(/\[([^[\]]{1,200})\]\(\d{1,6}\)/g, "$1"));
}

function* readRun(ran: Run, name: string, root: string | undefined): Steps<ToolReport> {
  const { driver, extensions } = ran.tool;
  const rules = [...(extensions ?? []), driver].flatMap((each) => each.rules ?? []);
  const byId = new Map(rules.map((each) => [each.id, each]));

  const findings: ToolFinding[] = [];
  for (const [index, given] of (ran.results ?? []).entries()) {
    if (index % 100 === 0) yield;
    const found = conform(result, given, `${name}.results.${index}`);
    const { artifactLocation: file, region: lines } = found.locations?.[0]?.physicalLocation ?? {};
    const place = file && stands(found) && placeOf(ran, file, root);
    if (!place) continue;

    const id = found.ruleId ?? found.rule?.id;
    const owner = extensions?.[found.rule?.toolComponent?.index ?? -1] ?? driver;
    const broken = owner.rules?.[found.ruleIndex ?? found.rule?.index ?? -1] ?? byId.get(id ?? "");
    const line = Math.max(0, lines?.startLine ?? 0);
    const [quoted] = lines?.snippet?.text?.split("\n", 1) ?? [];
    findings.push({
      ...place,
      rule: toolText(id ?? broken?.id ?? "", 200),
      severity: severityOf(found, broken),
      message: messageOf(ran, found, broken),
      line,
      endLine: Math.max(line, lines?.endLine ?? line),
      saw: quoted?.trim() ? lineDigest(quoted) : undefined,
    });
  }

  const automation = ran.automationDetails?.id ?? "";
  const stopped = ran.invocations?.some((each) => each.executionSuccessful === false);
  return {
    source: "analysis",
    tool: toolText(driver.name, 60) || "A tool",
    category: toolText(automation.slice(0, Math.max(0, automation.lastIndexOf("/"))), 100),
    findings,
    failed: !ran.results || stopped === true,
    untried: [],
  };
}

/** `root` is where the repository was checked out, if that is known. */
export function* readSarif(json: unknown, root: string | undefined): Steps<ToolReport[]> {
  const { runs } = conform(log, json, "SARIF");
  requireFindings(runs.reduce((sum, { results }) => sum + (results?.length ?? 0), 0));

  const reports: ToolReport[] = [];
  for (const [index, ran] of runs.entries()) {
    reports.push(yield* readRun(ran, `SARIF.runs.${index}`, root));
  }
  return reports;
}
