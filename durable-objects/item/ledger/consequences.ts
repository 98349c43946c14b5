import { and, eq, notInArray } from "drizzle-orm";
import { dependencies, requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { loadDependencies } from "../../../adapters/ledger/requirements.ts";
import { projects } from "../../../adapters/workspaces/tables.ts";
import type { BaseFell } from "../../../core/ledger/requirements/commands.ts";
import type { EventName, RequirementEvent } from "../../../core/ledger/requirements/events.ts";
import {
  type Requirement,
  requirementAddress,
} from "../../../core/ledger/requirements/requirement.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import { roomFreed } from "../../../core/ledger/runners.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { noticeLetter } from "../../../core/platform/notice.ts";
import { tendQueue } from "./claims.ts";
import type { RequirementChange, RequirementStep } from "./step.ts";

/** Whether it has finished work that others can stand on. */
function stands({ state }: Requirement): boolean {
  return state === "implemented" || state === "validating" || state === "verified";
}

function judgeFirst(first: string): Refusal {
  return refuse("conflict", "judge_in_order", `It is stacked on ${first}, which is judged first.`);
}

async function outOfOrder(step: RequirementStep<unknown>): Promise<Refusal | null> {
  step.refuseOn("judge_in_order", judgeFirst("another requirement"));
  const needed = await loadDependencies(step.db, step.requirement);
  const unjudged = needed.filter(({ state }) => state !== "verified");
  if (unjudged.length === 0) return null;
  return judgeFirst(unjudged.map(({ number }) => referenceOf(number)).join(" and "));
}

/** Approved dependents are told too, since one may be claimed before this step commits. */
async function tellStacked(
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

/** After these, some requirement may be claimable that was not. Approval wakes runners directly. */
const freeing = new Set<EventName>([
  ...(["revised", "budget_raised", "attempt_dropped", "finished", "handed_back"] as const),
  ...(["blocked", "door_opened", "retried", "retried_automatically"] as const),
  ...(["settled", "agreed_not_done", "withdrawn"] as const),
]);

/** What an event needs beyond its row in the table of transitions. */
export async function precondition(
  step: RequirementStep<unknown>,
  { name }: RequirementEvent,
): Promise<Refusal | null> {
  const { envelope, automaticRetries, settled } = step.requirement;
  if (name === "accepted" || name === "agreed_not_done" || name === "refused")
    return outOfOrder(step);
  if (name === "retried_automatically" && automaticRetries >= envelope.automaticRetries) {
    return refuse("conflict", "no_retries_left", "The envelope allows no more automatic retries.");
  }
  if (name === "release_refused" && settled) {
    return refuse("conflict", "release_ended", `Its release is already ${settled}.`);
  }
  return null;
}

function noticeOfBlock(step: RequirementStep<unknown>, blocked: Requirement): void {
  const { id, projectId, number, words, attempt, failure } = blocked;
  const letter = noticeLetter(step.item.workspaceId, {
    kind: "attempt_blocked",
    key: attempt?.id ?? id,
    projectId,
    subjectId: id,
    title: `${referenceOf(number)} is blocked: ${words.title}`,
    detail: failure?.summary ?? "",
  });
  step.tell(...letter);
}

/** A runner that went silent says nothing against the work, so nobody need be asked. */
async function takeBlock(step: RequirementStep<unknown>, blocked: Requirement): Promise<void> {
  const retried =
    blocked.failure?.category === "lease_expired" &&
    !(await step.apply({
      name: "retried_automatically",
      reason: "The last attempt was cut short.",
      failingTests: [],
      reviewProblems: [],
    }));
  if (!retried) noticeOfBlock(step, blocked);
}

/** With no forge there is no merge to observe, so nothing is left to wait for. */
async function settleWithoutForge(step: RequirementStep<unknown>): Promise<void> {
  const project = await step.db
    .select({ connectionId: projects.connectionId })
    .from(projects)
    .where(eq(projects.id, step.requirement.projectId))
    .get();
  if (!project?.connectionId) await step.apply({ name: "settled", how: "waived" });
}

/** What follows from a move. `after` is as the move left it, before any that the part added. */
export async function followUp(
  step: RequirementStep<unknown>,
  change: RequirementChange,
  after: Requirement,
): Promise<void> {
  const { name } = change.event;
  if (name === "blocked") await takeBlock(step, after);
  if (name === "accepted") await settleWithoutForge(step);
  await tellStacked(step, change.before, after);
  await tendQueue(step, change);

  if (freeing.has(name) && change.before.state !== "draft") {
    const { id, projectId } = after;
    const order = { sandbox: `room/${projectId}`, key: `${id}/${step.now}` };
    step.dispatch(roomFreed, { ...order, payload: { projectId } });
  }
}
