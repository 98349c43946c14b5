import * as z from "zod";
import { readRemarks } from "../../adapters/ledger/remarks.ts";
import { claimable, freeLanes } from "../../adapters/ledger/room.ts";
import { commandsOf } from "../../adapters/platform/objects.ts";
import { type Lease, lease } from "../../core/ledger/attempts/reports.ts";
import type { ClaimCommands, ClaimOrder } from "../../core/ledger/requirements/commands.ts";
import { requirementAddress } from "../../core/ledger/requirements/requirement.ts";
import { label, listOf } from "../../core/ledger/requirements/words.ts";
import { actorOf, authors } from "../../core/platform/access.ts";
import { isRefusal, type Receipt, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { ledgerLimits } from "../../core/platform/limits.ts";
import { operation, type Scope } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";
import { profileOf } from "./runners.ts";

/** A request that is cancelled never lets go, so a reservation lapses by itself. */
const lapseMs = 10_000;

/**
 * What this isolate's claims are trying for at this moment. Runners that ask together would all
 * pick the best requirement and the first lane; with this they spread out. It decides nothing.
 */
const reservedUntil = new Map<string, number>();

function reservedNow(): number {
  const now = Date.now();
  for (const [name, until] of reservedUntil) if (until <= now) reservedUntil.delete(name);
  return reservedUntil.size;
}

function isReserved(name: string): boolean {
  return reservedUntil.has(name);
}

async function whileReserving<Reply>(names: string[], work: () => Promise<Reply>): Promise<Reply> {
  for (const name of names) reservedUntil.set(name, Date.now() + lapseMs);
  try {
    return await work();
  } finally {
    for (const name of names) reservedUntil.delete(name);
  }
}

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
    const send = commandsOf<ClaimCommands>(env, address);
    const outcome = await whileReserving([id, laneName(lane)], async () => {
      const first = await send("claim", { ...order, lane }, receipt);
      if (!isRefusal(first) || first.code !== "remarks_wanted") return first;

      const remarks = await readRemarks(env, db, projectId, Number(first.facts.pullRequest));
      return send("claim", { ...order, lane, remarks }, receipt);
    });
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
  reach: (context) => reachProject(context, context.params.project),
  async run(context, project) {
    const { caller, body, receipt } = context;
    const declared = await profileOf(context, project.id, body.runner);
    if (isRefusal(declared)) return declared;

    const order = { ...declared, leaseSeconds: body.leaseSeconds, by: actorOf(caller) };
    return claimBest(context, project.id, order, { except: [...body.except], receipt });
  },
});
