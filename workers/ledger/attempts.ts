import * as z from "zod";
import type { AttemptRow, CheckpointRow } from "../../adapters/ledger/attempt-tables.ts";
import { attempts } from "../../adapters/ledger/attempt-tables.ts";
import {
  loadAttempts,
  pageOfAttempts,
  pageOfCheckpoints,
  pageOfFailures,
  runningAttempts,
} from "../../adapters/ledger/attempts.ts";
import { findOwned } from "../../adapters/platform/database.ts";
import { commandsOf, itemObject } from "../../adapters/platform/objects.ts";
import { attemptStatus, failureCategory } from "../../core/ledger/attempts/attempt.ts";
import {
  attemptProgress,
  checkpointReport,
  failureReport,
  finishReport,
  handBackReport,
  heartbeatReport,
  offerReport,
} from "../../core/ledger/attempts/reports.ts";
import { attemptView, viewAttempt } from "../../core/ledger/attempts/views.ts";
import type { ReportCommands } from "../../core/ledger/requirements/commands.ts";
import { requirementAddress } from "../../core/ledger/requirements/requirement.ts";
import { checkpointView } from "../../core/ledger/requirements/views.ts";
import { actorOf, authors } from "../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../core/platform/api/shapes.ts";
import { type CommandInput, itemIdOf } from "../../core/platform/item.ts";
import type { Subject } from "../console/subject.ts";
import { operation, type Scope } from "../platform/operation.ts";
import { mayReach, reachProject } from "../workspaces/reach.ts";
import { claimRequirement } from "./claim.ts";
import { projectPageQuery, reachOf, reachRequirement } from "./reach.ts";

async function reachAttempt(scope: Scope, id: string): Promise<AttemptRow | Refusal> {
  const { db, workspace, caller } = scope;
  const attempt = await findOwned(db, attempts, workspace.id, id);
  if (!attempt || !(await mayReach(scope, attempt.projectId))) return notFound("attempt", id);

  const foreign = caller.kind === "attempt" && caller.attemptId !== id;
  return foreign
    ? refuse("forbidden", "other_attempt", "This token is another attempt's.")
    : attempt;
}

const getAttempt = operation({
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
  reach: (context) => reachAttempt(context, context.params.attempt),
  async run(context, attempt) {
    return mapPage(await pageOfCheckpoints(context.db, attempt.id, context.query), viewCheckpoint);
  },
});

const listFailures = operation({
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
  reach: (context) => reachOf(context, context.query.project),
  async run({ db, query }, reach) {
    const page = await pageOfFailures(db, reach, query);
    return mapPage(page, ({ workspaceId: _, firstSeenAt, lastSeenAt, ...failure }) => ({
      ...failure,
      firstSeenAt: iso(firstSeenAt),
      lastSeenAt: iso(lastSeenAt),
    }));
  },
});

const expiries = ["lease_expired", "time_cap"];

const reconcileProject = operation({
  name: "reconcileProject",
  method: "POST",
  path: "/projects/{project}/reconcile",
  summary: "Expire any lease whose alarm is late, and report what that changed",
  access: authors,
  reply: z.object({ checked: z.int(), expired: z.array(attemptView) }),
  reach: (context) => reachProject(context, context.params.project),
  async run({ env, db }, project) {
    const running = await runningAttempts(db, project.id);
    await Promise.all(
      running.map((attempt) => {
        const address = requirementAddress({ ...attempt, id: attempt.requirementId });
        return itemObject(env, itemIdOf(address)).wake(address);
      }),
    );

    const ids = running.map(({ id }) => id);
    const after = await loadAttempts(db, ids);
    const expired = after.filter(({ ending }) => expiries.includes(ending?.reason ?? ""));
    return { checked: running.length, expired: expired.map(viewAttempt) };
  },
});

/** A route that passes an attempt's own report to its requirement, under the attempt's epoch. */
function report<Name extends keyof ReportCommands, Body extends z.infer<typeof heartbeatReport>>(
  command: Name,
  route: string,
  body: z.ZodType<Body>,
  summary: string,
) {
  return operation({
    name: `${command}Attempt`,
    method: "POST",
    path: `/attempts/{attempt}/${route}` as "/attempts/{attempt}",
    summary,
    access: ["attempt"],
    body,
    reply: attemptProgress,
    reach: (context) => reachAttempt(context, context.params.attempt),
    async run(context, attempt) {
      const { epoch = attempt.epoch, ...reported } = context.body;
      const input = { attemptId: attempt.id, epoch, by: actorOf(context.caller), report: reported };
      const address = requirementAddress({ ...attempt, id: attempt.requirementId });
      const send = commandsOf<ReportCommands>(context.env, address);
      return send(command, input as CommandInput<ReportCommands[Name]>, context.receipt);
    },
  });
}

const reportOperations = [
  report("heartbeat", "heartbeat", heartbeatReport, "Renew the lease"),
  report("checkpoint", "checkpoints", checkpointReport, "Record a step, and renew the lease"),
  report("offerCheck", "offers", offerReport, "Offer a test for a criterion that names no check"),
  report("finish", "finish", finishReport, "End the attempt with the agent's own claims"),
  report("handBack", "hand-back", handBackReport, "Give the work back for another runner to take"),
  report("fail", "fail", failureReport, "End the attempt as failed, which blocks the requirement"),
];

export const attemptsSubject: Subject = {
  title: "Attempts",
  operations: [
    claimRequirement,
    ...reportOperations,
    listAttempts,
    getAttempt,
    listCheckpoints,
    listFailures,
    reconcileProject,
  ],
};
