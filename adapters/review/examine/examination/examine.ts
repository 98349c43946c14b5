import type { WorkRecord } from "../../../../core/forges/record.ts";
import type { Selected } from "../../../../core/review/examine/admission/triage.ts";
import type { PracticeResult } from "../../../../core/review/examine/review.ts";
import { type Unread, unexaminedIn } from "../../../../core/review/examine/sources/capture.ts";
import type { Host, Model } from "./host.ts";
import { planWork } from "./plan.ts";
import { allEnded, Setback, type Stop } from "./setback.ts";

export interface Examined {
  results: PracticeResult[];
  unexamined: Unread[];
  /** Every candidate that admission refused, also those that were then mended. */
  refusals: { practice: string; reason: string }[];
}

/** A whole examination in one go: the capture, scripts, calls and admission of any review. */
export async function examine(
  host: Host,
  lent: Model,
  work: { record: WorkRecord; practices: Selected[] },
): Promise<Examined | Stop> {
  const refusals: Examined["refusals"] = [];
  const model: Model = { ...lent, onRefusal: (refusal) => void refusals.push(refusal) };

  try {
    const plan = await planWork(host, { ...work, origin: "request" });
    // Work that scripts settle never loads the prompts.
    const answered = await allEnded(
      plan.calls.map(async (_, index) =>
        (await import("./ask.ts")).askModel(host, model, plan, index),
      ),
    );
    const results = [...plan.results, ...answered.flat()];
    return { results, unexamined: unexaminedIn(plan.capture), refusals };
  } catch (error) {
    if (error instanceof Setback) return error.stop;
    throw error;
  }
}
