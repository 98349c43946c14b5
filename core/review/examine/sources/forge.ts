import type { CommitChecks } from "../../../forges/checks.ts";
import type { Commits } from "../../../forges/code.ts";
import type { Account, WorkRecord } from "../../../forges/record.ts";
import { type ForgeComment, markerPrefix } from "../../../forges/talk.ts";
import {
  checksContract,
  commitsContract,
  discussionContract,
  reviewContract,
} from "./contracts.ts";
import type { Sources } from "./sources.ts";

// A forge's answers, put in the terms of the source contracts.

export function commitsFromForge({ commits }: Commits): Sources["commits"] {
  return commitsContract.parse(
    commits.map(({ sha, message, parents }) => ({ sha, message, parents: parents.length })),
  );
}

export function checksFromForge({ checks }: CommitChecks): Sources["checks"] {
  return checksContract.parse(
    checks.map(({ name, state }) => ({
      name,
      state: state === "waiting" ? "awaiting_approval" : state,
    })),
  );
}

function said(id: string, body: string, author: Account | null) {
  return { id, body, author: author?.login ?? null, bot: author?.bot ?? false };
}

const notOurs = ({ body }: { body: string }): boolean => !body.includes(markerPrefix);

function threadsOf(comments: ForgeComment[]) {
  const notes = comments.filter((comment) => comment.place === "line" && notOurs(comment));
  return [...Map.groupBy(notes, ({ threadId }) => threadId).values()].map((thread) => ({
    file: thread[0]?.path,
    line: thread[0]?.line,
    resolved: thread[0]?.resolved,
    remarks: thread.map(({ id, body, author }) => said(id, body, author)),
  }));
}

function opinionOf({ review, body, head }: WorkRecord, reviewedHead: string | null) {
  const onHead = head && reviewedHead ? head === reviewedHead : null;
  return review && { ...said(review.id, body, review.reviewer), verdict: review.verdict, onHead };
}

export function discussionFromForge(
  { head }: WorkRecord,
  comments: ForgeComment[],
  reviews: WorkRecord[],
): Sources["discussion"] {
  const spoken = reviews.filter(({ body, review }) => body || review?.verdict !== "commented");
  return discussionContract.parse({
    reviews: spoken.filter(notOurs).flatMap((record) => opinionOf(record, head) ?? []),
    threads: threadsOf(comments),
    comments: comments
      .filter((comment) => comment.place === "work" && notOurs(comment))
      .map(({ id, body, author }) => said(id, body, author)),
  });
}

/** A forge that does not tie notes to reviews leaves only the reviewer's name to go by. */
export function reviewFromForge(record: WorkRecord, comments: ForgeComment[]): Sources["review"] {
  const own = comments.filter(({ reviewId, author }) =>
    reviewId ? reviewId === record.review?.id : author?.id === record.review?.reviewer?.id,
  );
  return reviewContract.parse({ ...opinionOf(record, null), notes: threadsOf(own) });
}
