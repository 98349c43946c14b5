import type { Exemption } from "../../platform/diffs/diff.ts";
import { artifactAt, logOf, plainMessage } from "../../platform/sarif.ts";
import { cite } from "../../platform/wording.ts";
import type { PracticeVersion } from "../practices/definition.ts";
import { explain, explainExemption } from "./admission/reasons.ts";
import { problemsAsReused } from "./lineage.ts";
import type { Citation, Coverage, Outcome, Problem, Severity } from "./observation.ts";
import { isInFile } from "./problem.ts";
import type { Reproduced } from "./reproduction.ts";
import type { ListedPractice, ReviewStatus } from "./review.ts";
import { isRule } from "./rules/rules.ts";

const levels: Record<Severity, string> = {
  critical: "error",
  major: "error",
  minor: "warning",
  trivial: "note",
};

function ruleInWords(rule: Pick<Citation, "path" | "startLine" | "endLine" | "quote">): string {
  return `The rule, at ${cite(rule)} in the base: ${rule.quote}`;
}

/** Removed lines have no place in the reviewed version, so they give the file and no region. */
function locationOf({ source, path, startLine, endLine, quote, side }: Citation): object {
  const properties = { source, startLine, endLine, quote };
  // A rule's lines are the base's too.
  if (isRule({ source })) {
    const message = plainMessage(ruleInWords({ path, startLine, endLine, quote }));
    return { physicalLocation: { artifactLocation: artifactAt(path) }, message, properties };
  }
  if (!isInFile({ source })) {
    return { logicalLocations: [{ name: path, kind: source }], properties };
  }

  const artifactLocation = artifactAt(path);
  if (side === "old" || startLine < 1) {
    return { physicalLocation: { artifactLocation }, properties: { ...properties, side } };
  }
  const region = { startLine, endLine, snippet: { text: quote } };
  return { physicalLocation: { artifactLocation, region } };
}

function fixesOf({ fix, suggestion, lineage, citations: [place] }: Problem): object {
  if (fix === undefined || !place || lineage === "absent") return {};

  const { path, startLine, endLine } = place;
  // Without columns, a region leaves out its last line ending, which is then kept as it is.
  const replacement =
    fix === ""
      ? { deletedRegion: { startLine, startColumn: 1, endLine: endLine + 1, endColumn: 1 } }
      : { deletedRegion: { startLine, endLine }, insertedContent: { text: fix } };
  const artifactChanges = [{ artifactLocation: artifactAt(path), replacements: [replacement] }];
  const description = plainMessage(suggestion ?? "Replace the quoted lines.");
  return { fixes: [{ description, artifactChanges }] };
}

function resultOf(problem: Problem & Reproduced, ruleId: string, observationId: string): object {
  const { identity, severity, message, trigger, effect, suggestion, lineage, reproduction } =
    problem;
  const rules = problem.citations.filter(isRule).map(ruleInWords);
  const words = [
    message,
    trigger && `When: ${trigger}`,
    effect && `Then: ${effect}`,
    reproduction?.status === "reproduced" && `Reproduced by ${reproduction.test.path}.`,
    suggestion,
    ...rules,
  ];
  const [where, ...related] = problem.citations.map(locationOf);
  // A tool that ignores `baselineState` must not show a mended problem as a failure.
  const verdict =
    lineage === "absent"
      ? { kind: "pass", level: "none" }
      : { kind: "fail", level: levels[severity] };
  return {
    ruleId,
    ...verdict,
    message: plainMessage(words.filter(Boolean).join(" ")),
    locations: where ? [where] : [],
    relatedLocations: related.map((location, id) => ({ id, ...location })),
    ...fixesOf(problem),
    partialFingerprints: { "assayProblem/v1": identity },
    baselineState: lineage,
    properties: { severity, observationId, reproduction },
  };
}

export interface ExportedReview {
  id: string;
  kind: "review" | "scan";
  version: string;
  status: ReviewStatus;
  stopReason: string | null;
  practices: ListedPractice[];
  unexamined: Coverage["unread"];
}

