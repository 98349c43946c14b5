import { and, asc, eq, lte, notExists, sql } from "drizzle-orm";
import { hourMs, minuteMs } from "../../core/platform/time.ts";
import { polls } from "../forges/tables.ts";
import { runners } from "../ledger/attempt-tables.ts";
import { verdicts } from "../ledger/outcome-tables.ts";
import { requirements } from "../ledger/requirement-tables.ts";
import { budgets } from "../models/tables.ts";
import { noticeHooks } from "../outbox/tables.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database, Statement } from "../platform/database.ts";
import { deadLetters, items, tokens } from "../platform/tables.ts";
import { feedbackModes, standingExceptions } from "../review/feedback/tables.ts";
import { followedPractices, practiceChoices } from "../review/practices/tables.ts";
import { schedules } from "../review/scans/tables.ts";
import { constats } from "../witness/verdict-tables.ts";
import { type Project, projectGrants, projects } from "../workspaces/tables.ts";
import { eraseItems, findItems, stepsAtOnce } from "./removal.ts";
import { type ProjectRemoval, projectRemovals } from "./tables.ts";

/** What a project has beside its items. Its usage is not here: that was spent, and stays counted. */
const settings = [
  budgets,
  feedbackModes,
  followedPractices,
  noticeHooks,
  polls,
  practiceChoices,
  runners,
  schedules,
  standingExceptions,
  tokens,
];

export function countConstats(db: Database, projectId: string): Promise<number> {
  return db.$count(constats, eq(constats.projectId, projectId));
}

/**
 * Frees a project's slug and repository at once. If it has constats, its row stays to hold them,
 * until it is deleted a second time.
 */
export function beginProjectRemoval(
  db: Database,
  { id, workspaceId, slug, deletedAt }: Project,
  now: number,
): { removal: ProjectRemoval; statements: Statement[] } {
  const removal = { id, workspaceId, createdAt: now, dueAt: now };
  const remains = {
    slug: `${slug.slice(0, 48)}-deleted-${id.slice(-6).toLowerCase()}`,
    connectionId: null,
    repositoryId: null,
    installationId: null,
    deletedAt: now,
  };
  const unsealed = notExists(db.select().from(constats).where(eq(constats.projectId, id)));
  const statements = [
    ...settings.map((table) =>
      db.delete(table).where(and(eq(table.workspaceId, workspaceId), eq(table.projectId, id))),
    ),
    db
      .delete(projectGrants)
      .where(and(eq(projectGrants.projectId, id), eq(projectGrants.standing, "judge"))),
    db
      .delete(deadLetters)
      .where(
        and(
          eq(deadLetters.workspaceId, workspaceId),
          sql`${deadLetters.address} ->> 'projectId' = ${id}`,
        ),
      ),
    db.delete(projects).where(and(eq(projects.id, id), deletedAt ? undefined : unsealed)),
    db.update(projects).set(remains).where(eq(projects.id, id)),
    db
      .insert(projectRemovals)
      .values(removal)
      .onConflictDoUpdate({ target: projectRemovals.id, set: removal }),
  ];
  return { removal, statements };
}

/** Whether the project's row has gone, while its items may still wait to be erased. */
export async function isBeingRemoved(db: Database, projectId: string): Promise<boolean> {
  const gone = notExists(db.select().from(projects).where(eq(projects.id, projectId)));
  return (await db.$count(projectRemovals, and(eq(projectRemovals.id, projectId), gone))) > 0;
}

/** A webhook or a run that was in flight may bring an item back, so they are looked for this long. */
const watchedMs = hourMs;
const lookEveryMs = 5 * minuteMs;

/** Erases a deleted project's items, but for the requirements that its constats rest on. */
export async function continueProjectRemoval(
  env: Env,
  db: Database,
  { id, workspaceId, createdAt }: ProjectRemoval,
): Promise<void> {
  const sealed = db
    .select({ id: constats.id })
    .from(requirements)
    .innerJoin(verdicts, eq(verdicts.requirementId, requirements.id))
    .innerJoin(constats, eq(constats.verdictId, verdicts.id))
    .where(eq(requirements.itemId, items.id));
  for (let steps = 0; steps < stepsAtOnce; steps++) {
    const found = await findItems(db, workspaceId, and(eq(items.projectId, id), notExists(sealed)));
    await eraseItems(env, found);
    if (found.length > 0) continue;

    const [now, own] = [Date.now(), eq(projectRemovals.id, id)];
    await (now < createdAt + watchedMs
      ? db
          .update(projectRemovals)
          .set({ dueAt: now + lookEveryMs })
          .where(own)
      : db.delete(projectRemovals).where(own));
    return;
  }
}

export async function continueProjectRemovals(env: Env, db: Database, now: number): Promise<void> {
  const due = await db
    .select()
    .from(projectRemovals)
    .where(lte(projectRemovals.dueAt, now))
    .orderBy(asc(projectRemovals.dueAt))
    .get();
  if (due) await continueProjectRemoval(env, db, due);
}
