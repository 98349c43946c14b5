import { type ItemAddress, itemIdOf } from "../../../core/items/item.ts";
import type { Env } from "../../platform/bindings.ts";
import { openDatabase } from "../database.ts";
import { items } from "./tables.ts";

/** Makes a new item findable by the sweep and by erasure, before its first event is acknowledged. */
export async function registerItem(env: Env, address: ItemAddress): Promise<void> {
  const now = Date.now();
  await openDatabase(env)
    .insert(items)
    .values({ ...address, id: itemIdOf(address), dueAt: now, createdAt: now, updatedAt: now })
    .onConflictDoNothing();
}
