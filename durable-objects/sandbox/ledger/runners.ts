import { and, eq, sql } from "drizzle-orm";
import { attempts } from "../../../adapters/ledger/attempt-tables.ts";
import { requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import type { ClaimCommands } from "../../../core/ledger/requirements/commands.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { roomFreed, type WakeCommands, wakeAddress } from "../../../core/ledger/runners.ts";
import { handleTask } from "../platform/handler.ts";

const queuedTriedAtMost = 20;

/** Pull requests that are already written get the room before runners hear of it. */
export const roomHandler = handleTask(
  roomFreed,
  async ({ env, db, workspaceId }, { projectId }) => {
    const waiting = await db
      .select({ id: attempts.requirementId })
      .from(attempts)
      .innerJoin(requirements, eq(requirements.id, attempts.requirementId))
      .where(
        and(
          eq(attempts.projectId, projectId),
          sql`${attempts.status} = 'queued'`,
          eq(requirements.state, "approved"),
        ),
      )
      .orderBy(attempts.id)
      .limit(queuedTriedAtMost);

    const place = { workspaceId, projectId };
    try {
      for (const { id } of waiting) {
        await commandsOf<ClaimCommands>(env, requirementAddress({ ...place, id }))(
          "startQueued",
          null,
        );
      }
    } finally {
      await commandsOf<WakeCommands>(env, wakeAddress(place))("wake", null);
    }
  },
);
