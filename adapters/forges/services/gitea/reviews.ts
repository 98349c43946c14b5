import * as z from "zod";
import type { Account } from "../../../../core/forges/record.ts";
import { type ForgeComment, markerPrefix, replyName } from "../../../../core/forges/talk.ts";
import { derivedId } from "../../../../core/platform/digest.ts";
import { type ForgeClient, type Listed, segment } from "../../http/client.ts";
import { fail } from "../../http/errors.ts";
import { positionOf } from "../../patches.ts";
import type { Part } from "../../service.ts";
import { comment, commentFields, commentOf, review, reviewRecord } from "../github/shapes.ts";
import { joinComments, notesBody } from "../github/work.ts";
import { fullPages, readChange } from "./code.ts";

type Review = z.infer<typeof review>;

/** A review's webhook has no id in it, so we name a review by what its webhook does say. */
export function named(number: number | null, given: Review): Review {
  const state = given.state === "request_changes" ? "changes_requested" : given.state;
  return {
    ...given,
    state,
    id: derivedId("rev", number, given.user?.id ?? null, state, given.body),
  };
}

const listedReview = review.extend({ comments_count: z.int(), dismissed: z.boolean() });
const note = commentFields.extend({
  position: z.int(),
  original_position: z.int(),
  resolver: z.object({}).nullish(),
});

function isOurNote(body: string): boolean {
  return body.includes(markerPrefix) && !body.includes(`${markerPrefix}${replyName}:`);
}

export function giteaReviews(
  api: ForgeClient,
  self: () => Promise<Account>,
): Part<"reviews" | "comments" | "reply" | "editComment" | "postNotes"> {
  const reviewsOf = (number: number | null) =>
    api.all(z.array(listedReview), `/pulls/${number}/reviews`, fullPages);
  const notesIn = (number: number, { id }: Review) =>
    api.get(z.array(note), `/pulls/${number}/reviews/${segment(id)}/comments`);

  /** Gitea has no threads: it shows the notes on one line together, and resolves them as one. */
  async function notesOn(number: number): Promise<Listed<ForgeComment>> {
    const rows: ForgeComment[] = [];
    const firsts = new Map<string, z.infer<typeof note>>();
    const threads = new Map<string, string>();
    for (const given of await reviewsOf(number)) {
      if (given.state === "pending" || given.comments_count === 0) continue;
      const notes = await notesIn(number, given);
      for (const one of notes.toSorted((a, b) => Number(a.id) - Number(b.id))) {
        const spot = `${one.position} ${one.original_position} ${one.path}`;
        const first = firsts.get(spot) ?? one;
        firsts.set(spot, first);
        // A reply is taken to answer the newest of our notes on its line.
        if (isOurNote(one.body)) threads.set(spot, one.id);
        rows.push({
          ...commentOf(one),
          threadId: threads.get(spot) ?? first.id,
          reviewId: named(number, given).id,
          line: one.position || one.original_position,
          resolved: Boolean(first.resolver),
        });
      }
    }
    return { rows, complete: true };
  }

  /** Gitea gathers notes in the account's pending review, and submits whatever that holds. */
  async function clearPending(number: number): Promise<void> {
    const pending = (await reviewsOf(number)).filter(({ state }) => state === "pending");
    const { id } = pending.length > 0 ? await self() : { id: null };
    for (const given of pending.filter(({ user }) => user?.id === id)) {
      if (!(await notesIn(number, given)).every(({ body }) => body.includes(markerPrefix))) {
        fail("refused", "The token's owner has a review pending, which our notes would submit.");
      }
      await api.tell("DELETE", `/pulls/${number}/reviews/${segment(given.id)}`);
    }
  }

  async function findNote(number: number, id: string): Promise<z.infer<typeof note>> {
    for (const given of await reviewsOf(number)) {
      if (given.state === "pending" || given.comments_count === 0) continue;
      const found = (await notesIn(number, given)).find((one) => one.id === id);
      if (found) return found;
    }
    return fail("not_found", `Note ${id} is gone.`);
  }

  return {
    /** Its API has no replies, and a note on the same line is shown as one. */
    async reply({ number }, threadId, body) {
      const { path, position, original_position } = await findNote(number, threadId);
      const comments = [{ path, body, new_position: position, old_position: original_position }];
      await clearPending(number);
      const order = { event: "COMMENT", body: notesBody, comments };
      return api.tell("POST", `/pulls/${number}/reviews`, order);
    },
    async reviews(pullRequest) {
      const submitted = ["approved", "request_changes", "comment"];
      return (await reviewsOf(pullRequest.number))
        .filter(({ state, body }) => submitted.includes(state) && body !== notesBody)
        .map((given) => {
          const verdict = given.dismissed && { state: "dismissed" };
          return reviewRecord(pullRequest, { ...named(pullRequest.number, given), ...verdict });
        });
    },
    async comments({ kind, number }, only) {
      // This one list is not paged.
      const onWork = () => api.get(z.array(comment), `/issues/${number}/comments`);
      return joinComments([
        only !== "line" && { rows: await onWork(), complete: true },
        kind === "pull_request" && only !== "work" && (await notesOn(number)),
      ]);
    },
    async editComment(_work, { id, place }, body) {
      const edited = await api.write(comment, "PATCH", `/issues/comments/${segment(id)}`, { body });
      return { ...edited, place };
    },
    async postNotes(number, head, notes) {
      if (notes.length === 0) return null;

      const change = await readChange(api, number);
      if (change.head !== head) fail("refused", `The pull request has moved on from ${head}.`);
      const comments = notes.map((one) => {
        const { oldLine, newLine } = positionOf(change.files, one);
        const line = newLine === null ? { old_position: oldLine } : { new_position: newLine };
        return { path: one.path, body: one.body, ...line };
      });

      await clearPending(number);
      const order = { commit_id: head, event: "COMMENT", body: notesBody, comments };
      return api.tell("POST", `/pulls/${number}/reviews`, order);
    },
  };
}
