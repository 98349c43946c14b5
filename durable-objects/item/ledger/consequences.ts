import { eq } from "drizzle-orm";
import { projects } from "../../../adapters/workspaces/tables.ts";
import type { EventName, RequirementEvent } from "../../../core/ledger/requirements/events.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import { roomFreed } from "../../../core/ledger/runners.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { noticeLetter } from "../../../core/platform/notice.ts";
import { tendQueue } from "./queue.ts";
import { outOfOrder, tellStacked } from "./stacking.ts";
import type { RequirementChange, RequirementStep } from "./step.ts";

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
  if (name === "blocked") noticeOfBlock(step, after);
  if (name === "accepted") await settleWithoutForge(step);
  await tellStacked(step, change.before, after);
  await tendQueue(step, change);

  if (freeing.has(name) && change.before.state !== "draft") {
    const { id, projectId } = after;
    const order = { sandbox: `room/${projectId}`, key: `${id}/${step.now}` };
    step.dispatch(roomFreed, { ...order, payload: { projectId } });
  }
}
