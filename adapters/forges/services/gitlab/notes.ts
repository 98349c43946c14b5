import * as z from "zod";
import type { ForgeComment } from "../../../../core/forges/talk.ts";
import { type ForgeClient, segment } from "../../http/client.ts";
import { ForgeError, fail } from "../../http/errors.ts";
import { positionOf } from "../../patches.ts";
import type { Part } from "../../service.ts";
import { id, moment, optionalText, text } from "../../shapes.ts";
import { readChange } from "./code.ts";
import { optionalUser } from "./shapes.ts";
import { pathOf } from "./work.ts";

const note = z.object({
  id,
  body: text,
  author: optionalUser,
  system: z.boolean().nullish(),
  internal: z.boolean().nullish(),
  /** What older versions call `internal`. */
  confidential: z.boolean().nullish(),
  resolved: z.boolean().nullish(),
  created_at: moment,
  position: z
    .object({ new_path: optionalText, new_line: z.int().nullish(), old_line: z.int().nullish() })
    .nullish(),
});

/** A reply names its discussion, whose id only the list of discussions gives. */
function commentOf(given: z.infer<typeof note>, threadId = given.id): ForgeComment {
  const { position } = given;
  return {
    id: given.id,
    place: position ? "line" : "work",
    threadId,
    reviewId: null,
    body: given.body,
    author: given.author,
    url: null,
    path: position?.new_path ?? null,
    line: position?.new_line ?? position?.old_line ?? null,
    resolved: given.resolved ?? null,
    createdAt: given.created_at,
  };
}

const discussions = z.array(z.object({ id, notes: z.array(note) }));

export function gitlabNotes(
  api: ForgeClient,
): Part<"comments" | "postComment" | "reply" | "editComment" | "postNotes"> {
  return {
    async comments(name, only) {
      const { rows, complete } = await api.list(discussions, `${pathOf(name)}/discussions`);
      const comments = rows
        .flatMap(({ id, notes }) =>
          notes
            .filter((one) => !one.system && !one.internal && !one.confidential)
            .map((one) => commentOf(one, id)),
        )
        .filter(({ place }) => place === (only ?? place));
      return { comments: comments.toSorted((a, b) => a.createdAt - b.createdAt), complete };
    },
    async postComment(name, body) {
      return commentOf(await api.write(note, "POST", `${pathOf(name)}/notes`, { body }));
    },
    reply: (name, threadId, body) =>
      api.tell("POST", `${pathOf(name)}/discussions/${segment(threadId)}/notes`, { body }),
    async editComment(name, { id }, body) {
      const path = `${pathOf(name)}/notes/${segment(id)}`;
      return commentOf(await api.write(note, "PUT", path, { body }));
    },
    async postNotes(number, head, notes) {
      if (notes.length === 0) return null;

      const { files, version } = await readChange(api, number);
      if (version.head_sha !== head)
        fail("refused", `The merge request has moved on from ${head}.`);
      const orders = notes.map((one) => {
        const { file, oldLine, newLine } = positionOf(files, one);
        const paths = { old_path: file.previousPath ?? file.path, new_path: file.path };
        const lines = { old_line: oldLine ?? undefined, new_line: newLine ?? undefined };
        return {
          body: one.body,
          position: { position_type: "text", ...version, ...paths, ...lines },
        };
      });

      for (const [sent, order] of orders.entries()) {
        await api.tell("POST", `/merge_requests/${number}/discussions`, order).catch((error) => {
          // Once one note has landed, no refusal is definite for the whole.
          if (sent === 0 || !(error instanceof ForgeError)) throw error;
          throw new ForgeError({ ...error.failure, failed: "unknown" });
        });
      }
      return null;
    },
  };
}
