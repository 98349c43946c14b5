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
