import { and, eq, sql } from "drizzle-orm";
import { attempts, handoffs } from "../../../adapters/ledger/attempt-tables.ts";
import { reasonsGivenBy } from "../../../adapters/ledger/board.ts";
import { rowOf } from "../../../adapters/ledger/projection.ts";
import { requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { insertRows } from "../../../adapters/platform/database.ts";
import { itemEvents } from "../../../adapters/platform/tables.ts";
import { erasedWords } from "../../../core/platform/item.ts";
import type { RequirementStep } from "./step.ts";

/** Takes a member's reasons out of the log and out of all that follows from it, so that a replay agrees. */
export async function eraseReasons(
  step: RequirementStep<unknown>,
  { memberId }: { memberId: string },
): Promise<null> {
  const { db, item, requirement } = step;
  const retries = await db
    .select()
    .from(itemEvents)
    .where(and(eq(itemEvents.itemId, item.id), eq(itemEvents.name, "retried")))
    .orderBy(itemEvents.sequence);
  const theirs = and(eq(itemEvents.itemId, item.id), reasonsGivenBy(memberId));
  const events = await db.select().from(itemEvents).where(theirs);
  const reasons = events.map(({ data }) => (data as { reason: string }).reason);

  const { id, retry, attempt } = requirement;
  const retriedLast = retries.at(-1)?.actor?.id === memberId;
  if (retry && retriedLast && reasons.includes(retry.reason)) retry.reason = erasedWords;
  if (attempt?.ending?.reason === "withdrawn" && events.some(({ name }) => name === "withdrawn")) {
    attempt.ending.text = erasedWords;
    step.write(
      db.update(attempts).set({ ending: attempt.ending }).where(eq(attempts.id, attempt.id)),
    );
  }

  // A trigger refuses any update to an event or a handoff, and leaves removal to erasure.
  const blanked = events.map((event) => ({
    ...event,
    data: { ...(event.data as object), reason: erasedWords },
  }));
  const quotesOne = sql`exists (
    select 1 from json_tree(${handoffs.payload}) node
    where node.key = 'reason' and node.atom in (select value from json_each(${JSON.stringify(reasons)}))
  )`;
  const { mandatoryBytes, offered } = rowOf(requirement);
  step.write(
    db.delete(itemEvents).where(theirs),
    ...insertRows(db, itemEvents, blanked),
    db.delete(handoffs).where(and(eq(handoffs.requirementId, id), quotesOne)),
    db.update(requirements).set({ mandatoryBytes, offered }).where(eq(requirements.id, id)),
  );
  return null;
}
