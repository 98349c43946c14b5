import type { WorkName } from "../../forges/forge.ts";
import type { Account } from "../../forges/record.ts";
import type { GateCommands } from "../../outbox/action.ts";
import type { Actor } from "../../platform/access.ts";
import type { Refusal } from "../../platform/api/refusal.ts";
import type { ItemAddress } from "../../platform/item.ts";
import type { TaskType } from "../../platform/task.ts";
import type { RunName, RunOrder } from "../examine/run.ts";
import type { Draft } from "./composer.ts";
import type { CompositionStop, Ruling } from "./feedback.ts";
import type { FeedbackView, MarkView } from "./view.ts";
import type { Words } from "./wording.ts";

/** Has a model word a review's feedback. It opens no forge. */
export const composeTask: TaskType<RunOrder> = { name: "compose", queue: "MODEL_CALLS" };

export interface DisputeQuestion {
  item: ItemAddress;
  work: WorkName;
  commentId: string;
  account: Account;
  /** Null when the webhook did not say. */
  allowed: boolean | null;
}

/** Asks the forge what a dispute's webhook left out: which note it answers, and who may write. */
export const disputeTask: TaskType<DisputeQuestion> = { name: "dispute", queue: "RUNS" };

/** Asks which notes people have resolved, where the forge does not say so itself. */
export const threadsTask: TaskType<{ item: ItemAddress; work: WorkName }> = {
  name: "threads",
  queue: "RUNS",
};

export interface QuotesQuestion {
  item: ItemAddress;
  pullRequest: number;
  head: string;
  notes: { id: string; observationId: string; problem: string }[];
}

/** Asks whether a change still holds the lines that retired notes quote. */
export const quotesTask: TaskType<QuotesQuestion> = { name: "quotes", queue: "RUNS" };

export interface FeedbackCommands extends GateCommands {
  claimComposition(input: RunName): Draft[] | Refusal;
  renewComposition(input: RunName): null | Refusal;
  finishComposition(
    input: RunName & { words: Record<string, Words>; stop: CompositionStop | null },
  ): null | Refusal;
  decideFeedback(input: {
    ids: string[];
    decision: "approve" | "reject";
    by: Actor;
  }): { data: FeedbackView[] } | Refusal;
  markObservation(input: { observationId: string; reason: string; by: Actor }): MarkView | Refusal;
  unmarkObservation(input: { observationId: string; by: Actor }): null | Refusal;
  ruleOnDispute(input: { feedbackId: string; ruling: Ruling; by: Actor }): null | Refusal;
  /** `threadId` is null for a comment on the work as a whole. */
  placeDispute(input: { commentId: string; allowed: boolean; threadId: string | null }): null;
  takeQuotes(input: { head: string; answers: { id: string; gone: boolean }[] }): null;
  takeThreads(input: { threadId: string; resolved: boolean }[]): null;
}
