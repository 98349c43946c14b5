import * as z from "zod";
import { countsByState, pageOfRequirements } from "../../../adapters/ledger/board.ts";
import { reasonOfVerdict } from "../../../adapters/ledger/requirements.ts";
import { roomFor } from "../../../adapters/ledger/room.ts";
import { notMeasured } from "../../../core/ledger/attempts/views.ts";
import { ownObstacles } from "../../../core/ledger/requirements/readiness.ts";
import {
  type Requirement,
  requirementState,
  station,
  stationOf,
} from "../../../core/ledger/requirements/requirement.ts";
import {
  requirementSummary,
  requirementView,
  summariseRequirement,
  viewRequirement,
} from "../../../core/ledger/requirements/views.ts";
import { type Reason, reason } from "../../../core/ledger/runners.ts";
import { authors } from "../../../core/platform/access.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachOf, reachRequirement } from "../reach.ts";
import { routesOf } from "../runners.ts";

async function whyWaiting(scope: Scope, requirement: Requirement): Promise<Reason[]> {
  const own = ownObstacles(requirement);

  if (requirement.state !== "approved") return own;

  const [room, routes] = await Promise.all([
    roomFor(scope.db, requirement),
    routesOf(scope, requirement),
  ]);
  const live = routes.filter(({ reasons }) => reasons[0]?.code !== "profile_expired");
  const declared = live.filter(({ runner }) => runner !== null);
  const deciding = declared.length > 0 ? declared : live;
  const against = deciding.map(
    ({ runner, reasons }) => `${runner ?? "undeclared"}: ${reasons[0]?.detail}`,
  );
  const unrouted = deciding.some(({ eligible }) => eligible)
    ? []
    : [{ code: "no_eligible_runner", detail: `No runner can take it. ${against.join(" ")}` }];
  return [...own, ...room.obstacles, ...unrouted];
}

export const waitingRequirement = requirementView.extend({
  waiting: z
    .array(reason)
    .describe(
      "Empty when the next claim could take it. `door_waits` is why it is not yet awaiting verdict.",
    ),
});

/** What the ledger knows. The API serves it as the witness extends it, with the door. */
export const getRequirement = operation({
  name: "getRequirement",
  method: "GET",
  path: "/requirements/{requirement}",
  summary: "Read a requirement, with why it is not being handed out",
  access: [...authors, "runner", "attempt"],
  reply: waitingRequirement,
  reach: (context) => reachRequirement(context, context.params.requirement),
  async run(context, found) {
    const { requirement } = found;
    const [waiting, refusal] = await Promise.all([
      // Why it waits would tell of other requirements, and of runners.
      context.caller.kind === "attempt" ? [] : whyWaiting(context, requirement),
      reasonOfVerdict(context.db, requirement.refusedIn),
    ]);
    return { ...viewRequirement(requirement), waiting, refusal };
  },
});

export const listRequirements = operation({
  name: "listRequirements",
  method: "GET",
  path: "/requirements",
  summary: "List requirements, newest first",
  access: [...authors, "runner"],
  query: pageQuery.extend({
    project: z.string().optional(),
    state: requirementState.optional(),
    station: station.optional(),
  }),
  reply: pageOf(requirementSummary),
  reach: (context) => reachOf(context, context.query.project),
  async run({ db, query }, reach) {
    const states = requirementState.options.filter(
      (state) =>
        (query.state ?? state) === state &&
        (query.station ?? stationOf[state]) === stationOf[state],
    );
    const page = await pageOfRequirements(
      db,
      reach,
      query.state || query.station ? states : null,
      query,
    );
    return mapPage(page, summariseRequirement);
  },
});

const statusView = z.object({
  stations: z.record(station, z.int()),
  states: z.record(requirementState, z.int()),
  metrics: z.object({
    accepted: z.int(),
    declaredTokens: z.int(),
    measuredSpendUsd: notMeasured,
    measuredTokenSavings: notMeasured,
  }),
});

export const getStatus = operation({
  name: "getStatus",
  method: "GET",
  path: "/status",
  summary: "Count requirements by station, and the work that was accepted",
  access: [...authors, "runner"],
  query: z.object({ project: z.string().optional() }),
  reply: statusView,
  reach: (context) => reachOf(context, context.query.project),
  async run(context, reach) {
    const rows = await countsByState(context.db, reach);

    const zeros = <Name extends string>(names: Name[]): Record<Name, number> =>
      Object.fromEntries(names.map((name) => [name, 0])) as Record<Name, number>;
    const [stations, states] = [zeros(station.options), zeros(requirementState.options)];
    let declaredTokens = 0;
    for (const row of rows) {
      stations[stationOf[row.state]] += row.count;
      states[row.state] += row.count;
      declaredTokens += row.declaredTokens;
    }
    const unmetered = { measuredSpendUsd: null, measuredTokenSavings: null };
    return {
      stations,
      states,
      metrics: { accepted: states.verified, declaredTokens, ...unmetered },
    };
  },
});
