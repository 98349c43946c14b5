import { forgeFor } from "../../../adapters/connections/open.ts";
import { commandsOf, deliver } from "../../../adapters/platform/objects.ts";
import { isForgeFailure, isPassing } from "../../../core/forges/failure.ts";
import type { ReviewRequest } from "../../../core/work/commands.ts";
import { type CommentRequestCommands, commentRequestTask } from "../../../core/work/comments.ts";
import { forgeNameOf } from "../../../core/work/record.ts";
import { type Vouched, vouchTask } from "../../../core/work/vouching.ts";
import { handleTask, type TaskHandler } from "../handler.ts";

const vetCommentRequest = handleTask(commentRequestTask, async ({ env, db }, { item, request }) => {
  const { id, author, force } = request;
  const refuseRequest = async (reason: string): Promise<void> => {
    await commandsOf<CommentRequestCommands>(env, item)("refuseCommentRequest", { id, reason });
  };

  const name = forgeNameOf(item);
  const forge = item.projectId && (await forgeFor(env, db, item.projectId));
  if (!name || !forge || isForgeFailure(forge)) return refuseRequest("forge_unavailable");

  const canWrite = request.canWrite ?? (await forge.canWrite(author));
  if (isForgeFailure(canWrite) && isPassing(canWrite)) return;
  if (canWrite !== true) return refuseRequest("cannot_write");

  // If the forge cannot say how the work stands, the item's own newest record serves.
  const record = await forge.work(name);
  const data: ReviewRequest = {
    origin: "request",
    force,
    ...(!isForgeFailure(record) && { record }),
  };
  await deliver(env, item, [
    { id, name: "requested", data, actor: { kind: "forge", id: author.id } },
  ]);
});

const vouch = handleTask(vouchTask, async ({ env, db }, { item, account, askedAt }) => {
  const forge = item.projectId ? await forgeFor(env, db, item.projectId) : null;
  const canWrite = !forge || isForgeFailure(forge) ? forge : await forge.canWrite(account);
  if (isForgeFailure(canWrite) && isPassing(canWrite)) return;

  const data: Vouched = { askedAt, canWrite: canWrite === true };
  await deliver(env, item, [{ id: `vouched:${askedAt}`, name: "vouched", data }]);
});

export const workTasks: TaskHandler[] = [vetCommentRequest, vouch];
