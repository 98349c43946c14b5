import { and, eq, exists, isNull } from "drizzle-orm";
import {
  fillingNotice,
  noHistory,
  noteRoom,
  type Room,
  type RoomHistory,
  type RoomView,
  viewRoom,
} from "../../core/operations/room.ts";
import { storageLimits } from "../../core/platform/limits.ts";
import { storageFaultIn } from "../../core/platform/storage-fault.ts";
import { noticeHooks } from "../outbox/tables.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database } from "../platform/database.ts";
import { readDisk } from "../platform/failures.ts";
import { describeError, logFailure } from "../platform/log.ts";
import { notify } from "../platform/objects.ts";
import { workspaces } from "../platform/tables.ts";

/** In R2, which still takes a write when D1 does not. */
const historyKey = "deployment/room.json";

/**
 * Throws unless the database answers and has its tables, or storage is known to be at fault.
 * The probe is a write of no rows: a database that takes none refuses it, and it costs none.
 */
export async function measureRoom(env: Env): Promise<Room> {
  const disk = await readDisk(env);
  let fault = disk?.fault ?? null;
  const answer = await env.RECORDS.prepare("update workspaces set name = name where id = ''")
    .run()
    .catch((error: unknown) => {
      fault ??= storageFaultIn(describeError(error));
      if (!fault) throw error;
      return env.RECORDS.prepare("select 1")
        .run()
        .catch(() => null);
    });

  const bytes = answer?.meta.size_after ?? 0;
  const freeBytes = disk?.freeBytes ?? Math.max(0, storageLimits.databaseSize - bytes);
  if (freeBytes < storageLimits.leastFreeBytes) fault ??= "full";
  return { bytes, freeBytes, fault };
}

async function readHistory({ BLOBS }: Env): Promise<RoomHistory> {
  return (await (await BLOBS.get(historyKey))?.json<RoomHistory>()) ?? noHistory;
}

export async function readRoom(env: Env, now: number): Promise<RoomView> {
  const [history, room] = await Promise.all([readHistory(env), measureRoom(env)]);
  return viewRoom(history, room, now);
}

function workspacesWithHooks(db: Database): Promise<{ id: string }[]> {
  const hooks = db.select().from(noticeHooks).where(eq(noticeHooks.workspaceId, workspaces.id));
  return db
    .select({ id: workspaces.id })
    .from(workspaces)
    .where(and(isNull(workspaces.deletedAt), exists(hooks)));
}

/** Keeps a sample a day, and tells every workspace once when the room is running out. */
export async function watchRoom(env: Env, db: Database, now: number): Promise<void> {
  const [before, room] = await Promise.all([readHistory(env), measureRoom(env)]);
  const after = noteRoom(before, room, now);

  if (after.warnings > before.warnings) {
    const notice = fillingNotice(after, viewRoom(after, room, now));
    logFailure("storage.filling", notice.detail);
    for (const { id } of await workspacesWithHooks(db)) await notify(env, id, notice);
  }
  if (after.samples !== before.samples || after.warned !== before.warned) {
    await env.BLOBS.put(historyKey, JSON.stringify(after));
  }
}
