import type { Subject } from "../api/operation.ts";
import { allowPullRequest, listArrivals } from "./arrivals.ts";
import { getWitnessSettings, updateWitnessSettings } from "./settings.ts";

export const witnessSubject: Subject = {
  title: "Witness",
  operations: [getWitnessSettings, updateWitnessSettings, listArrivals, allowPullRequest],
};
