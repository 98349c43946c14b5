import { and, eq, isNotNull } from "drizzle-orm";
import { type LaneCommands, laneAddress } from "../../core/actions/action.ts";
import type { ItemAddress } from "../../core/items/item.ts";
import type { Env } from "../platform/bindings.ts";
import { logFailure } from "../platform/log.ts";
import { commandsOf } from "../platform/objects.ts";
import { actions } from "../records/actions/tables.ts";
import type { Database } from "../records/database.ts";

/** Call once a stored action has committed. If this fails, the sweep finds the action. */
export async function wakeLane(env: Env, lane: ItemAddress): Promise<void> {
  await commandsOf<LaneCommands>(env, lane)("lookAgain", null).catch((error: unknown) =>
    logFailure("outbox.wake_failed", error, { workspaceId: lane.workspaceId }),
  );
}

/** Call when a workspace's delivery is no longer paused. */
export async function resumeOutbox(env: Env, db: Database, workspaceId: string): Promise<void> {
  const waiting = await db
    .selectDistinct({ lane: actions.lane })
    .from(actions)
    .where(and(eq(actions.workspaceId, workspaceId), isNotNull(actions.nextAt)));
  await Promise.all(waiting.map(({ lane }) => wakeLane(env, laneAddress(workspaceId, lane))));
}
