import { and, eq, notInArray } from "drizzle-orm";
import { dependencies, requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { loadDependencies } from "../../../adapters/ledger/requirements.ts";
import type { BaseFell } from "../../../core/ledger/requirements/commands.ts";
import {
  type Requirement,
  requirementAddress,
} from "../../../core/ledger/requirements/requirement.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import type { RequirementStep } from "./step.ts";

/** Whether it has finished work that others can stand on. */
function stands({ state }: Requirement): boolean {
  return state === "implemented" || state === "validating" || state === "verified";
}

function judgeFirst(first: string): Refusal {
  return refuse("conflict", "judge_in_order", `It is stacked on ${first}, which is judged first.`);
}

export async function outOfOrder(step: RequirementStep<unknown>): Promise<Refusal | null> {
  step.refuseOn("judge_in_order", judgeFirst("another requirement"));
  const needed = await loadDependencies(step.db, step.requirement);
  const unjudged = needed.filter(({ state }) => state !== "verified");
  if (unjudged.length === 0) return null;
  return judgeFirst(unjudged.map(({ number }) => referenceOf(number)).join(" and "));
}

/** Approved dependents are told too, since one may be claimed before this step commits. */
export async function tellStacked(
  step: RequirementStep<unknown>,
  before: Requirement,
  after: Requirement,
): Promise<void> {
  if (!stands(before) || stands(after)) return;

  const dependents = await step.db
    .select({ id: requirements.id })
    .from(dependencies)
    .innerJoin(requirements, eq(requirements.id, dependencies.requirementId))
    .where(
      and(
        eq(dependencies.dependsOnId, after.id),
        eq(requirements.stacking, true),
        notInArray(requirements.state, ["draft", "verified", "not_done", "withdrawn"]),
      ),
    );
  const data: BaseFell = {
    requirementId: after.id,
    reference: referenceOf(after.number),
    at: step.now,
  };
  const event = { id: `base_fell/${after.attempt?.id}`, name: "base_fell", data };
  for (const { id } of dependents) step.tell(requirementAddress({ ...step.item, id }), event);
}

/** Late news spares an attempt that started afterwards, on a base that stands again. */
export async function takeFall(step: RequirementStep<unknown>, fell: BaseFell): Promise<void> {
  const { attempt } = step.requirement;
  if (!attempt?.stack.includes(fell.requirementId)) return;

  const needed = await loadDependencies(step.db, step.requirement);
  if ((attempt.startedAt ?? 0) > fell.at && needed.every(stands)) return;

  const summary = "The work that it was stacked on did not stand.";
  await step.apply({ name: "blocked", category: "base_fell", summary, detail: fell.reference });
}
