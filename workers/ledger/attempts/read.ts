import * as z from "zod";
import type { AttemptRow, CheckpointRow } from "../../../adapters/ledger/attempt-tables.ts";
import {
  findAttempt,
  pageOfAttempts,
  pageOfCheckpoints,
  pageOfFailures,
} from "../../../adapters/ledger/attempts.ts";
import { attemptStatus, failureCategory } from "../../../core/ledger/attempts/attempt.ts";
import { attemptView, viewAttempt } from "../../../core/ledger/attempts/views.ts";
import { checkpointView } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../../core/platform/api/shapes.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { mayReach } from "../../workspaces/reach.ts";
import { projectPageQuery, reachOf, reachRequirement } from "../requirements/reach.ts";

export async function reachAttempt(scope: Scope, id: string): Promise<AttemptRow | Refusal> {
  const { db, workspace, caller } = scope;
  const attempt = await findAttempt(db, workspace.id, id);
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
    const of =
      query.requirement === undefined
        ? await reachOf(context, query.project)
        : await reachRequirement(context, query.requirement);
    if (isRefusal(of)) return of;
    return mapPage(await pageOfAttempts(db, "row" in of ? of.row : of, query), viewAttempt);
  },
});

export const recordedCheckpoint = checkpointView.extend({
  attemptId: z.string(),
  number: z.int(),
  proof: z.string().describe("The agent's own text. It is a claim, and not evidence."),
  declaredTokens: z.int(),
  createdAt: timestamp,
});

export function viewCheckpoint(row: CheckpointRow): z.infer<typeof recordedCheckpoint> {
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
    return mapPage(await pageOfCheckpoints(context.db, attempt.id, context.query), viewCheckpoint);
  },
});

export const listFailures = operation({
  name: "listFailures",
  method: "GET",
  path: "/failures",
  summary: "List failures, one row for each fingerprint in a project, most frequent first",
  access: authors,
  query: projectPageQuery,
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
    const { db, query } = context;
    const reach = await reachOf(context, query.project);
    if (isRefusal(reach)) return reach;

    const page = await pageOfFailures(db, reach, query);
    return mapPage(page, ({ workspaceId: _, firstSeenAt, lastSeenAt, ...failure }) => ({
      ...failure,
      firstSeenAt: iso(firstSeenAt),
      lastSeenAt: iso(lastSeenAt),
    }));
  },
});
