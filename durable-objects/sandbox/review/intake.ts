import { forgeFor } from "../../../adapters/forges/connections.ts";
import { commandsOf, deliver } from "../../../adapters/platform/objects.ts";
import { isForgeFailure, isPassing } from "../../../core/forges/failure.ts";
import { addressOfRecord, forgeNameOf } from "../../../core/forges/record.ts";
import { type CommentRequestCommands, commentRequestTask } from "../../../core/forges/talk.ts";
import { itemIdOf } from "../../../core/platform/item.ts";
import {
  type BackfillCommands,
  type BackfillState,
  type BatchOrder,
  backfillBatchTask,
} from "../../../core/review/intake/backfill.ts";
import {
  type ReviewRequest,
  type Vouched,
  vouchTask,
  type WorkCommands,
} from "../../../core/review/intake/state.ts";
import { handleTask, type TaskContext, type TaskHandler } from "../platform/handler.ts";

async function requestBatch({ env, db }: TaskContext, order: BatchOrder): Promise<void> {
  const { item, origin, kind, numbers, from } = order;
  const forge = await forgeFor(env, db, item.projectId ?? "");
  const itemIds: string[] = [];
  const skipped: BackfillState["skipped"] = [];

  for (const number of numbers) {
    const record = isForgeFailure(forge) ? forge : await forge.work({ kind, number });
    if (isForgeFailure(record)) {
      // The backfill sends the batch again, and each request in it is taken only once.
      if (isPassing(record) || record.failed === "revoked") return;
      skipped.push({ number, detail: record.detail });
      continue;
    }

    const address = addressOfRecord(item, record);
    const data: ReviewRequest = { origin, record };
    await deliver(env, address, [{ id: `backfill:${item.key}`, name: "requested", data }]);
    // Any command absorbs the inbox first, so the review exists before the backfill looks for it.
    await commandsOf<WorkCommands>(env, address)("currentRecord", null);
    itemIds.push(itemIdOf(address));
  }

  await commandsOf<BackfillCommands>(env, item)("batchRequested", { from, itemIds, skipped });
}

function giveUp(
  { env }: TaskContext,
  { item, numbers, from }: BatchOrder,
  detail: string,
): Promise<unknown> {
  const skipped = numbers.map((number) => ({ number, detail }));
  return commandsOf<BackfillCommands>(env, item)("batchRequested", { from, itemIds: [], skipped });
}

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

export const intakeTasks: TaskHandler[] = [
  handleTask(backfillBatchTask, requestBatch, { giveUp }),
  vetCommentRequest,
  vouch,
];
