import * as z from "zod";
import { countsByState } from "../../../adapters/ledger/board.ts";
import { notMeasured } from "../../../core/ledger/attempts/views.ts";
import {
  requirementState,
  station,
  stationOf,
} from "../../../core/ledger/requirements/requirement.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { operation } from "../../platform/operation.ts";
import { reachOf } from "./reach.ts";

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
  async run(context) {
    const reach = await reachOf(context, context.query.project);
    if (isRefusal(reach)) return reach;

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
