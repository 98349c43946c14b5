import { sha256 } from "../../../platform/digest.ts";
import type { Definition } from "../../practices/definition.ts";
import type { Admitted, AdmittedProblem, Citation } from "../observation.ts";
import type { PracticeEntry, PracticeResult } from "../review.ts";
import type { ClaimedPractice } from "../run.ts";
import type { WorkFacts } from "../scripts/script.ts";
import { dependsOnFiles, ruledOutByFiles, ruledOutByRecord } from "../sources/applies.ts";
import { type Capture, unreadFiles, type Withholding } from "../sources/capture.ts";
import {
  absentSource,
  developerOf,
  fingerprintsFor,
  isCurrent,
  unclearRole,
  unready,
  withholding,
} from "../sources/readiness.ts";
import { type SourceKind, sourceKind } from "../sources/sources.ts";
import { coverageOf, diffSeenBy, needsOf, type View, viewOf } from "../sources/view.ts";
import { isWithholding } from "./admit.ts";
import { locate } from "./citations.ts";
import { withheld } from "./conclude.ts";

// An observation stays current across a rebase, but the lines that it cites may not stay put.

type Moves = NonNullable<PracticeEntry["moves"]>;

/** Its old line number may now be that of a twin outside the change. */
function hunksOnly(view: View): View {
  const { diff } = view.sources;
  const files = diff?.files.map((file) => ({ ...file, text: null })) ?? [];
  return { ...view, sources: { diff: diff && { ...diff, files } } };
}

/** A quote that can no longer be told from its twins keeps its file and loses its lines. */
export function placeNow(cited: Citation, view: View): Citation {
  if (cited.source !== "diff" || cited.startLine < 1) return cited;
  const found = locate(cited, cited.anchor ? hunksOnly(view) : view, new Map());
  if (!isWithholding(found)) return { ...found.citation, quote: cited.quote };

  const { anchor: _anchor, ...unanchored } = cited;
  return { ...unanchored, startLine: 0, endLine: 0 };
}

/** Where the problems of a reused observation now are, for those that are elsewhere. */
function movesOf(problems: AdmittedProblem[], view: View): Moves {
  const moves: Moves = {};
  for (const { identity, citations } of problems) {
    const now = citations.map((cited) => placeNow(cited, view));
    const moved = now.some(({ startLine }, index) => startLine !== citations[index]?.startLine);
    if (moved) moves[identity] = now;
  }
  return moves;
}

// Everything that ends a practice with no script run and no call made.

export interface Selected {
  practice: string;
  definition: Definition;
  reusable?: ClaimedPractice["reusable"];
}

/** It stays current for as long as the practice is ruled out for the same reason. */
function inapplicable(
  selected: Selected,
  why: string,
  { record, sources }: Pick<Capture, "record" | "sources">,
): PracticeResult {
  const { practice, definition, reusable } = selected;
  const readFingerprints = { appliesWhen: sha256(why) };
  if (reusable && isCurrent(reusable.readFingerprints, readFingerprints)) {
    return { practice, status: "reused", observationId: reusable.observationId };
  }

  const unread = sources.diff ? unreadFiles(diffSeenBy(definition.appliesWhen, sources.diff)) : [];
  const admitted: Admitted = {
    outcome: "does_not_apply",
    summary: why,
    problems: [],
    examples: [],
    openQuestions: [],
    coverage: coverageOf(0, unread),
    readFingerprints,
    measuredBy: "script",
    developer: developerOf(definition.about, record),
  };
  return { practice, status: "staged", admitted };
}

/** What the record alone decides, so that no source is captured for it. */
export function triageByRecord(
  selected: Selected,
  record: WorkFacts | null,
  noModel: Withholding | null,
): PracticeResult | null {
  const { practice, definition } = selected;
  const { reviewedBy, reviewedByReason, script, appliesWhen, about } = definition;
  if (reviewedBy === "nobody") return withheld(practice, withholding("guidance_only"));
  if (reviewedBy === "people") {
    return withheld(practice, withholding("reviewed_by_people", reviewedByReason || undefined));
  }
  if (!script && noModel) return withheld(practice, noModel);
  if (!record) return null;

  const why = ruledOutByRecord(appliesWhen, record);
  if (why) return inapplicable(selected, why, { record, sources: {} });
  const unclear = unclearRole(about, record);
  return unclear && withheld(practice, unclear);
}

export function kindsToCapture(practices: Selected[], record: WorkFacts): SourceKind[] {
  return sourceKind.options.filter((kind) =>
    practices.some(
      ({ definition }) =>
        needsOf(definition, { record })[kind] ||
        (kind === "diff" && dependsOnFiles(definition.appliesWhen)),
    ),
  );
}

export function triageByCapture(selected: Selected, capture: Capture): PracticeResult | null {
  const { practice, definition, reusable } = selected;
  const isChange = capture.record && !["issue", "document"].includes(capture.record.kind);
  if (isChange && !capture.sources.diff && dependsOnFiles(definition.appliesWhen)) {
    return withheld(practice, capture.missing.diff ?? absentSource("diff"));
  }

  const why = ruledOutByFiles(definition, capture);
  if (why) return inapplicable(selected, why, capture);
  const waiting = unready(definition, capture);
  if (waiting) return withheld(practice, waiting);

  const { sources, coverage } = viewOf(definition, capture, "model");
  const nothingToShow =
    sources.diff && coverage.filesRead === 0 && Object.keys(sources).length === 1;
  if (!definition.script && nothingToShow && !coverage.complete) {
    return withheld(practice, withholding("source_incomplete", "None of its files could be read."));
  }

  const current =
    reusable &&
    isCurrent(
      reusable.readFingerprints,
      fingerprintsFor(definition, capture),
      capture.checkout?.id,
    );
  if (!current) return null;

  const { observationId, problems = [] } = reusable;
  const moves =
    problems.length > 0 ? movesOf(problems, viewOf(definition, capture, "script")) : undefined;
  return { practice, status: "reused", observationId, moves };
}
