import * as z from "zod";
import { type ReleaseRow, releases } from "../../adapters/ledger/outcome-tables.ts";
import { findOwned } from "../../adapters/platform/database.ts";
import { commandsOf } from "../../adapters/platform/objects.ts";
import { pageOfReleases, readyReleases } from "../../adapters/witness/releases.ts";
import { releaseState, requirementAddress } from "../../core/ledger/requirements/requirement.ts";
import { actorOf, admins, authors } from "../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal } from "../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../core/platform/api/shapes.ts";
import { mask } from "../../core/platform/masking/masking.ts";
import type { WitnessCommands } from "../../core/witness/commands.ts";
import {
  releaseReport,
  releaseView,
  takenRelease,
  viewRelease,
} from "../../core/witness/release.ts";
import { operation, type Scope } from "../platform/operation.ts";
import { mayReach, reachProject } from "../workspaces/reach.ts";

const takers = [...admins, "runner"] as const;
async function reachRelease(scope: Scope, id: string): Promise<ReleaseRow | Refusal> {
  const row = await findOwned(scope.db, releases, scope.workspace.id, id);
  return row && (await mayReach(scope, row.projectId)) ? row : notFound("release", id);
}

/** The commands of a release's requirement, and what each of them takes. */
function commandsOn({ env, caller }: Scope, row: ReleaseRow) {
  const address = requirementAddress({ ...row, id: row.requirementId });
  return {
    send: commandsOf<WitnessCommands>(env, address),
    on: { releaseId: row.id, by: actorOf(caller) },
  };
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
  reach: (context) => reachProject(context, context.params.project),
  async run({ db, query }, project) {
    return mapPage(await pageOfReleases(db, project.id, query), viewRelease);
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
  reach: (context) => reachProject(context, context.params.project),
  async run(context, project) {
    const { db, receipt } = context;
    for (const row of await readyReleases(db, project.id)) {
      const { send, on } = commandsOn(context, row);
      const taken = await send("takeRelease", on, receipt);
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
  reach: (context) => reachRelease(context, context.params.release),
  async run(context, row) {
    const { send, on } = commandsOn(context, row);
    return send("reportRelease", { ...context.body, ...on }, context.receipt);
  },
});

function wayOut(move: "requeue" | "abandon", summary: string) {
  return operation({
    name: `${move}Release`,
    method: "POST",
    path: `/releases/{release}/${move}`,
    summary,
    access: authors,
    reply: releaseView,
    reach: (context) => reachRelease(context, context.params.release),
    async run(context, row) {
      const { send, on } = commandsOn(context, row);
      return send(`${move}Release`, on, context.receipt);
    },
  });
}

export const requeueRelease = wayOut(
  "requeue",
  "Put a release that waited for a person back in the queue",
);

export const abandonRelease = wayOut(
  "abandon",
  "Give up a refused release: its requirement is blocked, to be retried or withdrawn",
);

export const waiveRelease = operation({
  name: "waiveRelease",
  method: "POST",
  path: "/releases/{release}/waive",
  summary: "Stop waiting for a merge: the scope keys are freed, and dependents may start",
  access: authors,
  body: z.strictObject({ reason: z.string().trim().min(1).max(1000).overwrite(mask) }),
  reply: releaseView,
  reach: (context) => reachRelease(context, context.params.release),
  async run(context, row) {
    const { send, on } = commandsOn(context, row);
    return send("waiveRelease", { ...context.body, ...on }, context.receipt);
  },
});
