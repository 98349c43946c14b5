import { and, desc, eq, inArray, ne, or, type SQL, sql } from "drizzle-orm";
import { alias, type SQLiteColumn } from "drizzle-orm/sqlite-core";
import { inDependencyOrder } from "../../core/ledger/requirements/graph.ts";
import type { Requirement } from "../../core/ledger/requirements/requirement.ts";
import { isVerifiedUndone } from "../../core/ledger/requirements/requirement.ts";
import { numberIn, referenceOf } from "../../core/ledger/requirements/words.ts";
import { among, type Database } from "../platform/database.ts";
import { items } from "../platform/tables.ts";
import { projects } from "../workspaces/tables.ts";
import { disclosures, verdicts } from "./outcome-tables.ts";
import {
  dependencies,
  type RequirementRow,
  requirementNumbers,
  requirements,
} from "./requirement-tables.ts";

/** A requirement's item state. `witness` belongs to the part that keeps its evidence and door. */
export interface RequirementItem<Witness = unknown> {
  requirement: Requirement;
  witness: Witness;
}

export interface StoredRequirement<Witness = unknown> extends RequirementItem<Witness> {
  row: RequirementRow;
}

/** What a list covers: one project, or with none the whole workspace. */
export interface Reach {
  workspaceId: string;
  projectId: string | undefined;
}

export function within(
  table: Record<keyof Reach, SQLiteColumn>,
  { workspaceId, projectId }: Reach,
): SQL {
  return projectId ? eq(table.projectId, projectId) : eq(table.workspaceId, workspaceId);
}

export async function loadRequirements<Witness = unknown>(
  db: Database,
  where: SQL | undefined,
): Promise<StoredRequirement<Witness>[]> {
  const found = await db
    .select({ row: requirements, item: items.state })
    .from(requirements)
    .innerJoin(items, eq(items.id, requirements.itemId))
    .where(where);
  return found.map(({ row, item }) => ({ row, ...(item as RequirementItem<Witness>) }));
}

