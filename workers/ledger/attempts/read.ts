import { and, eq, type SQL } from "drizzle-orm";
import * as z from "zod";
import {
  type AttemptRow,
  attempts,
  checkpoints,
  failures,
} from "../../../adapters/ledger/attempt-tables.ts";
import { readPage } from "../../../adapters/platform/database.ts";
import { attemptStatus, failureCategory } from "../../../core/ledger/attempts/attempt.ts";
import { attemptView, viewAttempt } from "../../../core/ledger/attempts/views.ts";
import { checkpointView } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../../core/platform/api/shapes.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { mayReach } from "../../workspaces/reach.ts";
import { projectFilter, reachRequirement } from "../requirements/reach.ts";

export async function reachAttempt(scope: Scope, id: string): Promise<AttemptRow | Refusal> {
  const { db, workspace, caller } = scope;
  const where = and(eq(attempts.id, id), eq(attempts.workspaceId, workspace.id));
  const attempt = await db.select().from(attempts).where(where).get();
  if (!attempt || !(await mayReach(scope, attempt.projectId))) return notFound("attempt", id);

  const foreign = caller.kind === "attempt" && caller.attemptId !== id;
  return foreign
    ? refuse("forbidden", "other_attempt", "This token is another attempt's.")
    : attempt;
}

export const getAttempt = operation({
  name: "getAttempt",
  method: "GET",
  path: "/attempts/{attempt}",
  summary: "Read an attempt",
  access: [...authors, "runner", "attempt"],
  reply: attemptView,
  async run(context) {
    const attempt = await reachAttempt(context, context.params.attempt);
    return isRefusal(attempt) ? attempt : viewAttempt(attempt);
  },
});

async function attemptsWithin(
  scope: Scope,
  { project, requirement }: { project?: string | undefined; requirement?: string | undefined },
): Promise<SQL | Refusal> {
  if (requirement !== undefined) {
    const found = await reachRequirement(scope, requirement);
    return isRefusal(found) ? found : eq(attempts.requirementId, found.row.id);
  }
  const projectId = await projectFilter(scope, project);
  if (isRefusal(projectId)) return projectId;
  return projectId
    ? eq(attempts.projectId, projectId)
    : eq(attempts.workspaceId, scope.workspace.id);
}

export const listAttempts = operation({
  name: "listAttempts",
  method: "GET",
  path: "/attempts",
  summary: "List attempts, newest first",
  access: authors,
  query: pageQuery.extend({
    project: z.string().optional(),
    requirement: z.string().optional(),
    status: attemptStatus.optional(),
  }),
  reply: pageOf(attemptView),
  async run(context) {
    const { db, query } = context;
    const within = await attemptsWithin(context, query);
    if (isRefusal(within)) return within;

    const where = and(within, query.status && eq(attempts.status, query.status));
    return mapPage(await readPage(db, attempts, { where, by: ["id"] }, query), viewAttempt);
  },
});

export const recordedCheckpoint = checkpointView.extend({
  attemptId: z.string(),
  number: z.int(),
  proof: z.string().describe("The agent's own text. It is a claim, and not evidence."),
  declaredTokens: z.int(),
  createdAt: timestamp,
});

export function viewCheckpoint(
  row: typeof checkpoints.$inferSelect,
): z.infer<typeof recordedCheckpoint> {
  const { workspaceId: _workspace, epoch: _epoch, createdAt, ...checkpoint } = row;
  return { ...checkpoint, createdAt: iso(createdAt) };
}

export const listCheckpoints = operation({
  name: "listCheckpoints",
  method: "GET",
  path: "/attempts/{attempt}/checkpoints",
  summary: "List an attempt's checkpoints, oldest first",
  access: [...authors, "attempt"],
  query: pageQuery,
  reply: pageOf(recordedCheckpoint),
  async run(context) {
    const attempt = await reachAttempt(context, context.params.attempt);
    if (isRefusal(attempt)) return attempt;

    const listing = { where: eq(checkpoints.attemptId, attempt.id), by: ["number" as const] };
    const page = await readPage(
      context.db,
      checkpoints,
      { ...listing, oldestFirst: true },
      context.query,
    );
    return mapPage(page, viewCheckpoint);
  },
});

export const listFailures = operation({
  name: "listFailures",
  method: "GET",
  path: "/failures",
  summary: "List failures, one row for each fingerprint in a project, most frequent first",
  access: authors,
  query: pageQuery.extend({ project: z.string().optional() }),
  reply: pageOf(
    z.object({
      projectId: z.string(),
      fingerprint: z.string(),
      category: failureCategory,
      summary: z.string(),
      occurrences: z.int(),
      lastRequirementId: z.string(),
      firstSeenAt: timestamp,
      lastSeenAt: timestamp,
    }),
  ),
  async run(context) {
    const { db, workspace, query } = context;
    const projectId = await projectFilter(context, query.project);
    if (isRefusal(projectId)) return projectId;

    const inProject = projectId ? eq(failures.projectId, projectId) : undefined;
    const where = and(eq(failures.workspaceId, workspace.id), inProject);
    const page = await readPage(
      db,
      failures,
      { where, by: ["occurrences", "fingerprint", "projectId"] },
      query,
    );
    return mapPage(page, ({ workspaceId: _, firstSeenAt, lastSeenAt, ...failure }) => ({
      ...failure,
      firstSeenAt: iso(firstSeenAt),
      lastSeenAt: iso(lastSeenAt),
    }));
  },
});
