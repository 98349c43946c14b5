import type { ItemAddress } from "../platform/item.ts";
import type { TaskType } from "../platform/task.ts";
import type { Account } from "./record.ts";

/** All that Assay posts holds a marker that starts so. It is how an echo is known. */
export const markerPrefix = "<!-- assay:";

/** The name in a reply's marker, which tells it from a note. */
export const replyName = "reply";

export interface ForgeComment {
  id: string;
  /** On the work as a whole, or on one of its lines. Ids are unique only within a place. */
  place: "work" | "line";
  /** What a reply's `inReplyTo`, or a thread event's `commentId`, will be. */
  threadId: string;
  /** The pull request review that a note belongs to, named as in `WorkRecord`. */
  reviewId: string | null;
  body: string;
  author: Account | null;
  url: string | null;
  path: string | null;
  /** Null on the work, and for a note whose line has left the diff. */
  line: number | null;
  /** Null when the forge does not say. */
  resolved: boolean | null;
  createdAt: number;
}

export interface Comments {
  /** Oldest first within each place. */
  comments: ForgeComment[];
  /** False past our limit on pages. A marker that is missing then proves nothing. */
  complete: boolean;
}

/** A note on lines of one hunk of the diff. The adapter works out the rest of the position. */
export interface LineNote {
  /** As in `ChangedFile`. */
  path: string;
  /** `old` for removed lines; `new` for added and unchanged ones. */
  side: "old" | "new";
  line: number;
  /** The first line of a range that ends at `line`. A forge without ranges uses `line` alone. */
  startLine?: number;
  body: string;
}

/**
 * How a forge's `suggestion` block finds the lines that it replaces: they are the note's own range,
 * or are counted upwards from the note's one line. Null where a forge has no suggestions.
 */
export type SuggestionSyntax = "note_range" | "lines_above" | null;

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

/** The first `/assay` at the start of a line that is neither quoted nor code, and all that follows. */
export function commandIn(body: string, word = /^/): string | null {
  const marks = /^ {0,3}(?:(```|~~~)|\/assay[:,]?(?=\s|$))/gim;
  let fence: string | null = null;
  for (const { 0: mark, 1: opened, index } of body.matchAll(marks)) {
    if (opened) fence = fence === opened ? null : (fence ?? opened);
    const rest = opened || fence ? null : body.slice(index + mark.length).trimStart();
    if (rest !== null && word.test(rest)) return rest.trimEnd();
  }
  return null;
}

/** A person's command. A quote or a bot's echo of it does not count. */
export function asksForReview({
  body,
  author,
}: Pick<WorkComment, "body" | "author">): { force: boolean } | null {
  const command = /^review(?:[ \t]+(?:--)?(force))?(?![\w-])/i.exec(
    commandIn(body.trimStart()) ?? "",
  );
  return command && !author.bot ? { force: command[1] !== undefined } : null;
}

/** The id under which a comment's `requested` event is delivered. */
export function requestIdOf(commentId: string): string {
  return `comment:${commentId}`;
}

export interface CommentRequest {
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
