import { and, asc, eq, isNull, notExists } from "drizzle-orm";
import * as z from "zod";
import { releases } from "../../../adapters/ledger/outcome-tables.ts";
import { dependencies, requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { readPage } from "../../../adapters/platform/database.ts";
import { type CommandSender, commandsOf } from "../../../adapters/platform/objects.ts";
import { releaseState, requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { actorOf, admins, authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import type { WitnessCommands } from "../../../core/witness/commands.ts";
import {
  releaseReport,
  releaseView,
  takenRelease,
  viewRelease,
} from "../../../core/witness/release.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { mayReach, reachProject } from "../../workspaces/reach.ts";

type ReleaseRow = typeof releases.$inferSelect;

const takers = [...admins, "runner"] as const;
const candidatesTried = 10;

function senderFor({ env }: Scope, row: ReleaseRow): CommandSender<WitnessCommands> {
  return commandsOf(env, requirementAddress({ ...row, id: row.requirementId }));
}

async function reachRelease(scope: Scope, id: string): Promise<ReleaseRow | Refusal> {
  const where = and(eq(releases.id, id), eq(releases.workspaceId, scope.workspace.id));
  const row = await scope.db.select().from(releases).where(where).get();
  return row && (await mayReach(scope, row.projectId)) ? row : notFound("release", id);
}

export const listReleases = operation({
  name: "listReleases",
  method: "GET",
  path: "/projects/{project}/releases",
  summary: "List a project's releases, newest first",
  access: [...authors, "runner"],
  query: pageQuery.extend({
    state: releaseState.optional(),
    requirement: z.string().optional().describe("A requirement's id."),
    constat: z.coerce.number().int().optional(),
  }),
  reply: pageOf(releaseView),
  async run(context) {
    const { db, query } = context;
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;

    const where = and(
      eq(releases.projectId, project.id),
      query.state && eq(releases.state, query.state),
      query.requirement ? eq(releases.requirementId, query.requirement) : undefined,
      query.constat === undefined ? undefined : eq(releases.constat, query.constat),
    );
    return mapPage(await readPage(db, releases, { where, by: ["constat"] }, query), viewRelease);
  },
});

export const getRelease = operation({
  name: "getRelease",
  method: "GET",
  path: "/releases/{release}",
  summary: "Read a release",
  access: [...authors, "runner"],
  reply: releaseView,
  async run(context) {
    const row = await reachRelease(context, context.params.release);
    return isRefusal(row) ? row : viewRelease(row);
  },
});

export const takeRelease = operation({
  name: "takeRelease",
  method: "POST",
  path: "/projects/{project}/releases/take",
  summary: "Take the oldest queued release whose dependencies are merged, or get 204",
  access: takers,
  reply: takenRelease.nullable(),
  async run(context) {
    const { db, caller, receipt } = context;
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;

    const unmerged = db
      .select({ id: requirements.id })
      .from(dependencies)
      .innerJoin(requirements, eq(requirements.id, dependencies.dependsOnId))
      .where(
        and(eq(dependencies.requirementId, releases.requirementId), isNull(requirements.settled)),
      );
    const ready = await db
      .select()
      .from(releases)
      .where(
        and(eq(releases.projectId, project.id), eq(releases.state, "queued"), notExists(unmerged)),
      )
      .orderBy(asc(releases.constat))
      .limit(candidatesTried);

    for (const row of ready) {
      const taken = await senderFor(context, row)(
        "takeRelease",
        { releaseId: row.id, by: actorOf(caller) },
        receipt,
      );
      if (!isRefusal(taken)) return taken;
    }
    return null;
  },
});

export const reportRelease = operation({
  name: "reportRelease",
  method: "POST",
  path: "/releases/{release}/report",
  summary: "Say what became of a taken release; only the forge's word makes it merged",
  access: takers,
  body: releaseReport,
  reply: releaseView,
  async run(context) {
    const { body, caller, receipt } = context;
    const row = await reachRelease(context, context.params.release);
    if (isRefusal(row)) return row;
    return senderFor(context, row)(
      "reportRelease",
      { ...body, releaseId: row.id, by: actorOf(caller) },
      receipt,
    );
  },
});

export const requeueRelease = operation({
  name: "requeueRelease",
  method: "POST",
  path: "/releases/{release}/requeue",
  summary: "Put a release that waited for a person back in the queue",
  access: authors,
  reply: releaseView,
  async run(context) {
    const row = await reachRelease(context, context.params.release);
    if (isRefusal(row)) return row;
    return senderFor(context, row)(
      "requeueRelease",
      { releaseId: row.id, by: actorOf(context.caller) },
      context.receipt,
    );
  },
});

export const abandonRelease = operation({
  name: "abandonRelease",
  method: "POST",
  path: "/releases/{release}/abandon",
  summary: "Give up a refused release: its requirement is blocked, to be retried or withdrawn",
  access: authors,
  reply: releaseView,
  async run(context) {
    const row = await reachRelease(context, context.params.release);
    if (isRefusal(row)) return row;
    return senderFor(context, row)(
      "abandonRelease",
      { releaseId: row.id, by: actorOf(context.caller) },
      context.receipt,
    );
  },
});

export const waiveRelease = operation({
  name: "waiveRelease",
  method: "POST",
  path: "/releases/{release}/waive",
  summary: "Stop waiting for a merge: the scope keys are freed, and dependents may start",
  access: authors,
  body: z.strictObject({ reason: z.string().trim().min(1).max(1000).overwrite(mask) }),
  reply: releaseView,
  async run(context) {
    const { body, caller, receipt } = context;
    const row = await reachRelease(context, context.params.release);
    if (isRefusal(row)) return row;
    return senderFor(context, row)(
      "waiveRelease",
      { ...body, releaseId: row.id, by: actorOf(caller) },
      receipt,
    );
  },
});
