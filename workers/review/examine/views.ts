import * as z from "zod";
import type { Database } from "../../../adapters/platform/database.ts";
import { outcomesOf } from "../../../adapters/review/examine/reviews.ts";
import type { ObservationRow, ReviewRow } from "../../../adapters/review/examine/tables.ts";
import { iso, timestamp } from "../../../core/platform/api/shapes.ts";
import { explain } from "../../../core/review/examine/admission/reasons.ts";
import { isOpen } from "../../../core/review/examine/entries.ts";
import { admitted, problem } from "../../../core/review/examine/observation.ts";
import { practiceEntry, reviewOrigin, reviewStatus } from "../../../core/review/examine/review.ts";

export const observationView = admitted
  .omit({ developer: true, readFingerprints: true })
  .extend({
    id: z.string(),
    reviewId: z.string(),
    itemId: z.string(),
    projectId: z.string().nullable(),
    path: z.string().nullable().describe("The file, in a scan."),
    version: z.string(),
    practice: z.string(),
    practiceVersionId: z.string(),
    problems: z.array(problem),
    absentProblems: z.array(problem),
    developer: z.string().nullable(),
    createdAt: timestamp,
  })
  .meta({ id: "Observation" });
export type ObservationView = z.infer<typeof observationView>;

export function viewObservation(row: ObservationRow): ObservationView {
  const { workspaceId, epoch, reviewDigest, readFingerprints, ...rest } = row;
  const { developerId, developerLogin, path, createdAt, ...shown } = rest;
  return { ...shown, path: path || null, developer: developerLogin, createdAt: iso(createdAt) };
}

export const reviewView = z
  .object({
    id: z.string(),
    itemId: z.string(),
    projectId: z.string().nullable(),
    kind: z.enum(["review", "scan"]),
    version: z.string(),
    origin: reviewOrigin,
    status: reviewStatus,
    stopReason: z.string().nullable().describe("Why it waits, or why it ended short."),
    stopDetail: z.string().nullable(),
    epoch: z.int(),
    progress: z.object({ ended: z.int(), selected: z.int() }),
    continuing: z.boolean().describe("Queued, with practices that earlier runs ended."),
    practices: z.array(
      practiceEntry.omit({ reviewDigest: true }).extend({ reasonGroup: z.string().nullable() }),
    ),
    unexamined: z.array(z.object({ path: z.string(), reason: z.string() })),
    createdAt: timestamp,
    sealedAt: timestamp.nullable(),
    endedAt: timestamp.nullable(),
  })
  .meta({ id: "Review" });
export type ReviewView = z.infer<typeof reviewView>;

export function viewReview(row: ReviewRow): ReviewView {
  const { workspaceId, captureDigest, practices, createdAt, sealedAt, endedAt, ...shown } = row;
  const ended = practices.filter((entry) => !isOpen(entry)).length;
  return {
    ...shown,
    progress: { ended, selected: practices.length },
    continuing: row.status === "queued" && row.epoch > 1 && ended > 0,
    practices: practices.map(({ reviewDigest, ...entry }) => ({
      ...entry,
      reasonGroup: entry.reason && explain(entry.reason).group,
    })),
    createdAt: iso(createdAt),
    sealedAt: iso(sealedAt),
    endedAt: iso(endedAt),
  };
}

export const listedReview = reviewView.extend({
  found: z
    .object({ problems: z.int(), met: z.int(), unanswered: z.int() })
    .nullable()
    .describe("A complete review is not thereby clean. Null before the seal, and for a scan."),
});
export type ListedReview = z.infer<typeof listedReview>;

/** Reviews with a count of what each found, in one query for them all. */
export async function withFindings(db: Database, rows: ReviewRow[]): Promise<ListedReview[]> {
  const byId = await outcomesOf(db, rows);

  return rows.map((row) => {
    const own = row.practices.map(({ observationId }) => byId.get(observationId ?? ""));
    const found = {
      problems: own.reduce((sum, answer) => sum + (answer?.problems ?? 0), 0),
      met: own.filter((answer) => answer?.outcome === "met").length,
      unanswered: own.filter((answer) => !answer || answer.outcome === "could_not_determine")
        .length,
    };
    return { ...viewReview(row), found: row.sealedAt && row.kind === "review" ? found : null };
  });
}
