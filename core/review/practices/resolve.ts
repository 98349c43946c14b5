import type { OccasionName, WorkRecord } from "../../forges/record.ts";
import { digestOf } from "../../platform/digest.ts";
import { type FindingsKind, findingsKinds } from "../examine/sources/sources.ts";
import type { CatalogueEntry } from "./catalogue/catalogue.ts";
import type { Definition, PracticeVersion } from "./definition.ts";

/** What a workspace or one of its projects chose for a practice. Null inherits. */
export interface PracticeChoice {
  practice: string;
  projectId: string | null;
  enabled: boolean | null;
  version: PracticeVersion | null;
  /** The catalogue's version when `version` was written. */
  catalogueVersionId: string | null;
  /** Set, with no `projectId`, if a file on the project's default branch made it. */
  inRepository?: true;
}

/** A file of `.assay/practices/` on a project's default branch. */
export interface FollowedFile {
  path: string;
  /** Git's id of its content. */
  id: string;
  /** What it chose when it was last free of faults. */
  choice: (Omit<PracticeChoice, "projectId" | "version"> & { versionId: string | null }) | null;
  fault: string | null;
}

/** Each overrides those before it. */
export const practiceLevels = ["catalogue", "workspace", "repository", "project"] as const;
type Level = (typeof practiceLevels)[number];

function levelOf({ projectId, inRepository }: PracticeChoice): Level {
  if (inRepository) return "repository";
  return projectId ? "project" : "workspace";
}

export interface ResolvedPractice extends PracticeVersion {
  enabled: boolean;
  enabledBy: Level;
  definedBy: Level;
  /** The catalogue has changed this practice since it was edited. The edit stands. */
  catalogueUpdated: boolean;
}

/** Every practice, on or off: as the narrowest level that chose for it has it. */
export function resolvePractices(
  catalogue: CatalogueEntry[],
  choices: PracticeChoice[],
): ResolvedPractice[] {
  const resolved = new Map<string, ResolvedPractice>();
  for (const { version, startsOn } of catalogue) {
    const levels = { enabledBy: "catalogue", definedBy: "catalogue" } as const;
    resolved.set(version.practice, {
      ...version,
      enabled: startsOn,
      ...levels,
      catalogueUpdated: false,
    });
  }

  const rank = (choice: PracticeChoice): number => practiceLevels.indexOf(levelOf(choice));
  for (const choice of choices.toSorted((a, b) => rank(a) - rank(b))) {
    const { practice, enabled, version, catalogueVersionId } = choice;
    const level = levelOf(choice);
    // A practice of the workspace's own owes nothing to one that later ships under its slug.
    const beneath = resolved.get(practice);
    const namesake = version && !catalogueVersionId && beneath?.definedBy === "catalogue";
    const inherited = namesake ? undefined : beneath;
    const shipped = catalogue.find((entry) => entry.version.practice === practice)?.version;
    const catalogueUpdated = !!shipped && shipped.versionId !== catalogueVersionId;
    const defined = version
      ? {
          enabled: true,
          enabledBy: level,
          ...inherited,
          ...version,
          definedBy: level,
          catalogueUpdated,
        }
      : inherited;
    if (!defined) continue;
    resolved.set(practice, enabled === null ? defined : { ...defined, enabled, enabledBy: level });
  }
  return [...resolved.values()];
}

/**
 * The practices that are on, and those that a request names and nobody turned off. Ignoring a path
 * changes what they observe, and so their digests.
 */
export function inEffect(
  resolved: ResolvedPractice[],
  ignorePaths: string[],
  named: string[],
): PracticeVersion[] {
  return resolved
    .filter((one) => one.enabled || (one.enabledBy === "catalogue" && named.includes(one.practice)))
    .map(({ practice, versionId, group, definition, reviewDigest }) => ({
      practice,
      versionId,
      group,
      definition,
      reviewDigest: ignorePaths.length ? digestOf([reviewDigest, ignorePaths]) : reviewDigest,
    }));
}

/**
 * Whether an occasion puts a practice into a review. One that people review is selected too, so
 * that the review shows it as withheld; one that nobody reviews is only guidance.
 */
export function selects(
  { kinds, reads, reviewOn, reviewedBy }: Definition,
  record: Pick<WorkRecord, "kind" | "draft"> & Partial<Pick<WorkRecord, "supplied">>,
  occasion: OccasionName,
): boolean {
  if (reviewedBy === "nobody" || !kinds.includes(record.kind)) return false;
  const awaited = (kind: FindingsKind): boolean =>
    (reads[kind] ?? "optional") !== "optional" && !record.supplied?.[kind];
  if (findingsKinds.some(awaited)) return false;
  if (occasion === "requested") return true;
  return reviewOn.events.includes(occasion) && (reviewOn.drafts || !record.draft);
}

export function selectsForScan({ kinds, reviewedBy }: Definition): boolean {
  return reviewedBy !== "nobody" && kinds.includes("file");
}
