import { type Diff, patchIdentity } from "../../../platform/diffs/diff.ts";
import { matchingPaths, type PathTest } from "../../../platform/diffs/paths.ts";
import { sha256 } from "../../../platform/digest.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import type { AppliesWhen, Definition } from "../../practices/definition.ts";
import { isShortfall } from "../admission/reasons.ts";
import type { Coverage } from "../observation.ts";
import { type Capture, type Unread, unreadFiles, unreadRest } from "./capture.ts";
import { exposedWithin } from "./history.ts";
import {
  type Commit,
  findingsKinds,
  type SourceKind,
  type Sources,
  sourceKind,
  type TextSourceKind,
} from "./sources.ts";

export type Reader = "script" | "model";

/** A capture as one practice sees it: its declared sources, and only its own files. */
export interface View {
  reads: SourceKind[];
  sources: Partial<Sources>;
  coverage: Coverage;
  ownMarksRefused?: true;
}

/** In a scan the file stands in for the work, and no other text is on offer. */
export function needsOf({ reads }: Definition, { record }: Pick<Capture, "record">): typeof reads {
  const { file: _file, ...ofWork } = reads;
  if (record) return ofWork;
  return reads.checkout ? { file: "required", checkout: reads.checkout } : { file: "required" };
}

const pathTests = new WeakMap<AppliesWhen, PathTest>();

export function seenBy(appliesWhen: AppliesWhen): PathTest {
  const known = pathTests.get(appliesWhen);
  if (known) return known;

  const wanted = appliesWhen.paths.length > 0 ? matchingPaths(appliesWhen.paths) : () => true;
  const unwanted = matchingPaths(appliesWhen.ignorePaths);
  const test: PathTest = (path) => wanted(path) && !unwanted(path);
  pathTests.set(appliesWhen, test);
  return test;
}

export function diffSeenBy(appliesWhen: AppliesWhen, diff: Diff): Diff {
  const sees = seenBy(appliesWhen);
  return { ...diff, files: diff.files.filter(({ path }) => sees(path)) };
}

/** Gaps come first, since a long list is cut. The review itself names every file. */
export function coverageOf(filesRead: number, unread: Unread[]): Coverage {
  const gaps = unread.filter(({ reason }) => isShortfall(reason));
  const choices = unread.filter(({ reason }) => !isShortfall(reason));
  const named = [...gaps, ...choices].slice(0, reviewLimits.unreadNamed);
  return { complete: gaps.length === 0, filesRead, unread: named };
}

/** Its problems are defects, each of which names its trigger and its effect. */
export const defectGroup = "correctness";

export const securityGroup = "secure-defaults";

/** Generated and vendored code runs like any other, so a security script is told of no difference. */
function unspared(diff: Diff): Diff {
  const files = diff.files.map((file) =>
    file.skipped === "generated" && !file.unread ? { ...file, skipped: null } : file,
  );
  return { ...diff, files };
}

export function viewOf(definition: Definition, capture: Capture, reader: Reader): View {
  const needs = needsOf(definition, capture);
  // A model may look up and quote the code around a change, whatever its practice declares.
  const offered = reader === "model" && capture.record && capture.checkout;
  const reads = sourceKind.options.filter(
    (kind) => needs[kind] || (kind === "checkout" && offered),
  );
  const sources: Partial<Sources> = Object.fromEntries(
    Object.entries(capture.sources).filter(([kind]) => needs[kind as SourceKind]),
  );
  const unread = capture.cutShort.filter((kind) => needs[kind]).map(unreadRest);
  for (const kind of ["rules", ...findingsKinds] as const) {
    unread.push(...(sources[kind]?.unread ?? []));
  }
  const { ownMarksRefused } = capture;
  if (sources.commits)
    sources.commits = exposedWithin(sources.commits, seenBy(definition.appliesWhen));
  if (!sources.diff) {
    return { reads, sources, coverage: coverageOf(sources.file ? 1 : 0, unread), ownMarksRefused };
  }

  const own = diffSeenBy(definition.appliesWhen, sources.diff);
  const seen = reader === "script" && definition.group === securityGroup ? unspared(own) : own;
  const files = seen.files.filter(({ skipped }) =>
    reader === "script" ? skipped !== "ignored" : !skipped,
  );
  const filesRead = files.filter((file) => !file.skipped && !file.unread).length;
  const coverage = coverageOf(filesRead, [...unread, ...unreadFiles(seen)]);
  const exemptions = files
    .flatMap((file) => (file.skipped ? [] : (file.exemptions ?? [])))
    .slice(0, reviewLimits.exemptionsNamed);
  return {
    reads,
    sources: { ...sources, diff: { ...seen, files } },
    coverage: exemptions.length > 0 ? { ...coverage, exemptions } : coverage,
    ownMarksRefused,
  };
}

/** It counts only beside the diff, for which alone a commit's own lines are read. */
function exposureOf({ exposed }: Commit, { diff }: Partial<Sources>): unknown[] {
  return exposed && diff ? [patchIdentity(exposed.files), exposed.listedAll] : [];
}

function fingerprintOf(kind: TextSourceKind, sources: Partial<Sources>): string {
  const { diff, commits } = sources;
  if (kind === "diff" && diff) return sha256(`${patchIdentity(diff.files)}${diff.listedAll}`);

  // A rebase rewrites hashes, and a move rewrites a path. Neither changes what was written.
  const content =
    kind === "commits"
      ? commits?.map((commit) => [commit.text, commit.parents, ...exposureOf(commit, sources)])
      : kind === "file"
        ? [sources.file?.text, sources.file?.credentials]
        : sources[kind];
  return sha256(JSON.stringify(content ?? null));
}

/** By source kind. The checkout's is added only once something was read from it. */
export function fingerprintsOf({ reads, sources }: View): Record<string, string> {
  return Object.fromEntries(
    reads.flatMap((kind) => (kind === "checkout" ? [] : [[kind, fingerprintOf(kind, sources)]])),
  );
}
