import { forgeFor } from "../../../adapters/connections/open.ts";
import { commandsOf, deliver } from "../../../adapters/platform/objects.ts";
import {
  type BackfillCommands,
  type BackfillState,
  type BatchOrder,
  backfillBatchTask,
} from "../../../core/backfills/backfill.ts";
import { isForgeFailure, isPassing } from "../../../core/forges/failure.ts";
import { itemIdOf } from "../../../core/items/item.ts";
import type { ReviewRequest, WorkCommands } from "../../../core/work/commands.ts";
import { addressOfRecord } from "../../../core/work/record.ts";
import { handleTask, type TaskContext, type TaskHandler } from "../handler.ts";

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

export const backfillsTasks: TaskHandler[] = [
  handleTask(backfillBatchTask, requestBatch, { giveUp }),
];
