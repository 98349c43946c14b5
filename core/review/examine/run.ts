import type { WorkRecord } from "../../forges/record.ts";
import type { Refusal } from "../../platform/api/refusal.ts";
import type { ItemAddress } from "../../platform/item.ts";
import type { TaskType } from "../../platform/task.ts";
import type { Definition } from "../practices/definition.ts";
import type { Admitted } from "./observation.ts";
import type { PracticeResult, ReviewOrigin } from "./review.ts";

/** Names one run of a review. A command that carries an older epoch is refused as `stale_epoch`. */
export interface RunName {
  reviewId: string;
  epoch: number;
}

export interface RunOrder extends RunName {
  item: ItemAddress;
}

/** Each practice that needs a model is in exactly one call, which ends it. */
export interface PlannedCall {
  id: string;
  practices: string[];
  /** Under 2 KB of the sandbox's own, handed back with the order: digests, not content. */
  brief: unknown;
}

export interface CallOrder extends RunOrder {
  call: PlannedCall;
  /** The event under review. A task that an earlier release sent has none. */
  eventId?: string;
  origin: ReviewOrigin;
}

/** Claims the run, captures its sources, runs the scripts, and plans the model calls. */
export const captureTask: TaskType<RunOrder> = { name: "capture", queue: "RUNS" };

export const callTask: TaskType<CallOrder> = { name: "call", queue: "MODEL_CALLS" };

/** A task renews this often from its start. One that falls silent for three times as long is sent again. */
export const renewEveryMs = 5000;

export interface ClaimedPractice {
  practice: string;
  versionId: string;
  /** Null if the version is gone. */
  definition: Definition | null;
  /** An observation under the same review digest, to reuse if its fingerprints still hold. */
  reusable:
    | (Partial<Pick<Admitted, "outcome" | "problems" | "refuted" | "examples" | "settled">> & {
        observationId: string;
        readFingerprints: Record<string, string>;
      })
    | null;
}

interface ClaimedRun {
  origin: ReviewOrigin;
  /** The record that was retained with the occasion. */
  record: WorkRecord;
  /** The practices that no earlier run ended. */
  practices: ClaimedPractice[];
}

/** What a work item takes from the sandboxes of its runs. Each is safe to repeat. */
export interface RunCommands<Surroundings = unknown> {
  /** The item's one read also brings the settings that the capture rests on. */
  claimRun(input: RunName): (ClaimedRun & { surroundings: Surroundings }) | Refusal;
  /** The event whose record the open review reads, if there is one. */
  eventUnderReview(input: null): string | null;
  /**
   * Selects the open practices again, after those of the project's repository were read. Each of the
   * `unusable` files stands in the review as a practice, for the capture to withhold.
   */
  reselectRun(input: RunName & { unusable: string[] }): Pick<ClaimedRun, "practices"> | Refusal;
  planRun(
    input: RunName & {
      results: PracticeResult[];
      calls: PlannedCall[];
      /** Files that no practice could read, such as lockfiles and images. */
      unexamined: { path: string; reason: string }[];
      /** The blob, on the `sources` shelf, that lists what was captured. */
      captureDigest: string | null;
    },
  ): null | Refusal;
  stageRun(input: RunName & { callId: string; results: PracticeResult[] }): null | Refusal;
  /** `callId` is null for the capture. `waitingFor` says why a live task is not working. */
  renewRun(input: RunName & { callId: string | null; waitingFor?: string }): null | Refusal;
  /**
   * Ends the run. Practices that were staged are kept. A `fault` spends one of five retries, and an
   * `outage` or a `budget` none. `replaced` means that the forge's head has moved, to `record`.
   * `permanent` ends the review. With a `callId`, the run's other calls finish first.
   */
  failRun(
    input: RunName & {
      cause: "fault" | "outage" | "budget" | "replaced" | "permanent";
      callId?: string;
      reason: string;
      detail: string;
      retryAfterMs?: number;
      record?: WorkRecord;
    },
  ): null | Refusal;
}
