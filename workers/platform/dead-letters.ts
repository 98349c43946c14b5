import pLimit from "p-limit";
import * as z from "zod";
import type { Env } from "../../adapters/platform/bindings.ts";
import {
  type Database,
  deleteOwned,
  findOwned,
  listOwned,
} from "../../adapters/platform/database.ts";
import { itemsDueBy } from "../../adapters/platform/items.ts";
import { logFailure } from "../../adapters/platform/log.ts";
import { deliver, itemObject, sandboxFor } from "../../adapters/platform/objects.ts";
import { deadLetters } from "../../adapters/platform/tables.ts";
import { admins } from "../../core/platform/access.ts";
import { notFound } from "../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../core/platform/api/shapes.ts";
import { itemIdOf } from "../../core/platform/item.ts";
import { callsPerSandbox, type Task, taskSetAside } from "../../core/platform/task.ts";
import { audit, operation } from "./operation.ts";

export const listDeadLetters = operation({
  name: "listDeadLetters",
  method: "GET",
  path: "/dead-letters",
  summary: "List events and tasks that were set aside",
  access: admins,
  query: pageQuery,
  reply: pageOf(
    z.object({
      id: z.string(),
      itemId: z.string(),
      event: z.string(),
      error: z.string(),
      createdAt: timestamp,
    }),
  ),
  async run({ db, workspace, query }) {
    const page = await listOwned(db, deadLetters, workspace.id, query);
    return mapPage(page, ({ id, address, event, error, createdAt }) => ({
      id,
      itemId: itemIdOf(address),
      event: event.name,
      error,
      createdAt: iso(createdAt),
    }));
  },
});

export const retryDeadLetter = operation({
  name: "retryDeadLetter",
  method: "POST",
  path: "/dead-letters/{letter}/retry",
  summary: "Try a dead letter again",
  access: admins,
  reply: z.null(),
  async run(context) {
    const { env, db, workspace, params, commit } = context;
    const letter = await findOwned(db, deadLetters, workspace.id, params.letter);
    if (!letter) return notFound("dead letter", params.letter);

    const { address, event } = letter;
    if (event.name === taskSetAside) {
      // A letter may have been imported, so it never chooses the workspace that it runs in.
      const task = event.data as Task;
      if (task.workspaceId === workspace.id) await sandboxFor(env, task).retry(task);
    } else {
      await deliver(env, address, [event]);
    }

    const retried = audit(context, "dead_letter.retried", letter.id);
    return commit([deleteOwned(db, deadLetters, workspace.id, letter.id), retried], null);
  },
});

/** An item's own alarm gets this long before the sweep steps in. */
const graceMs = 30_000;
const wakesPerSweep = 300;

/** Restarts items whose alarm did not ring. */
export async function wakeOverdueItems(env: Env, db: Database, now: number): Promise<void> {
  const overdue = await itemsDueBy(db, now - graceMs, wakesPerSweep);
  await pLimit(callsPerSandbox).map(overdue, ({ id: itemId, ...address }) =>
    itemObject(env, itemId)
      .wake(address)
      .catch((error: unknown) => logFailure("sweep.wake_failed", error, { itemId })),
  );
}
