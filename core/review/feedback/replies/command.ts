import type { WorkName } from "../../../forges/forge.ts";
import type { Account } from "../../../forges/record.ts";
import { asksForReview, commandIn, type WorkComment } from "../../../forges/talk.ts";
import type { ItemAddress } from "../../../platform/item.ts";
import { feedbackLimits } from "../../../platform/limits.ts";
import { mask } from "../../../platform/masking/masking.ts";
import type { TaskType } from "../../../platform/task.ts";
import { readDispute } from "../dispute.ts";
import { decidingSetting, type FeedbackPolicy } from "../policy.ts";

/** `number` is that of the note which a command names by its label. */
export type Command =
  | { name: "help" | "review" | "summary" | "too_long" }
  | { name: "why"; number: number | null }
  | { name: "question"; number: number | null; text: string };

/** What a person's comment asks of Assay. A dispute is not asked, and is read by `readDispute`. */
export function readCommand(comment: Pick<WorkComment, "body" | "author">): Command | null {
  const text = commandIn(comment.body);
  if (text === null || comment.author.bot || readDispute(comment.body)) return null;
  if (asksForReview(comment)) return { name: "review" };
  if (text.length > feedbackLimits.questionCharacters) return { name: "too_long" };

  const label = /\bA(\d{1,6})\b/i.exec(text.slice(0, 200));
  const number = label ? Number(label[1]) : null;
  const words =
    text
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.filter((word) => word !== "please") ?? [];
  const [first = "help", ...rest] = words;
  if (first === "why" && rest.length === Number(label !== null)) return { name: "why", number };
  if (rest.length === 0 && /^summar(?:y|i[sz]e)$/.test(first)) return { name: "summary" };
  // One word of Latin letters is a mistyped command, and not worth a model's call.
  if (rest.length === 0 && /^[a-z]+$/.test(first) && (first === "help" || !text.includes("?"))) {
    return { name: "help" };
  }
  return { name: "question", number, text: mask(text) };
}

/** Nobody approves a reply, so one is posted only where the whole project posts without approval. */
export function repliesAreOn(policy: FeedbackPolicy): boolean {
  const subject = { projectId: policy.projectId, practice: "", group: undefined };
  const mode = decidingSetting(policy.modes, subject)?.mode ?? policy.workspaceMode;
  return mode === "automatic" && policy.connected && policy.scope.reviewed;
}

/** A comment that waits for its answer. */
export interface Asking {
  commentId: string;
  url: string | null;
  account: Account;
  threadId: string | null;
}

export interface ReplyOrder extends Asking {
  command: Command;
  /** Null when the webhook did not say. */
  canWrite: boolean | null;
  work: WorkName;
  /** The item has had its hour's share of answers. */
  limited: boolean;
}

export type ReplyRefusal =
  | "cannot_write"
  | "rate_limited"
  | "unanswered"
  | "no_note_named"
  | "cannot_dispute"
  | "dispute_rejected";

/** What a sandbox found. A review's answer is the item's to give, once the review has ended. */
export type ReplyOutcome = { body: string } | { refusal: ReplyRefusal } | { awaits: "review" };

export interface ReplyName {
  item: ItemAddress;
  /** The id of the comment's event. */
  id: string;
}

export const replyTask: TaskType<ReplyName> = { name: "reply", queue: "RUNS" };

export interface ReplyCommands {
  /** Null once the comment has had its answer, so that a repeated task pays for nothing. */
  claimReply(input: { id: string }): ReplyOrder | null;
  finishReply(input: { id: string; threadId?: string | null; outcome: ReplyOutcome }): null;
}
