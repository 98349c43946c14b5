import { and, asc, between, desc, eq, gt, gte, lt, notExists, type SQL, sql } from "drizzle-orm";
import type { Database, Statement } from "../../platform/database.ts";
import { momentDigits, momentOf } from "../../platform/ids.ts";
import { holds, type Sought } from "./packs.ts";
import { observationPacks as packs, packSpans as spans } from "./tables.ts";

// An index of practices and outcomes would take a row for each observation. A span takes one for many
// packs, and a search opens only those spans that hold what it seeks.

export const packsPerSpan = 128;

/** The id after which a workspace's packs are in no span. */
function spannedTo(workspaceId: string): SQL {
  return sql`(select coalesce(max(${spans.newestId}), '') from ${spans} where ${spans.workspaceId} = ${workspaceId})`;
}

/** Adds a span, if there are packs enough for one. */
export function addSpan(db: Database, workspaceId: string) {
  const next = db
    .select({ id: packs.id })
    .from(packs)
    .where(and(eq(packs.workspaceId, workspaceId), gt(packs.id, spannedTo(workspaceId))))
    .orderBy(asc(packs.id))
    .limit(packsPerSpan);
  const members = sql`select json_group_array(json_array('', practice, outcome)) from (
    select distinct value ->> 1 as practice, value ->> 2 as outcome
    from ${packs}, json_each(${packs.members}) where ${packs.id} in ${next})`;
  return db
    .insert(spans)
    .select(
      sql`select ${workspaceId}, min(id), max(id), (${members}) from ${next} having count(*) = ${packsPerSpan}`,
    );
}

export function dropEmptySpans(db: Database, workspaceId: string): Statement {
  const within = and(
    eq(packs.workspaceId, workspaceId),
    between(packs.id, spans.oldestId, spans.newestId),
  );
  const empty = notExists(db.select({ id: packs.id }).from(packs).where(within));
  return db.delete(spans).where(and(eq(spans.workspaceId, workspaceId), empty));
}

interface Search extends Sought {
  workspaceId: string;
  /** Matches the packs of one item, which are few. Without it, the spans are searched. */
  narrower?: SQL;
  before: string;
  count: number;
}

/** The ids of the newest packs that hold what is sought, and all of whose observations are before. */
function newestIds(db: Database, search: Search, wanted: SQL | undefined): SQL {
  const { workspaceId, narrower, before, count } = search;
  const newest = (where?: SQL) =>
    db
      .select({ id: packs.id })
      .from(packs)
      .where(and(wanted, lt(packs.id, before), where))
      .orderBy(desc(packs.id))
      .limit(count);
  if (narrower || !holds(packs.members, search)) return sql`select id from ${newest()}`;

  const spanned = db
    .select({ id: packs.id })
    .from(spans)
    .crossJoin(packs)
    .where(
      and(
        eq(spans.workspaceId, workspaceId),
        lt(spans.oldestId, before),
        holds(spans.members, search),
        between(packs.id, spans.oldestId, spans.newestId),
        // The plus keeps SQLite to the span's own range of the index.
        sql`+${packs.id} < ${before}`,
        wanted,
      ),
    )
    .orderBy(desc(spans.newestId), desc(packs.id))
    .limit(count);
  return sql`select id from ${newest(gt(packs.id, spannedTo(workspaceId)))}
    union all select id from ${spanned} order by id desc limit ${count}`;
}

/**
 * Packs among whose observations are the newest `count` that are sought before an id. Packs of one
 * moment may interleave, so the moments at both ends are taken whole.
 */
export function searchPacks(db: Database, search: Search) {
  const { workspaceId, narrower, before } = search;
  const owned = narrower
    ? and(narrower, sql`+${packs.workspaceId} = ${workspaceId}`)
    : eq(packs.workspaceId, workspaceId);
  const wanted = and(owned, holds(packs.members, search));
  const ofMoment = (from: SQL | string, to: SQL | string) =>
    db
      .select({ id: packs.id })
      .from(packs)
      .where(and(wanted, gte(packs.id, from), lt(packs.id, to)));

  const oldest = sql`(select min(id) from found)`;
  const itsMoment = sql`substr(${oldest}, 1, instr(${oldest}, '_') + ${momentDigits})`;
  return db
    .select()
    .from(packs)
    .where(
      sql`${packs.id} in (
        with found as materialized (${newestIds(db, search, wanted)})
        select id from found
        union all select id from ${ofMoment(itsMoment, oldest)}
        union all select id from ${ofMoment(before, momentOf(before) && `${momentOf(before)}~`)})`,
    );
}
