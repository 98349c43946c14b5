import { and, eq, isNull } from "drizzle-orm";
import * as z from "zod";
import { attempts } from "../../../adapters/ledger/attempt-tables.ts";
import { rowOf } from "../../../adapters/ledger/projection.ts";
import {
  type RequirementRow,
  requirements,
  scopeHolds,
} from "../../../adapters/ledger/requirement-tables.ts";
import type { RequirementItem } from "../../../adapters/ledger/requirements.ts";
import type { Database } from "../../../adapters/platform/database.ts";
import { itemEvents, items } from "../../../adapters/platform/tables.ts";
import { diverging, replay } from "../../../core/ledger/requirements/replay.ts";
import { holdsScope, requirementState } from "../../../core/ledger/requirements/requirement.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { operation } from "../../platform/operation.ts";
import { reachRequirement } from "./reach.ts";

const replayView = z.object({
  requirementId: z.string(),
  events: z.int(),
  state: requirementState.nullable().describe("As the event log has it."),
  consistent: z.boolean(),
  divergences: z.array(z.object({ field: z.string(), replayed: z.unknown(), stored: z.unknown() })),
});
export type ReplayView = z.infer<typeof replayView>;

/** Reads the log and all that was derived from it in one batch, so that a move cannot come between. */
async function replayOf(db: Database, { id, itemId }: RequirementRow): Promise<ReplayView> {
  const ownEvents = and(eq(itemEvents.itemId, itemId), isNull(itemEvents.deliveryId));
  const [log, [item], [row], attemptRows, holds] = await db.batch([
    db.select().from(itemEvents).where(ownEvents).orderBy(itemEvents.sequence),
    db.select({ state: items.state }).from(items).where(eq(items.id, itemId)),
    db.select().from(requirements).where(eq(requirements.id, id)),
    db.select().from(attempts).where(eq(attempts.requirementId, id)),
    db.select().from(scopeHolds).where(eq(scopeHolds.requirementId, id)),
  ]);
  const stored = (item?.state as RequirementItem | undefined)?.requirement;
  const replayed = replay(
    log.map((event) => ({ ...event, at: event.createdAt, by: event.actor?.id ?? null })),
    stored?.filing.owner ?? null,
  );
  const { requirement } = replayed;

  const held = requirement && holdsScope(requirement) ? requirement.words.scopeKeys : [];
  const storedKeys = holds.filter(({ whole }) => whole).map(({ path }) => path);
  const divergences = [
    ...replayed.divergences,
    ...diverging("item", requirement ?? { id: null }, stored),
    ...diverging("row", requirement ? rowOf(requirement) : {}, row),
    ...diverging("holds", { keys: held.toSorted() }, { keys: storedKeys.sort() }),
    ...diverging("attempts", { count: replayed.attempts.length }, { count: attemptRows.length }),
    ...replayed.attempts.flatMap((attempt) =>
      diverging(
        `attempts.${attempt.number}`,
        attempt,
        attemptRows.find((each) => each.id === attempt.id),
      ),
    ),
  ];
  const state = requirement?.state ?? null;
  return {
    requirementId: id,
    events: log.length,
    state,
    consistent: divergences.length === 0,
    divergences,
  };
}

export const replayRequirement = operation({
  name: "replayRequirement",
  method: "GET",
  path: "/requirements/{requirement}/replay",
  summary:
    "Rebuild a requirement from its event log, and report any divergence; it repairs nothing",
  access: authors,
  reply: replayView,
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    return isRefusal(found) ? found : replayOf(context.db, found.row);
  },
});
