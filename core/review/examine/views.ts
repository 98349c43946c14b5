import * as z from "zod";
import { iso, timestamp } from "../../platform/api/shapes.ts";
import { explain } from "./admission/reasons.ts";
import { isOpen } from "./entries.ts";
import { admitted, problem, type RefutedClaim, refutedClaim } from "./observation.ts";
import { type ListedPractice, practiceEntry, reviewOrigin, reviewStatus } from "./review.ts";

export const observationView = admitted
  .omit({ developer: true, readFingerprints: true, settled: true })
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
    refuted: z.array(refutedClaim),
    developer: z.string().nullable(),
    createdAt: timestamp,
  })
  .meta({ id: "Observation" });
export type ObservationView = z.infer<typeof observationView>;

/** An observation as a seal makes it. What only the server keeps is left out of the view. */
type SealedObservation = Omit<ObservationView, "path" | "refuted" | "developer" | "createdAt"> &
  Partial<
    Record<
      "workspaceId" | "epoch" | "reviewDigest" | "readFingerprints" | "settled" | "developerId",
      unknown
    >
  > & {
    path: string;
    refuted?: RefutedClaim[] | null;
    developerLogin: string | null;
    createdAt: number;
  };

export function viewObservation(row: SealedObservation): ObservationView {
  const { workspaceId, epoch, reviewDigest, readFingerprints, settled, ...rest } = row;
  const { developerId, developerLogin, path, refuted, createdAt, ...shown } = rest;
  return {
    ...shown,
    path: path || null,
    refuted: refuted ?? [],
    developer: developerLogin,
    createdAt: iso(createdAt),
  };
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

type KeptReview = Omit<ReviewView, "progress" | "continuing" | "practices" | `${string}At`> &
  Partial<Record<"workspaceId" | "captureDigest", unknown>> & {
    practices: (ListedPractice & { reviewDigest?: string })[];
    createdAt: number;
    sealedAt: number | null;
    endedAt: number | null;
  };

export function viewReview(row: KeptReview): ReviewView {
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
