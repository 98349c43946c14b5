import { and, asc, eq, isNotNull, isNull, lte, or } from "drizzle-orm";
import * as z from "zod";
import { pollProject } from "../../adapters/forges/polling/poll.ts";
import { polls } from "../../adapters/forges/tables.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import { among, type Database } from "../../adapters/platform/database.ts";
import { workspaces } from "../../adapters/platform/tables.ts";
import { connections, projects } from "../../adapters/workspaces/tables.ts";
import { forgeRefusal, isForgeFailure } from "../../core/forges/failure.ts";
import { pollResult, pollTask } from "../../core/forges/polling.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { pollingLimits } from "../../core/platform/limits.ts";
import { minuteMs } from "../../core/platform/time.ts";
import type { Subject } from "../console/subject.ts";
import { operation } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";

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

export const runPoll = operation({
  name: "runPoll",
  method: "POST",
  path: "/projects/{project}/poll",
  summary: "Compare a project with its forge now, and act on what it missed or only preview that",
  access: admins,
  body: z.strictObject({ preview: z.boolean().default(false) }),
  reply: pollResult,
  async run(context) {
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;

    const result = await pollProject(context.env, context.db, project.id, context.body);
    return isForgeFailure(result) ? forgeRefusal(result) : result;
  },
});

export const pollingSubject: Subject = {
  title: "Polling",
  operations: [runPoll],
  sweep: startDuePolls,
};
