import * as z from "zod";
import { standingRefusals } from "../../../adapters/ledger/requirements.ts";
import {
  forgetExpiredRunners,
  latestRunners,
  markSilentRunners,
} from "../../../adapters/ledger/runners.ts";
import { itemObject, notify } from "../../../adapters/platform/objects.ts";
import { mandatoryBytesOf } from "../../../core/ledger/packets/packet.ts";
import { demandOf } from "../../../core/ledger/requirements/readiness.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import {
  reason,
  reasonsAgainst,
  undeclaredProfile,
  wakeAddress,
} from "../../../core/ledger/runners.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import { itemIdOf } from "../../../core/platform/item.ts";
import type { Subject } from "../../console/subject.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { reachRequirement } from "../requirements/reach.ts";
import { declareRunner, listRunners } from "./profiles.ts";

const route = z.object({
  runner: z.string().nullable().describe("Null stands for any runner that declares no profile."),
  eligible: z.boolean(),
  reasons: z.array(reason),
});

export async function routesOf(
  { db, now }: Scope,
  requirement: Requirement,
): Promise<z.infer<typeof route>[]> {
  const declared = await latestRunners(db, requirement.projectId);

  const mandatoryBytes = mandatoryBytesOf(requirement, await standingRefusals(db, requirement));
  const demand = { ...demandOf(requirement), mandatoryBytes };
  return [...declared, { ...undeclaredProfile, name: null }].map((profile) => {
    const reasons = reasonsAgainst(profile, demand, now);
    return { runner: profile.name, eligible: reasons.length === 0, reasons };
  });
}

export const routeRequirement = operation({
  name: "routeRequirement",
  method: "GET",
  path: "/requirements/{requirement}/routing",
  summary: "Say which runners could take a requirement, and why not the others",
  access: authors,
  reply: z.object({ routes: z.array(route), executionAuthorized: z.literal(false) }),
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    if (isRefusal(found)) return found;
    return {
      routes: await routesOf(context, found.requirement),
      executionAuthorized: false as const,
    };
  },
});

export const listenForWork = operation({
  name: "listenForWork",
  method: "GET",
  path: "/projects/{project}/wake",
  summary: "Open a WebSocket that says `wake` whenever a claim may succeed",
  access: [...authors, "runner"],
  reply: z.any(),
  download: "text/plain",
  async run(context) {
    const { env, workspace, request } = context;
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;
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