/** Reads the last committed state, and does not wake the item. */
export async function loadRequirement<Witness = unknown>(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<StoredRequirement<Witness> | undefined> {
  const where = and(eq(requirements.id, id), eq(requirements.workspaceId, workspaceId));
  return (await loadRequirements<Witness>(db, where))[0];
}

/** Those that go by a `REQ-12` or a key: at most one in each project. */
export function loadRequirementsNamed<Witness>(
  db: Database,
  { workspaceId, projectId }: Reach,
  name: string,
): Promise<StoredRequirement<Witness>[]> {
  const all = db
    .select({ id: projects.id })
    .from(projects)
    .where(eq(projects.workspaceId, workspaceId));
  const placed = projectId
    ? eq(requirements.projectId, projectId)
    : inArray(requirements.projectId, all);
  const number = numberIn(name);
  const named = number === null ? eq(requirements.key, name) : eq(requirements.number, number);
  return loadRequirements(db, and(placed, named));
}

export async function existingRequirements(db: Database, ids: string[]): Promise<Set<string>> {
  const rows = await db
    .select({ id: requirements.id })
    .from(requirements)
    .where(among(requirements.id, ids));
  return new Set(rows.map(({ id }) => id));
}

/** One of a project's requirements, by `REQ-12`, id or key. */
export function findRequirement(
  db: Database,
  projectId: string,
  name: string,
): Promise<RequirementRow | undefined> {
  const number = numberIn(name);
  const inProject = (condition: SQL): SQL | undefined =>
    and(eq(requirements.projectId, projectId), condition);
  const named =
    number === null
      ? or(inProject(eq(requirements.id, name)), inProject(eq(requirements.key, name)))
      : inProject(eq(requirements.number, number));
  return db.select().from(requirements).where(named).get();
}

export async function loadDependencies(
  db: Database,
  { words }: Requirement,
): Promise<Requirement[]> {
  if (words.dependencies.length === 0) return [];
  const found = await loadRequirements(db, among(requirements.id, words.dependencies));
  // Its item corrects the record when it next wakes. No dependent may start before then either.
  return found.map(({ requirement }) =>
    isVerifiedUndone(requirement)
      ? { ...requirement, state: "not_done", settled: null }
      : requirement,
  );
}

/** The dependencies of each requirement that have yet to be verified. */
export async function unverifiedDependencies(
  db: Database,
  ids: string[],
): Promise<Map<string, string[]>> {
  const beneath = alias(requirements, "beneath");
  const rows = await db
    .select({ id: dependencies.requirementId, on: dependencies.dependsOnId })
    .from(dependencies)
    .innerJoin(
      beneath,
      and(eq(beneath.id, dependencies.dependsOnId), ne(beneath.state, "verified")),
    )
    .where(among(dependencies.requirementId, ids));
  const grouped = Map.groupBy(rows, ({ id }) => id);
  return new Map([...grouped].map(([id, found]) => [id, found.map(({ on }) => on)]));
}

/** One atomic step of the project's counter. A number whose requirement never commits is skipped. */
export async function takeNumber(
  db: Database,
  workspaceId: string,
  projectId: string,
): Promise<number> {
  const set = { last: sql`${requirementNumbers.last} + 1` };
  const taken = await db
    .insert(requirementNumbers)
    .values({ workspaceId, projectId, last: 1 })
    .onConflictDoUpdate({ target: requirementNumbers.projectId, set })
    .returning()
    .get();
  return taken.last;
}

/**
 * A cycle that the requirement's dependencies lead into. Dependencies change only in a draft, so
 * whichever change closes a cycle is followed by an approval that sees all of it.
 */
export async function dependencyCycle(
  db: Database,
  { id, words }: Requirement,
): Promise<string[] | null> {
  if (words.dependencies.length === 0) return null;

  const edges = await db.all<{ from: number; to: number }>(sql`
    with recursive reached(id) as (
      values (${id}) union
      select depends_on_id from reached
      join dependencies on dependencies.requirement_id = reached.id
      join requirements on requirements.id = depends_on_id and requirements.state <> 'verified'
    )
    select dependent.number as "from", needed.number as "to" from reached
    join dependencies on dependencies.requirement_id = reached.id
    join requirements as dependent on dependent.id = reached.id
    join requirements as needed on needed.id = depends_on_id`);
  const needs = [...Map.groupBy(edges, ({ from }) => from)];
  const sorted = inDependencyOrder(
    new Map(needs.map(([from, all]) => [from, all.map(({ to }) => to)])),
  );
  return "cycle" in sorted ? sorted.cycle.map(referenceOf) : null;
}

const reasonDisclosed = and(
  eq(disclosures.workspaceId, verdicts.workspaceId),
  eq(disclosures.digest, verdicts.reasonDigest),
);

/** A judge's words, unless they have been erased. */
export async function reasonOfVerdict(
  db: Database,
  verdictId: string | null,
): Promise<string | null> {
  if (verdictId === null) return null;

  const found = await db
    .select({ text: disclosures.text })
    .from(verdicts)
    .innerJoin(disclosures, reasonDisclosed)
    .where(eq(verdicts.id, verdictId))
    .get();
  return found?.text ?? null;
}

const refusalsAtMost = 5;

/**
 * Why judges refused a requirement since it was last accepted, newest first, unless the words have
 * been erased. Verdicts outlast every edit and retry, so no move can lose a reason.
 */
export async function standingRefusals(
  db: Database,
  { id, attempts }: Requirement,
): Promise<string[]> {
  if (attempts === 0) return [];

  const rows = await db
    .select({ decision: verdicts.decision, text: disclosures.text })
    .from(verdicts)
    .leftJoin(disclosures, reasonDisclosed)
    .where(eq(verdicts.requirementId, id))
    .orderBy(desc(verdicts.id))
    .limit(refusalsAtMost);
  const accepted = rows.findIndex(({ decision }) => decision === "accept");
  return rows.slice(0, accepted < 0 ? undefined : accepted).flatMap(({ text }) => text ?? []);
}
