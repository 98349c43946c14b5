import { patchIdentity } from "../../../platform/diffs/diff.ts";
import { digestOf } from "../../../platform/digest.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import { counted } from "../../../platform/wording.ts";
import type { Definition } from "../../practices/definition.ts";
import type { Citation, SettledPart } from "../observation.ts";
import type { Capture } from "../sources/capture.ts";
import { fingerprintsFor } from "../sources/readiness.ts";
import { viewOf } from "../sources/view.ts";
import { isWithholding, type Upheld } from "./admit.ts";
import type { PartResult } from "./conclude.ts";
import { placeNow, type Selected } from "./triage.ts";

// After a push, a model is asked only about the files whose review the push could change.

/** Each changed file, with the other changed files that its review rests on. */
export type Dependencies = [path: string, restsOn: string[]][];

/** What stands from the earlier observation, as if it were one more part of this review. */
export interface Carried extends PartResult {
  result: Upheld;
  settled: SettledPart[];
}

const digestCharacters = 16;

/** A file's digest moves when it, or one that it rests on, is edited, joins the change or leaves. */
function digester(
  { sources }: Capture,
  dependencies: Dependencies,
): (path: string, consulted: string[]) => string {
  const patches = new Map(sources.diff?.files.map((file) => [file.path, patchIdentity([file])]));
  const restsOn = new Map(dependencies);
  return (path, consulted) => {
    const all = [path, ...(restsOn.get(path) ?? []), ...consulted];
    return digestOf(all.map((each) => patches.get(each) ?? null)).slice(0, digestCharacters);
  };
}

const fileOf = ({ citations: [place] }: { citations: Citation[] }): string | undefined =>
  place?.source === "diff" ? place.path : undefined;

/** The other files that a part's answer about this one rests on. Null if it cannot be carried. */
function footing(path: string, { result, consulted = [] }: PartResult): string[] | null {
  if (isWithholding(result) || result.outcome === "could_not_determine") return null;
  if (result.refused.length > 0 || result.lacking?.includes(path)) return null;

  const own = (claim: { citations: Citation[] }): boolean => fileOf(claim) === path;
  const said = result.problems.filter(own).flatMap(({ citations }) => citations);
  // The base may mend what lies outside the change, and no patch would show it.
  if (said.some(({ source }) => source === "checkout")) return null;

  const fallen = (result.refuted ?? [])
    .filter(own)
    .flatMap(({ citations, evidence }) => [...citations, ...evidence]);
  return [...consulted, ...[...said, ...fallen].map((cited) => cited.path)];
}

/** What a later review may carry over from these parts. */
export function settledIn(
  parts: PartResult[],
  capture: Capture,
  dependencies: Dependencies,
  carried: SettledPart[] = [],
): SettledPart[] {
  const files = capture.sources.diff?.files ?? [];
  const strays = parts.some(
    ({ paths, result }) =>
      !isWithholding(result) && result.problems.some((each) => !paths.includes(fileOf(each) ?? "")),
  );
  // A problem in no file of its part has no digest that would say when to ask about it again.
  if (strays || files.length > reviewLimits.carriedFiles) return [];

  const settled = files.flatMap(({ path }) => {
    const footings = parts
      .filter(({ paths }) => paths.includes(path))
      .map((part) => footing(path, part));
    if (footings.length === 0 || footings.includes(null)) return [];
    const others = footings.flatMap((each) => each ?? []).filter((other) => other !== path);
    return { path, consulted: [...new Set(others)].sort() };
  });

  const digest = digester(capture, dependencies);
  const fresh = [
    ...Map.groupBy(settled, ({ consulted }) => JSON.stringify(consulted)).values(),
  ].map((alike) => ({
    files: Object.fromEntries(alike.map(({ path, consulted }) => [path, digest(path, consulted)])),
    consulted: alike[0]?.consulted ?? [],
  }));
  return [...fresh, ...carried];
}

/** Whether all but the changed files is as it was. The checkout counts where it is required. */
function onlyFilesDiffer(
  earlier: Record<string, string>,
  definition: Definition,
  capture: Capture,
): boolean {
  const { diff: _before, checkout, ...rest } = earlier;
  const { diff: _now, ...restNow } = fingerprintsFor(definition, capture);
  const { checkout: need = "optional" } = definition.reads;
  const moved = need !== "optional" && checkout !== undefined && checkout !== capture.checkout?.id;
  return !moved && digestOf(rest) === digestOf(restNow);
}

export function carryOver(
  { definition, reusable }: Selected,
  capture: Capture,
  dependencies: Dependencies,
): Carried | null {
  if (!reusable?.settled || !onlyFilesDiffer(reusable.readFingerprints, definition, capture)) {
    return null;
  }

  const view = viewOf(definition, capture, "model");
  const seen = new Set(view.sources.diff?.files.map(({ path }) => path));
  const digest = digester(capture, dependencies);
  const settled = reusable.settled.flatMap(({ files, consulted }) => {
    const holding = Object.entries(files).filter(
      ([path, earlier]) => seen.has(path) && digest(path, consulted) === earlier,
    );
    return holding.length > 0 ? { files: Object.fromEntries(holding), consulted } : [];
  });
  const paths = settled.flatMap(({ files }) => Object.keys(files));
  if (paths.length === 0) return null;

  const standing = <Claim extends { citations: Citation[] }>(claims: Claim[] = []): Claim[] =>
    claims
      .filter((claim) => paths.includes(fileOf(claim) ?? ""))
      .map((claim) => ({
        ...claim,
        citations: claim.citations.map((cited) => placeNow(cited, view)),
      }));
  const problems = standing(reusable.problems);
  const clean = reusable.outcome === "does_not_apply" ? reusable.outcome : "met";
  const result: Upheld = {
    outcome: problems.length > 0 ? "not_met" : clean,
    summary: `Carried over from the last review: ${counted(paths.length, "file")}.`,
    problems,
    intended: [],
    refused: [],
    refuted: standing(reusable.refuted),
    examples: standing(reusable.examples),
    openQuestions: [],
  };
  return { paths, result, settled };
}

/** A call may show a carried file for another practice's sake. Its problems are not said twice. */
export function apartFrom({ result: standing }: Carried, part: PartResult): PartResult {
  const { result } = part;
  if (isWithholding(result)) return part;

  const lineOf = ({ citations: [place] }: { citations: Citation[] }): string =>
    `${place?.startLine} ${place?.path}`;
  const said = new Set(standing.problems.map(lineOf));
  const problems = result.problems.filter((problem) => !said.has(lineOf(problem)));
  return { ...part, result: { ...result, problems } };
}
