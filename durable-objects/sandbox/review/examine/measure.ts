import { usageOf } from "../../../../adapters/models/records/usage.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import type { UsageTotals } from "../../../../core/models/usage.ts";
import type { Selected } from "../../../../core/review/examine/admission/triage.ts";
import type { PracticeResult } from "../../../../core/review/examine/review.ts";
import { type Unread, unexaminedIn } from "../../../../core/review/examine/sources/capture.ts";
import { askModel } from "./ask.ts";
import type { Model } from "./exchange.ts";
import { planWork } from "./plan.ts";
import { reviewModel } from "./prefixes.ts";
import { allEnded, Setback, type Stop } from "./setback.ts";
import { type Place, Site } from "./site.ts";

export interface Measured {
  results: PracticeResult[];
  unexamined: Unread[];
  /** Every candidate that admission refused, also those that were then mended. */
  refusals: { practice: string; reason: string }[];
  usage: UsageTotals;
}

export interface Trial {
  projectId: string | null;
  record: WorkRecord;
  practices: Selected[];
  /** What the model's usage is booked under. */
  subjectId: string;
}

/** A whole review with no item: the same capture, scripts, calls and admission. It records only usage. */
export async function measureWork(place: Place, trial: Trial): Promise<Measured | Stop> {
  const { projectId, subjectId } = trial;
  const site = new Site(place, projectId);
  const refusals: Measured["refusals"] = [];
  const model: Model = {
    ...reviewModel(site, { callId: subjectId, subjectId, band: "batch" }),
    onRefusal: (refusal) => void refusals.push(refusal),
  };

  try {
    const plan = await planWork(site, { ...trial, origin: "request" });
    const answered = await allEnded(
      plan.calls.map((_, index) => askModel(site, model, plan, index)),
    );
    return {
      results: [...plan.results, ...answered.flat()],
      unexamined: unexaminedIn(plan.capture),
      refusals,
      usage: await usageOf(site.db, site.workspaceId, subjectId),
    };
  } catch (error) {
    if (error instanceof Setback) return error.stop;
    throw error;
  }
}
