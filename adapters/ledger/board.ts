import { and, eq, inArray, isNull, type SQL, sql } from "drizzle-orm";
import type { Requirement, RequirementState } from "../../core/ledger/requirements/requirement.ts";
import { type Page, type PageQuery, writeCursor } from "../../core/platform/api/shapes.ts";
import { erasedWords } from "../../core/platform/item.ts";
import { type Database, readPage } from "../platform/database.ts";
import { itemEvents, items } from "../platform/tables.ts";
import {
  type AttemptRow,
  attempts,
  type CheckpointRow,
  checkpoints,
  type HandoffRow,
  handoffs,
} from "./attempt-tables.ts";
import {
  type RequirementRow,
  requirementCounts,
  requirements,
  scopeHolds,
} from "./requirement-tables.ts";
import { type Reach, type RequirementItem, within } from "./requirements.ts";

/** Newest first. An index gives one state in order, so several are read apart, and merged. */
export async function pageOfRequirements(
  db: Database,
  reach: Reach,
  states: RequirementState[] | null,
  query: PageQuery,
): Promise<Page<RequirementRow>> {
  const filters = states?.map((state) => eq(requirements.state, state)) ?? [undefined];
  const pages = await Promise.all(
    filters.map((filter) => {
      const where = and(within(requirements, reach), filter);
      return readPage(db, requirements, { where, by: ["createdAt", "id"] }, query);
    }),
  );

  const rows = pages
    .flatMap(({ data }) => data)
    .sort((a, b) => b.createdAt - a.createdAt || (a.id < b.id ? 1 : -1));
  const data = rows.slice(0, query.limit);
  const more = rows.length > query.limit || pages.some(({ next }) => next);
  const last = more ? data.at(-1) : undefined;
  return { data, next: last ? writeCursor([last.createdAt, last.id]) : null };
}

export function countsByState(
  db: Database,
  { workspaceId, projectId }: Reach,
): Promise<(typeof requirementCounts.$inferSelect)[]> {
  const inProject = projectId ? eq(requirementCounts.projectId, projectId) : undefined;
  return db
    .select()
    .from(requirementCounts)
    .where(and(eq(requirementCounts.workspaceId, workspaceId), inProject));
}

export type EventRow = typeof itemEvents.$inferSelect;

export function pageOfLog(db: Database, itemId: string, query: PageQuery): Promise<Page<EventRow>> {
  const where = eq(itemEvents.itemId, itemId);
  return readPage(db, itemEvents, { where, by: ["sequence"], oldestFirst: true }, query);
}

interface History {
  requirement: Requirement | undefined;
  events: EventRow[];
  attempts: AttemptRow[];
}

interface WholeHistory extends History {
  checkpoints: CheckpointRow[];
  handoffs: HandoffRow[];
}

function requirementIn([item]: { state: unknown }[]): Requirement | undefined {
  return (item?.state as RequirementItem | undefined)?.requirement;
}

async function wholeHistory(db: Database, { id, itemId }: RequirementRow): Promise<WholeHistory> {
  const itsAttempts = db
    .select({ id: attempts.id })
    .from(attempts)
    .where(eq(attempts.requirementId, id));
  const [item, attemptRows, checkpointRows, handoffRows, events] = await db.batch([
    db.select({ state: items.state }).from(items).where(eq(items.id, itemId)),
    db.select().from(attempts).where(eq(attempts.requirementId, id)).orderBy(attempts.number),
    db
      .select()
      .from(checkpoints)
      .where(inArray(checkpoints.attemptId, itsAttempts))
      .orderBy(checkpoints.attemptId, checkpoints.number),
    db.select().from(handoffs).where(eq(handoffs.requirementId, id)).orderBy(handoffs.id),
    db.select().from(itemEvents).where(eq(itemEvents.itemId, itemId)).orderBy(itemEvents.sequence),
  ]);
  return {
    requirement: requirementIn(item),
    events,
    attempts: attemptRows,
    checkpoints: checkpointRows,
    handoffs: handoffRows,
  };
}

/** All that is recorded of each requirement, oldest first. */
export async function pageOfHistories(
  db: Database,
  reach: Reach,
  query: PageQuery,
): Promise<Page<WholeHistory>> {
  const where = within(requirements, reach);
  const { data, next } = await readPage(
    db,
    requirements,
    { where, by: ["createdAt", "id"], oldestFirst: true },
    query,
  );
  return { data: await Promise.all(data.map((row) => wholeHistory(db, row))), next };
}

interface Projected extends History {
  row: RequirementRow | undefined;
  heldKeys: string[];
}

/** Reads the log and all that was derived from it in one batch, so that a move cannot come between. */
export async function loadProjected(
  db: Database,
  { id, itemId }: RequirementRow,
): Promise<Projected> {
  const ownEvents = and(eq(itemEvents.itemId, itemId), isNull(itemEvents.deliveryId));
  const [events, item, [row], attemptRows, holds] = await db.batch([
    db.select().from(itemEvents).where(ownEvents).orderBy(itemEvents.sequence),
    db.select({ state: items.state }).from(items).where(eq(items.id, itemId)),
    db.select().from(requirements).where(eq(requirements.id, id)),
    db.select().from(attempts).where(eq(attempts.requirementId, id)),
    db.select().from(scopeHolds).where(eq(scopeHolds.requirementId, id)),
  ]);
  const heldKeys = holds.filter(({ whole }) => whole).map(({ path }) => path);
  return { requirement: requirementIn(item), events, attempts: attemptRows, row, heldKeys };
}

/** Matches the events of requirements that still hold a reason in this member's words. */
export function reasonsGivenBy(memberId: string): SQL {
  const { name, actor, data } = itemEvents;
  return sql`${name} in ('retried', 'withdrawn', 'budget_raised')
    and ${actor} ->> 'id' = ${memberId} and ${data} ->> 'reason' <> ${erasedWords}`;
}
