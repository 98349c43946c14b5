import type { WorkRecord } from "../../forges/record.ts";
import type { PracticeEntry, ReviewOrigin } from "../examine/review.ts";
import type { PracticeVersion } from "../practices/definition.ts";
import { selects } from "../practices/resolve.ts";
import type { Occasion } from "./state.ts";

interface Selection {
  entries: PracticeEntry[];
  /** The practices that a milestone or a forced request measures, current or not. */
  fresh: string[];
  followsChecks: boolean;
}

export function entryOf({
  practice,
  versionId,
  reviewDigest,
  definition,
}: PracticeVersion): PracticeEntry {
  const entry = { practice, versionId, reviewDigest, observationId: null };
  return definition.reviewedBy === "people"
    ? {
        ...entry,
        status: "withheld",
        reason: "reviewed_by_people",
        detail: definition.reviewedByReason,
      }
    : { ...entry, status: "queued", reason: null, detail: null };
}

/** A practice's file that cannot be used has no slug or version to go by, and goes by its path. */
export function entryOfUnusable(path: string): PracticeEntry {
  const unknown = { versionId: "", reviewDigest: "", observationId: null };
  return { practice: path, ...unknown, status: "queued", reason: null, detail: null };
}

/** The readiness edge's choice: every practice that one of the waiting occasions selects. */
export function selectPractices(
  practices: PracticeVersion[],
  record: WorkRecord,
  occasions: Occasion[],
  awaitingChecks: string[],
): Selection {
  const chosenBy = ({ practice, definition }: PracticeVersion): Occasion[] =>
    occasions.filter(
      ({ name, request }) =>
        selects(definition, record, name) && (request?.practices?.includes(practice) ?? true),
    );
  const broad = occasions.some(({ name, request }) => name !== "reported" && !request?.practices);
  const resumed = broad && record.state !== "closed" ? awaitingChecks : [];

  const selected = practices.filter((version) => {
    return chosenBy(version).length > 0 || resumed.includes(version.practice);
  });
  return {
    entries: selected.map(entryOf),
    fresh: selected
      .filter((version) => chosenBy(version).some(({ fresh }) => fresh))
      .map(({ practice }) => practice),
    followsChecks: practices.some(({ definition }) => selects(definition, record, "checks")),
  };
}

/** When occasions of several origins share a review, the one that someone is waiting on names it. */
export function originOf(occasions: Occasion[]): ReviewOrigin {
  const origins = occasions.map(({ request }) => request?.origin ?? "event");
  const order: ReviewOrigin[] = ["request", "event", "schedule"];
  return order.find((origin) => origins.includes(origin)) ?? "backfill";
}
