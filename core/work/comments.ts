import type { ItemAddress } from "../items/item.ts";
import type { TaskType } from "../sandboxes/task.ts";
import type { Account } from "./record.ts";

/** The data of a work item's `commented` event: a new comment, on the work or on one of its lines. */
export interface WorkComment {
  id: string;
  body: string;
  url: string | null;
  author: Account;
  /** Whether the author can write to the repository. Null when the payload does not say. */
  canWrite: boolean | null;
  /** The comment or thread that this one answers, as `Forge` names the ones that Assay posts. */
  inReplyTo: string | null;
}

/** The data of a `thread_resolved` or `thread_reopened` event. */
export interface WorkThread {
  /** The thread's first comment, named as `inReplyTo` is. */
  commentId: string;
  by: Account | null;
}

/** A person's comment that begins with the command. A quote or a bot's echo of it does not count. */
export function asksForReview({ body, author }: WorkComment): { force: boolean } | null {
  const command = /^\s*\/assay[ \t]+review(?:[ \t]+(?:--)?(force))?(?![\w-])/i.exec(body);
  return command && !author.bot ? { force: command[1] !== undefined } : null;
}

export interface CommentRequest {
  /** The id under which its `requested` event will be delivered. */
  id: string;
  author: Account;
  canWrite: boolean | null;
  force: boolean;
}

/** Asks the forge whether a commenter may request a review, and how the work now stands. */
export const commentRequestTask: TaskType<{ item: ItemAddress; request: CommentRequest }> = {
  name: "comment_request",
  queue: "RUNS",
};

export interface CommentRequestCommands {
  refuseCommentRequest(input: { id: string; reason: string }): null;
}
