import type { Account } from "../work/record.ts";

/** All that Assay posts holds a marker that starts so. It is how an echo is known. */
export const markerPrefix = "<!-- assay:";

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
