import { witnessLimits } from "../../../platform/limits.ts";
import type { ToolReport } from "../../../proof/findings/tool-report.ts";
import type { FindingsKind, Reported } from "./sources.ts";

export type SourcedReport = Reported["reports"][number];

/** A tool that has found something on this work, and where. Its silence must be heard, not assumed. */
export interface Flagged {
  source: FindingsKind;
  name: string;
  paths: string[];
}

const pathsKept = 50;

/** A fork's own CI has a name apart, so that it cannot answer for a report that came with a token. */
function nameOf({ tool, category, byFork }: SourcedReport): string {
  return `${tool}${category && ` ${category}`}${byFork ? " (the fork's)" : ""}`;
}

/** `flagged`, as these reports of a newer head leave it. */
export function flaggedAfter(flagged: Flagged[], reports: SourcedReport[]): Flagged[] {
  const after = new Map(flagged.map((one) => [one.name, one]));
  for (const [name, own] of Map.groupBy(reports, nameOf)) {
    const earlier = after.get(name)?.paths ?? [];
    const unseen = earlier.filter((path) =>
      own.some(({ failed, untried }) => failed || untried.includes(path)),
    );
    const found = own.flatMap(({ findings }) => findings.map(({ path }) => path.slice(0, 300)));
    const paths = [...new Set([...unseen, ...found])].slice(0, pathsKept);
    const source = own[0]?.source ?? "analysis";
    if (paths.length === 0) after.delete(name);
    else after.set(name, { source, name, paths: source === "proof" ? paths : paths.slice(0, 1) });
  }
  return [...after.values()].slice(0, witnessLimits.reportsPerCommit);
}

function passedOver(path: string, reports: ToolReport[]): boolean {
  return (
    reports.some(({ untried }) => untried.includes(path)) &&
    !reports.some(({ findings }) => findings.some((finding) => finding.path === path))
  );
}

/** One head's reports as a source. Null until one of that kind has come. */
export function sourceOf(
  kind: FindingsKind,
  all: SourcedReport[],
  flagged: Flagged[],
): Reported | null {
  const reports = all.filter(({ source }) => source === kind);
  if (reports.length === 0) return null;

  const unread = reports
    .filter(({ failed }) => failed)
    .map((report) => ({ path: `(${nameOf(report)})`, reason: "tool_failed" }));
  for (const { name, paths } of flagged.filter(({ source }) => source === kind)) {
    const own = reports.filter((report) => nameOf(report) === name);
    if (own.length === 0) unread.push({ path: `(${name})`, reason: "tool_awaited" });
    for (const path of paths.filter((path) => passedOver(path, own))) {
      unread.push({ path, reason: "tool_failed" });
    }
  }
  return { reports, unread };
}
