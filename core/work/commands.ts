import type { Refusal } from "../api/refusal.ts";
import type { ReviewOrigin } from "../reviews/review.ts";
import type { RunCommands } from "../reviews/run.ts";
import type { Actor } from "../workspaces/access.ts";
import type { WorkRecord } from "./record.ts";

/** A request for a review: the input of `requestReview`, or the data of a `requested` event. */
export interface ReviewRequest {
  origin: Exclude<ReviewOrigin, "event">;
  /** The work as it stands now. Needed only if the item has not heard of it yet. */
  record?: WorkRecord;
  /** Only these practices. By default, all that are on for this kind of work. */
  practices?: string[];
  /** Measure again even what is unchanged. */
  force?: boolean;
  /** Record observations and give no feedback. A backfill is always silent. */
  silent?: boolean;
  by?: Actor;
}

export interface RequestOutcome {
  itemId: string;
  /** Null while the request waits, or if it selected nothing; `reason` says which. */
  reviewId: string | null;
  reason: string | null;
}

export interface WorkCommands extends RunCommands {
  requestReview(input: ReviewRequest): RequestOutcome | Refusal;
  cancelReview(input: { reviewId: string; by: Actor }): null | Refusal;
  /** Takes an erased person out of the record of work that is not their own. */
  forgetAccount(input: { accountId: string }): null;
  /** The newest record, with the inbox absorbed. */
  currentRecord(input: null): WorkRecord | null;
}
