import { and, asc, eq, isNotNull, isNull, lte, or } from "drizzle-orm";
import { pollTask } from "../../../core/forges/polling.ts";
import { pollingLimits } from "../../../core/platform/limits.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import type { Env } from "../../platform/bindings.ts";
import { among, type Database, type Statement } from "../../platform/database.ts";
import { workspaces } from "../../platform/tables.ts";
import { connections, type Project, projects } from "../../workspaces/tables.ts";
import { type PollRow, polls } from "../tables.ts";

export function findPoll(db: Database, projectId: string): Promise<PollRow | undefined> {
  return db.select().from(polls).where(eq(polls.projectId, projectId)).get();
}

/** Has the sweep poll a connected project from now on, or leave it alone. */
export function schedulePolls(db: Database, project: Project, now: number): Statement {
  const { id: projectId, workspaceId } = project;
  const dueAt = project.connectionId !== null && project.polling ? now : null;
  const row = db.insert(polls).values({ projectId, workspaceId, dueAt });
  return row.onConflictDoUpdate({ target: polls.projectId, set: { dueAt } });
}

/** A poll sets its own next time. This one stands if its message is lost. */
const resendAfterMs = 5 * minuteMs;

/** With no credential a forge allows too few requests to spend any on polling. */
export async function startDuePolls(env: Env, db: Database, now: number): Promise<void> {
  const credentialed = or(isNotNull(connections.encryptedToken), isNotNull(connections.appId));
  const due = await db
    .select({ projectId: polls.projectId, workspaceId: polls.workspaceId })
    .from(polls)
    .innerJoin(projects, eq(projects.id, polls.projectId))
    .innerJoin(connections, eq(connections.id, projects.connectionId))
    .innerJoin(workspaces, eq(workspaces.id, polls.workspaceId))
    .where(and(lte(polls.dueAt, now), credentialed, isNull(workspaces.deletedAt)))
    .orderBy(asc(polls.dueAt))
    .limit(pollingLimits.projectsPerSweep);
  if (due.length === 0) return;

  const ids = due.map(({ projectId }) => projectId);
  const started = and(among(polls.projectId, ids), isNotNull(polls.dueAt));
  await db
    .update(polls)
    .set({ dueAt: now + resendAfterMs })
    .where(started);
  await env[pollTask.queue].sendBatch(
    due.map(({ projectId, workspaceId }) => {
      const order = { sandbox: `poll/${projectId}`, key: projectId, payload: { projectId } };
      return { body: { ...order, type: pollTask.name, workspaceId } };
    }),
  );
}
