import { and, desc, eq, gt, isNull, lte, not, type SQL, sql } from "drizzle-orm";
import { type Footing, footingOf } from "../../core/ledger/requirements/readiness.ts";
import type { Requirement } from "../../core/ledger/requirements/requirement.ts";
import { locksOf } from "../../core/ledger/requirements/scope.ts";
import { referenceOf } from "../../core/ledger/requirements/words.ts";
import type { Profile, Reason } from "../../core/ledger/runners.ts";
import { among, type Database } from "../platform/database.ts";
import { projects } from "../workspaces/tables.ts";
import { attempts } from "./attempt-tables.ts";
import { releases } from "./outcome-tables.ts";
import { requirements } from "./requirement-tables.ts";
import { loadDependencies } from "./requirements.ts";

// These reads only choose and explain. What they see may be stale by the time of a write, and the
// triggers of `0005_ledger_guards.sql` then refuse it.

/** A literal, since SQLite takes a partial index only when the query's own text implies it. */
export const isRunning = sql`${attempts.status} = 'running'`;

export async function freeLanes(db: Database, projectId: string): Promise<number[]> {
  const rows = await db
    .select({ lanes: projects.lanes, taken: attempts.lane })
    .from(projects)
    .leftJoin(attempts, and(eq(attempts.projectId, projects.id), isRunning))
    .where(eq(projects.id, projectId));
  const lanes = rows[0]?.lanes ?? 0;
  const taken = new Set(rows.flatMap((row) => row.taken ?? []));
  const free = Array.from({ length: lanes }, (_, index) => index + 1).filter(
    (lane) => !taken.has(lane),
  );
  return free.slice(0, Math.max(0, lanes - taken.size));
}

/** The holds of others that clash with these locks, leaving out what is stacked on the holder. */
function clashingHolds(projectId: unknown, id: unknown, locks: unknown): SQL {
  return sql`json_each(${locks}) as lock cross join scope_holds as held
    on held.project_id = ${projectId} and held.path = lock.value ->> 'path'
    and held.whole >= 1 - (lock.value ->> 'whole')
    and held.requirement_id <> ${id} and not instr(held.stack, ${id})`;
}

const dependencyUnmet = sql`exists (
  select 1 from dependencies join requirements as needed on needed.id = depends_on_id
  where dependencies.requirement_id = ${requirements.id} and needed.settled is null
    and not (${requirements.stacking} and needed.state in ('validating', 'verified')))`;

const scopeHeld = sql`exists (
  select 1 from ${clashingHolds(requirements.projectId, requirements.id, requirements.locks)}
  where not (${requirements.stacking} and exists (
    select 1 from dependencies join requirements as needed on needed.id = depends_on_id
    join attempts on attempts.id = needed.attempt_id
    where dependencies.requirement_id = ${requirements.id} and needed.settled is null
      and (needed.id = held.requirement_id or instr(attempts.stack, held.requirement_id)))))`;

/** The best requirements that this profile could claim now, best first. */
export async function claimable(
  db: Database,
  projectId: string,
  { kinds, contextBytes, costClass }: Profile,
  { except, limit }: { except: string[]; limit: number },
): Promise<string[]> {
  const rows = await db
    .select({ id: requirements.id })
    .from(requirements)
    .where(
      and(
        eq(requirements.projectId, projectId),
        sql`${requirements.offered} = 1`,
        except.length > 0 ? not(among(requirements.id, except)) : undefined,
        kinds.length > 0 ? among(requirements.kind, kinds) : undefined,
        contextBytes === null ? undefined : lte(requirements.mandatoryBytes, contextBytes),
        costClass === "free" ? undefined : gt(requirements.spendUsd, 0),
        not(dependencyUnmet),
        not(scopeHeld),
      ),
    )
    .orderBy(desc(requirements.priority), requirements.number)
    .limit(limit);
  return rows.map(({ id }) => id);
}

const holdersNamedAtMost = 10;

interface Holder {
  id: string;
  path: string;
  number: number;
  state: string;
}

function scopeHolders(db: Database, { id, projectId, words }: Requirement): Promise<Holder[]> {
  return db.all<Holder>(sql`
    select holder.id, max(held.path) as path, holder.number, holder.state
    from ${clashingHolds(projectId, id, JSON.stringify(locksOf(words.scopeKeys)))}
    join requirements as holder on holder.id = held.requirement_id
    group by holder.id`);
}

function scopeObstacle({ path, number, state }: Holder): Reason {
  return {
    code: "scope_held",
    detail: `${referenceOf(number)}, which is ${state}, holds a scope key that overlaps at ${path}.`,
  };
}

/** The reason of the newest release of each of these that is verified and still unmerged. */
async function stallsOf(db: Database, ids: string[]): Promise<Map<string, string | null>> {
  if (ids.length === 0) return new Map();

  const unmerged = and(eq(requirements.state, "verified"), isNull(requirements.settled));
  const rows = await db
    .select({ id: releases.requirementId, constat: releases.constat, reason: releases.reason })
    .from(releases)
    .innerJoin(requirements, eq(requirements.id, releases.requirementId))
    .where(and(among(releases.requirementId, ids), unmerged));
  return new Map(
    rows.toSorted((a, b) => a.constat - b.constat).map(({ id, reason }) => [id, reason]),
  );
}

interface Room extends Omit<Footing, "unmet"> {
  /** What other requirements and attempts put in its way. */
  obstacles: Reason[];
  lane: number | undefined;
}

export async function roomFor(db: Database, requirement: Requirement): Promise<Room> {
  const [needed, stalls, holders, [lane]] = await Promise.all([
    loadDependencies(db, requirement),
    stallsOf(db, requirement.words.dependencies),
    scopeHolders(db, requirement),
    freeLanes(db, requirement.projectId),
  ]);
  const { unmet, stack, base } = footingOf(requirement, needed, stalls);
  const held = holders
    .filter(({ id }) => !stack.includes(id))
    .slice(0, holdersNamedAtMost)
    .map(scopeObstacle);
  const full = lane ? [] : [{ code: "no_free_lane", detail: "Every lane has an attempt in it." }];
  return { obstacles: [...unmet, ...held, ...full], lane, stack, base };
}
