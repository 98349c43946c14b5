import type { Account, WorkRecord } from "../../forges/record.ts";
import { commandIn, type ForgeComment, markerPrefix } from "../../forges/talk.ts";
import { ledgerLimits } from "../../platform/limits.ts";
import { mask } from "../../platform/masking/masking.ts";
import { cite, shorten } from "../../platform/wording.ts";

/** What a person said on a pull request. It holds no name, so that it leaves none to erase. */
export interface Remark {
  label: string;
  text: string;
}

/** `complete` is false if the forge did not answer, or there was more than a packet is offered. */
export interface Remarks {
  said: Remark[];
  complete: boolean;
}

export const noRemarks: Remarks = { said: [], complete: true };

interface Spoken extends Remark {
  by: Account | null;
}

const pathCharacters = 300;

/** A reviewer's approval settles all that they said in reviews before it. */
function standingReviews(reviews: WorkRecord[]): Spoken[] {
  const byReviewer = Map.groupBy(reviews, ({ review }) => review?.reviewer?.id);
  const standing = [...byReviewer.values()]
    .flatMap((own) => own.slice(own.findLastIndex((one) => one.review?.verdict === "approved") + 1))
    .toSorted((a, b) => b.updatedAt - a.updatedAt);

  return standing.flatMap(({ review, body }) => {
    if (!review || review.verdict === "dismissed") return [];
    const by = review.reviewer;
    return review.verdict === "changes_requested"
      ? { by, label: "A reviewer requested changes", text: body.trim() || "See their comments." }
      : { by, label: "A reviewer wrote", text: body };
  });
}

/** The newest thread first, and each in its own order. */
function openThreads(comments: ForgeComment[]): Spoken[] {
  const threads = [...Map.groupBy(comments, (one) => `${one.place} ${one.threadId}`).values()];
  return threads
    .filter((thread) => !thread.some(({ resolved }) => resolved))
    .toSorted((a, b) => (b.at(-1)?.createdAt ?? 0) - (a.at(-1)?.createdAt ?? 0))
    .flatMap((thread) =>
      thread.map(({ author, body, path, line }, index) => {
        const place = path
          ? cite({ path: shorten(path, pathCharacters), startLine: line ?? 0 })
          : "the pull request";
        const label = `A reviewer's ${index > 0 ? "reply" : "comment"} on ${place}`;
        return { by: author, label, text: body };
      }),
    );
}

/** What people said that still stands, most pressing first. Who may write is not yet asked. */
export function openRemarks(
  reviews: WorkRecord[],
  comments: ForgeComment[],
): (Remark & { by: Account })[] {
  return [...standingReviews(reviews), ...openThreads(comments)].flatMap(({ by, label, text }) => {
    const forAssay = text.includes(markerPrefix) || commandIn(text) !== null;
    return by && !by.bot && !forAssay && text.trim() ? { by, label, text } : [];
  });
}

export function fitToHandOn({ label, text }: Remark): Remark {
  return { label: mask(label), text: shorten(mask(text).trim(), ledgerLimits.lineCharacters) };
}