export interface ExportedObservations {
  /** Those with a problem, present or absent. */
  withProblems: {
    id: string;
    reviewId: string;
    practice: string;
    problems: Problem[];
    absentProblems: Problem[];
  }[];
  totals: { practice: string; outcome: Outcome; count: number }[];
  /** The identities of problems that an admin marked as incorrect. */
  marks: { practice: string; problems: string[]; reason: string }[];
  exemptions: Exemption[];
}

const kinds: Record<Outcome, string> = {
  met: "pass",
  not_met: "fail",
  does_not_apply: "notApplicable",
  could_not_determine: "open",
};

function ruleOf({ practice, versionId, reviewDigest, group, definition }: PracticeVersion): object {
  const { title, criteria, guidance, severity } = definition;
  return {
    id: practice,
    shortDescription: plainMessage(title),
    fullDescription: plainMessage(criteria),
    help: plainMessage(guidance || criteria),
    defaultConfiguration: { level: levels[severity] },
    properties: { tags: [group], severity, versionId, reviewDigest },
  };
}

function totalsByKind(totals: ExportedObservations["totals"]): Record<string, number> {
  const sum = (outcome: string) =>
    totals.reduce((all, one) => all + (one.outcome === outcome ? one.count : 0), 0);
  return Object.fromEntries(Object.entries(kinds).map(([outcome, kind]) => [kind, sum(outcome)]));
}

function notificationOf({ practice, reason, detail }: ListedPractice): object {
  const { group, sentence } = explain(reason ?? "withheld");
  return {
    level: group === "did_not_look" ? "note" : "warning",
    message: plainMessage(`Not reviewed: ${detail || sentence}`),
    associatedRule: { id: practice },
    properties: { reason, group },
  };
}

function exemptionNote(exemption: Exemption): object {
  const { path, line, claim, honoured } = exemption;
  const region = line > 0 ? { region: { startLine: line } } : {};
  return {
    level: "note",
    message: plainMessage(explainExemption(exemption)),
    locations: [{ physicalLocation: { artifactLocation: artifactAt(path), ...region } }],
    properties: { claim, honoured },
  };
}

/** One result for each problem. What passed, and what was not reviewed, is only ever counted. */
export function sarifLog(
  review: ExportedReview,
  versions: PracticeVersion[],
  { withProblems, totals, marks, exemptions }: ExportedObservations,
  toolVersion: string,
): object {
  const { id, kind, version, status, stopReason, practices, unexamined } = review;
  const withheld = practices.filter((entry) => entry.status === "withheld");
  const results = withProblems.flatMap(({ id, reviewId, practice, problems, absentProblems }) => {
    const compared: Problem[] =
      reviewId === review.id
        ? [...problems, ...absentProblems]
        : problemsAsReused({ practice, problems }, practices);
    return compared.map((problem) => ({
      ...resultOf(problem, practice, id),
      suppressions: marks
        .filter((mark) => mark.practice === practice && mark.problems.includes(problem.identity))
        .slice(0, 1)
        .map(({ reason }) => ({ kind: "external", justification: reason })),
    }));
  });
  const coverage = {
    ...totalsByKind(totals),
    notReviewed: withheld.length,
    practices: practices.map(({ practice, status, reason }) => ({
      practice,
      status,
      reason,
      ...totalsByKind(totals.filter((total) => total.practice === practice)),
    })),
    unexamined,
  };

  const invocation = {
    // A sealed review runs on while its feedback is composed.
    executionSuccessful: status === "complete" || status === "running",
    toolExecutionNotifications: [...withheld.map(notificationOf), ...exemptions.map(exemptionNote)],
  };
  const run = {
    tool: { driver: { name: "Assay", version: toolVersion, rules: versions.map(ruleOf) } },
    automationDetails: { id: `assay/${kind}/${id}` },
    invocations: [invocation],
    results,
    properties: { revisionId: version, status, stopReason, coverage },
  };
  return logOf(run);
}
