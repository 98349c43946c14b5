import { type ItemAddress, itemIdOf } from "../../../core/items/item.ts";
import type { Env } from "../../platform/bindings.ts";

/** Past this, an object stops waiting for the one that took its row along, which may be gone. */
const patienceMs = 2000;
const rowsPerStatement = 200;

// Written out, since intake is the one path where building a query shows in the measurements.
const insertItems = `
  insert into items (id, workspace_id, project_id, kind, key, due_at, created_at, updated_at)
  select value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, ?2, ?2, ?2
  from json_each(?1) where true on conflict do nothing`;

async function insert(env: Env, addresses: ItemAddress[]): Promise<true> {
  const rows = addresses.map((address) => {
    const { workspaceId, projectId, kind, key } = address;
    return [itemIdOf(address), workspaceId, projectId, kind, key];
  });
  await env.RECORDS.prepare(insertItems).bind(JSON.stringify(rows), Date.now()).run();
  return true;
}

interface Group {
  addresses: ItemAddress[];
  stored: Promise<boolean>;
}

let gathering: Group | undefined;
let writing: Promise<boolean> = Promise.resolve(true);

function within(outcome: Promise<boolean>, waitMs: number): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<boolean>();
  const timer = setTimeout(() => resolve(false), waitMs);
  return Promise.race([outcome, promise]).finally(() => clearTimeout(timer));
}

/** Items that arrive while one write is in flight share the next. */
function joinGroup(env: Env, address: ItemAddress): Group {
  if (gathering && gathering.addresses.length < rowsPerStatement) {
    gathering.addresses.push(address);
    return gathering;
  }

  const addresses = [address];
  const stored = within(writing, patienceMs / 2).then(() => {
    if (gathering?.addresses === addresses) gathering = undefined;
    return insert(env, addresses).catch(() => false);
  });
  gathering = { addresses, stored };
  writing = stored;
  return gathering;
}

/** Makes a new item findable by the sweep and by erasure, before its first event is acknowledged. */
export async function registerItem(env: Env, address: ItemAddress): Promise<void> {
  const group = joinGroup(env, address);
  if (await within(group.stored, patienceMs)) return;

  if (gathering === group) gathering = undefined;
  if (writing === group.stored) writing = Promise.resolve(true);
  await insert(env, [address]);
}
