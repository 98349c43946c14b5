import * as z from "zod";
import { commandsOf } from "../../adapters/platform/objects.ts";
import { claimable, freeLanes } from "../../adapters/records/requirements/room.ts";
import type { Receipt } from "../../core/api/receipt.ts";
import { isRefusal, type Refusal, refuse } from "../../core/api/refusal.ts";
import { type Lease, lease } from "../../core/attempts/reports.ts";
import { ledgerLimits } from "../../core/limits/ledger.ts";
import type { ClaimCommands, ClaimOrder } from "../../core/requirements/commands.ts";
import { requirementAddress } from "../../core/requirements/requirement.ts";
import { label, listOf } from "../../core/requirements/words.ts";
import { actorOf, authors } from "../../core/workspaces/access.ts";
import { operation, type Scope } from "../api/operation.ts";
import { reachProject } from "../api/reach.ts";
import { profileOf } from "../runners/profiles.ts";
import { isReserved, reservedNow, whileReserving } from "./contention.ts";

/** Each race that is lost was won by another claim, so this bounds only a storm. */
const racesAtMost = 100;
const spareCandidates = 4;

const contended = refuse(
  "unavailable",
  "claim_contended",
  "Other claims kept winning. Ask again.",
  {
    retryAfterSeconds: 1,
  },
);

async function claimBest(
  { env, db, workspace }: Scope,
  projectId: string,
  order: Omit<ClaimOrder, "lane">,
  { except, receipt }: { except: string[]; receipt: Receipt | undefined },
): Promise<Lease | null | Refusal> {
  const laneName = (lane: number): string => `${projectId}/${lane}`;

  for (let race = 0; race < racesAtMost; race += 1) {
    const limit = reservedNow() + spareCandidates;
    const [lanes, ids] = await Promise.all([
      freeLanes(db, projectId),
      claimable(db, projectId, order.profile, { except, limit }),
    ]);
    // With no lane to itself, a claim queues behind the best one, and cannot overtake it.
    const ownLane = lanes.find((each) => !isReserved(laneName(each)));
    const lane = ownLane ?? lanes[0];
    const id = (ownLane && ids.find((each) => !isReserved(each))) || ids[0];
    if (!lane || !id) return null;

    const address = requirementAddress({ workspaceId: workspace.id, projectId, id });
    const outcome = await whileReserving([id, laneName(lane)], () =>
      commandsOf<ClaimCommands>(env, address)("claim", { ...order, lane }, receipt),
    );
    if (!isRefusal(outcome)) return outcome;
    if (outcome.code !== "no_free_lane") except.push(id);
  }
  return contended;
}

export const claimRequirement = operation({
  name: "claimRequirement",
  method: "POST",
  path: "/projects/{project}/claim",
  summary: "Lease the best requirement that can start now, or answer 204",
  access: [...authors, "runner"],
  body: z.strictObject({
    leaseSeconds: z.int().min(1).max(ledgerLimits.leaseSeconds).default(900),
    runner: label.optional().describe("The name under which the caller declared its profile."),
    except: listOf(z.string().max(100)).default([]).describe("Ids of requirements to pass over."),
  }),
  reply: lease.nullable(),
  async run(context) {
    const { caller, body, receipt } = context;
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;
    const declared = await profileOf(context, project.id, body.runner);
    if (isRefusal(declared)) return declared;

    const order = { ...declared, leaseSeconds: body.leaseSeconds, by: actorOf(caller) };
    return claimBest(context, project.id, order, { except: [...body.except], receipt });
  },
});
