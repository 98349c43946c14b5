import { announcesResolving, forgeNameOf } from "../../../adapters/actions/traits.ts";
import { forgeFor } from "../../../adapters/connections/open.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import type { DisputeQuestion, FeedbackCommands } from "../../../core/feedback/commands.ts";
import { readDispute } from "../../../core/feedback/dispute.ts";
import { isForgeFailure, isPassing } from "../../../core/forges/failure.ts";
import type { TaskContext } from "../handler.ts";

/** While the forge is down this reports nothing, and the item asks again. */
export async function lookAtDispute(
  { env, db }: TaskContext,
  { item, work, commentId, account, allowed }: DisputeQuestion,
): Promise<void> {
  const forge = await forgeFor(env, db, item.projectId ?? "");
  if (isForgeFailure(forge)) return;

  const [canWrite, notes] = await Promise.all([
    allowed ?? forge.canWrite(account),
    work.kind === "pull_request" ? forge.comments(work, "line") : { comments: [] },
  ]);
  if (isForgeFailure(notes) || (isForgeFailure(canWrite) && isPassing(canWrite))) return;

  // A comment on the work may have the same id as some note.
  const reply = notes.comments.find(
    ({ id, author, body }) => id === commentId && author?.id === account.id && readDispute(body),
  );
  const facts = { commentId, allowed: canWrite === true, threadId: reply?.threadId ?? null };
  await commandsOf<FeedbackCommands>(env, item)("placeDispute", facts);
}

export async function lookAtThreads(
  { env, db }: TaskContext,
  { item, work }: Pick<DisputeQuestion, "item" | "work">,
): Promise<void> {
  const name = await forgeNameOf(db, item.projectId);
  if (!name || announcesResolving(name)) return;

  const forge = await forgeFor(env, db, item.projectId ?? "");
  const notes = isForgeFailure(forge) ? forge : await forge.comments(work, "line");
  if (isForgeFailure(notes)) return;

  const threads = Array.from(
    Map.groupBy(notes.comments, ({ threadId }) => threadId),
    ([threadId, comments]) => ({ threadId, resolved: comments.some(({ resolved }) => resolved) }),
  );
  await commandsOf<FeedbackCommands>(env, item)("takeThreads", threads);
}
