import { and, asc, eq, isNotNull, isNull, lte, or } from "drizzle-orm";
import type { Env } from "../../adapters/platform/bindings.ts";
import { connections } from "../../adapters/records/connections/tables.ts";
import { among, type Database } from "../../adapters/records/database.ts";
import { polls } from "../../adapters/records/polling/tables.ts";
import { projects } from "../../adapters/records/projects/tables.ts";
import { workspaces } from "../../adapters/records/workspaces/tables.ts";
import { pollingLimits } from "../../core/limits/polling.ts";
import { pollTask } from "../../core/polling/poll.ts";

/** A poll sets its own next time. This one stands if its message is lost. */
const resendAfterMs = 5 * 60_000;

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
