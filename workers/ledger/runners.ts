import * as z from "zod";
import type { RunnerRow } from "../../adapters/ledger/attempt-tables.ts";
import { standingRefusals } from "../../adapters/ledger/requirements.ts";
import {
  findRunner,
  forgetExpiredRunners,
  latestRunners,
  markSilentRunners,
  pageOfRunners,
  storeRunner,
} from "../../adapters/ledger/runners.ts";
import { itemObject, notify } from "../../adapters/platform/objects.ts";
import { mandatoryBytesOf } from "../../core/ledger/packets/packet.ts";
import type { ClaimOrder } from "../../core/ledger/requirements/commands.ts";
import { demandOf } from "../../core/ledger/requirements/readiness.ts";
import type { Requirement } from "../../core/ledger/requirements/requirement.ts";
import { label } from "../../core/ledger/requirements/words.ts";
import {
  costClass,
  declaration,
  reason,
  reasonsAgainst,
  undeclaredProfile,
  wakeAddress,
} from "../../core/ledger/runners.ts";
import { authors } from "../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, timestamp, viewerOf } from "../../core/platform/api/shapes.ts";
import { derivedId } from "../../core/platform/digest.ts";
import { itemIdOf } from "../../core/platform/item.ts";
import { daySeconds } from "../../core/platform/time.ts";
import type { Subject } from "../console/subject.ts";
import { operation, type Scope } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";
import { projectPageQuery, reachOf, reachRequirement } from "./reach.ts";

const runnerView = z.object({
  id: z.string(),
  projectId: z.string(),
  name: z.string(),
  kinds: z.array(z.string()),
  contextBytes: z.int().nullable(),
  costClass,
  presence: z.enum(["standing", "passing", "silent"]),
  declaredAt: timestamp,
  expiresAt: timestamp,
});

const viewRunner = viewerOf(runnerView);

function runnerId({ caller }: Scope, projectId: string, name: string | undefined): string {
  return derivedId("rnr", projectId, caller.id, name ?? null);
}

/** The profile that the caller declared under this name, or under none. */
export async function profileOf(
  scope: Scope,
  projectId: string,
  name: string | undefined,
): Promise<Pick<ClaimOrder, "profile" | "profileName"> | Refusal> {
  const row = await findRunner(scope.db, runnerId(scope, projectId, name));
  if (!row)
    return name ? notFound("profile", name) : { profile: undeclaredProfile, profileName: null };
  if (row.expiresAt <= scope.now) {
    const detail = `The profile "${row.name}" expired at ${iso(row.expiresAt)}. Declare it again.`;
    return refuse("conflict", "profile_expired", detail);
  }
  const { kinds, contextBytes, costClass, expiresAt } = row;
  return { profile: { kinds, contextBytes, costClass, expiresAt }, profileName: row.name };
}

const declareRunner = operation({
  name: "declareRunner",
  method: "POST",
  path: "/projects/{project}/runners",
  summary: "Declare the caller's profile, in place of its last one of that name",
  access: [...authors, "runner"],
  body: declaration.extend({
    name: label.optional().describe("Tells apart runners that share a token. Claims repeat it."),
    expiresInSeconds: z
      .int()
      .min(1)
      .max(365 * daySeconds)
      .default(daySeconds),
    standing: z
      .boolean()
      .default(false)
      .describe("It will declare again each minute; silence is noticed."),
  }),
  reply: runnerView,
  async run(context) {
    const { db, workspace, caller, now, commit } = context;
    const { name, expiresInSeconds, standing, ...declared } = context.body;
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;

    const row: RunnerRow = {
      id: runnerId(context, project.id, name),
      workspaceId: workspace.id,
      projectId: project.id,
      name: name ?? caller.name,
      ...declared,
      presence: standing ? "standing" : "passing",
      declaredAt: now,
      expiresAt: now + expiresInSeconds * 1000,
    };
    return commit(storeRunner(db, row), viewRunner(row));
  },
});

export const listRunners = operation({
  name: "listRunners",
  method: "GET",
  path: "/runners",
  summary: "List runners' profiles, the most recently heard first",
  access: authors,
  query: projectPageQuery,
  reply: pageOf(runnerView),
  reach: (context) => reachOf(context, context.query.project),
  async run({ db, query }, reach) {
    return mapPage(await pageOfRunners(db, reach, query), viewRunner);
  },
});

const route = z.object({
  runner: z.string().nullable().describe("Null stands for any runner that declares no profile."),
  eligible: z.boolean(),
  reasons: z.array(reason),
});

export async function routesOf(
  { db, now }: Scope,
  requirement: Requirement,
): Promise<z.infer<typeof route>[]> {
  const [declared, refusals] = await Promise.all([
    latestRunners(db, requirement.projectId),
    standingRefusals(db, requirement),
  ]);
  const mandatoryBytes = mandatoryBytesOf(requirement, refusals);
  const demand = { ...demandOf(requirement), mandatoryBytes };
  return [...declared, { ...undeclaredProfile, name: null }].map((profile) => {
    const reasons = reasonsAgainst(profile, demand, now);
    return { runner: profile.name, eligible: reasons.length === 0, reasons };
  });
}

const routeRequirement = operation({
  name: "routeRequirement",
  method: "GET",
  path: "/requirements/{requirement}/routing",
  summary: "Say which runners could take a requirement, and why not the others",
  access: authors,
  reply: z.object({ routes: z.array(route), executionAuthorized: z.literal(false) }),
  reach: (context) => reachRequirement(context, context.params.requirement),
  async run(context, found) {
    return {
      routes: await routesOf(context, found.requirement),
      executionAuthorized: false as const,
    };
  },
});

const listenForWork = operation({
  name: "listenForWork",
  method: "GET",
  path: "/projects/{project}/wake",
  summary: "Open a WebSocket that says `wake` whenever a claim may succeed",
  rules: ["The request is an upgrade to a WebSocket."],
  access: [...authors, "runner"],
  reply: z.any(),
  status: 101,
  reach: (context) => reachProject(context, context.params.project),
  async run({ env, workspace, request }, project) {
    if (request?.headers.get("upgrade")?.toLowerCase() !== "websocket") {
      return refuse("invalid", "websocket_required", "Open this route as a WebSocket.");
    }
    const address = wakeAddress({ workspaceId: workspace.id, projectId: project.id });
    return itemObject(env, itemIdOf(address)).fetch(request);
  },
});

export const runnersSubject: Subject = {
  title: "Runners",
  operations: [declareRunner, listRunners, routeRequirement, listenForWork],
  async sweep(env, db, now) {
    await markSilentRunners(db, now, ({ id, workspaceId, projectId, name, declaredAt }) =>
      notify(env, workspaceId, {
        kind: "runner_silent",
        key: `${id}/${declaredAt}`,
        projectId,
        subjectId: id,
        title: `The runner "${name}" has gone silent`,
        detail: `It was last heard from at ${iso(declaredAt)}.`,
      }),
    );
    await forgetExpiredRunners(db, now);
  },
};
