import {
  addedLines,
  type DiffFile,
  type DiffLine,
  linesOf,
} from "../../../../platform/diffs/diff.ts";
import { reviewLimits } from "../../../../platform/limits.ts";
import { cite } from "../../../../platform/wording.ts";
import { type FindingKind, findingTitles } from "../../../../proof/findings/finding.ts";
import { lineDigest, type ToolFinding } from "../../../../proof/findings/tool-report.ts";
import { placeReported } from "../../../../proof/reported-paths.ts";
import type { ProposedCitation, ProposedProblem } from "../../../examine/admission/candidate.ts";
import { severityRank } from "../../../examine/observation.ts";
import type { Script } from "../../../examine/scripts/script.ts";
import type { FindingsKind, Reported } from "../../../examine/sources/sources.ts";
import type { Group, Written } from "../entry.ts";
import { judged } from "../reading/answers.ts";

type Report = Reported["reports"][number];

const isQuotable = ({ kind, text }: DiffLine): boolean => kind !== "context" && text.trim() !== "";

function citing({ path }: DiffFile, line: DiffLine | undefined): ProposedCitation | undefined {
  if (!line) return undefined;
  const side = line.kind === "removed" ? "old" : "new";
  const startLine = line.newLine ?? line.oldLine ?? 0;
  return { source: "diff", path, side, startLine, quote: line.text };
}

/** A file's added lines, and the same by what they say, worked out once for all its findings. */
class AddedLines {
  readonly lines: DiffLine[];
  #byDigest: Map<string, DiffLine[]> | undefined;

  constructor(file: DiffFile) {
    this.lines = addedLines(file).filter(isQuotable);
  }

  saying(digest: string | undefined): DiffLine[] {
    if (!digest) return [];
    this.#byDigest ??= Map.groupBy(this.lines, ({ text }) => lineDigest(text));
    return this.#byDigest.get(digest) ?? [];
  }
}

/** Finds the changed line that a finding is on. Findings anywhere else are not the change's. */
function changedLineFinder(files: DiffFile[], { findings }: Report) {
  const byPath = new Map(files.map((file) => [file.path, { file, added: new AddedLines(file) }]));
  const placed = placeReported(
    findings.map(({ path }) => path),
    [...byPath.keys()],
  );

  return ({ path, inside = "", line, endLine, saw }: ToolFinding): ProposedCitation | undefined => {
    const changed = byPath.get(byPath.has(path) ? path : (placed.get(path) ?? ""));
    if (!changed || changed.file.path.length < inside.length) return undefined;

    const { file, added } = changed;
    const alike = added.saying(saw);
    // A tool that ran in a folder gives paths from there, and a namesake may lie at the root.
    const guessed = !path.endsWith(file.path);
    const exact = alike.find(({ newLine }) => newLine === line);
    if (exact || guessed) return citing(file, exact);
    if (line === 0)
      return file.status === "added" ? { source: "diff", path: file.path } : undefined;

    const within = added.lines.find(({ newLine }) => (newLine ?? 0) >= line);
    return (within?.newLine ?? Infinity) <= endLine ? citing(file, within) : undefined;
  };
}

/** A change answers for a test wherever that is, so the nearest thing that it changed is quoted. */
function nearTest(
  files: DiffFile[],
  { rule, path, line }: ToolFinding,
): ProposedCitation | undefined {
  const own = files.find((file) => file.path === path || file.oldPath === path);
  const file = own ?? files.find(({ skipped }) => !skipped) ?? files[0];
  if (!file) return undefined;

  const lines = own ? linesOf(own) : [];
  const removed = lines.find(
    (one) => rule === "lost_test" && one.oldLine === line && isQuotable(one),
  );
  const below = lines.find((one) => isQuotable(one) && (one.newLine ?? 0) >= line);
  return citing(file, removed ?? below) ?? { source: "diff", path: file.path };
}

const aboutLines: string[] = ["untested_line", "unnoticed_break"] satisfies FindingKind[];

/** A stranger's CI says where, and under which rule. Its sentences are not repeated in Assay's name. */
function strangersWords({ source, tool }: Report, { rule }: ToolFinding): string {
  const word = (name: string): string => /^[\w./-]{0,60}/.exec(name)?.[0] ?? "";
  const what =
    source === "proof" ? findingTitles[rule as FindingKind] : `${word(tool)} reports ${word(rule)}`;
  return `${what}, says the fork's own CI.`;
}

function problemsIn(report: Report, files: DiffFile[], trusted: boolean): ProposedProblem[] {
  const onChangedLine = changedLineFinder(files, report);
  return report.findings.flatMap((finding) => {
    const { rule, severity, path, line, message, suggestion } = finding;
    const ofTest = report.source === "proof" && !aboutLines.includes(rule);
    const citation = ofTest ? nearTest(files, finding) : onChangedLine(finding);
    if (!citation) return [];

    const problem = { severity, citations: [citation] };
    if (report.byFork && !trusted) return { ...problem, message: strangersWords(report, finding) };
    const credit = report.source === "proof" || !rule ? report.tool : `${report.tool} (${rule})`;
    const elsewhere = ofTest && citation.path !== path;
    const place = elsewhere ? ` The test is at ${cite({ path, startLine: line })}.` : "";
    return { ...problem, message: `${credit}: ${message}${place}`, suggestion };
  });
}

function reportedBy(kind: FindingsKind): Script {
  return ({ record, sources }) => {
    const reports = sources[kind]?.reports ?? [];
    const files = sources.diff?.files ?? [];
    const all = reports.flatMap((report) => problemsIn(report, files, record?.trusted ?? false));
    const distinct = new Map(all.map((one) => [JSON.stringify([one.message, one.citations]), one]));
    const problems = [...distinct.values()]
      .sort((a, b) => severityRank(a.severity ?? "minor") - severityRank(b.severity ?? "minor"))
      .slice(0, reviewLimits.problemsPerCandidate);

    const onlyForks = reports.every(({ byFork }) => byFork);
    const tools = [...new Set(reports.map(({ tool }) => tool))].join(", ");
    return judged(
      problems,
      `Nothing on the change from ${onlyForks ? "the fork's own CI" : tools}.`,
    );
  };
}

const onReports = {
  startsOn: true,
  kinds: ["pull_request"],
  reviewOn: { events: ["opened", "reopened", "ready", "pushed", "reported"] },
} satisfies Partial<Written>;

export const ciFindings: Group = {
  "tests-prove-the-change": {
    ...onReports,
    title: "Prove the change with tests",
    reads: { diff: "required", proof: "required" },
    severity: "major",
    script: { bundled: "proof-findings", run: reportedBy("proof") },
    criteria:
      "Not met when the proof that CI made of the head has a finding: a test that fails, was lost, was rewritten to pass or proves nothing, or a changed line that no test runs or whose break no test notices.",
    guidance:
      "A green run shows that the tests passed, and not that they would have failed. Each changed line wants a test that fails when the line is broken, and no test should go or weaken unremarked.",
  },
  "heed-your-analysers": {
    ...onReports,
    title: "Heed your analysers",
    reads: { diff: "required", analysis: "required" },
    severity: "critical",
    script: { bundled: "analysis-findings", run: reportedBy("analysis") },
    criteria:
      "Not met when a SARIF log that CI made of the head has a result, not suppressed, on a line that the change wrote.",
    guidance:
      "A linter's or a scanner's finding is cheapest to mend while the line is new. Mend it, or suppress it in the tool's own way with a reason, so that the next reader is not left to wonder.",
  },
};
