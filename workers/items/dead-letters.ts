import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { deliver, sandboxFor } from "../../adapters/platform/objects.ts";
import { deadLetters } from "../../adapters/records/items/tables.ts";
import { readPage } from "../../adapters/records/paging.ts";
import { mapPage, pageOf, pageQuery } from "../../core/api/page.ts";
import { notFound } from "../../core/api/refusal.ts";
import { iso, timestamp } from "../../core/api/shapes.ts";
import { itemIdOf } from "../../core/items/item.ts";
import { type Task, taskSetAside } from "../../core/sandboxes/task.ts";
import { admins } from "../../core/workspaces/access.ts";
import { audit } from "../api/audit.ts";
import { operation } from "../api/operation.ts";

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
    const where = eq(deadLetters.workspaceId, workspace.id);
    const page = await readPage(db, deadLetters, { where, by: ["id"] }, query);
    return mapPage(page, ({ id, address, event, error, createdAt }) => ({
      ...{ id, itemId: itemIdOf(address), event: event.name, error },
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
    const named = and(eq(deadLetters.id, params.letter), eq(deadLetters.workspaceId, workspace.id));
    const letter = await db.select().from(deadLetters).where(named).get();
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
    return commit([db.delete(deadLetters).where(named), retried], null);
  },
});
