import { roomFor } from "../../../adapters/ledger/room.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import type { Change } from "../../../core/ledger/attempts/attempt.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { stateInWords } from "../../../core/platform/glossary.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import type { LocalValues } from "../platform/kind.ts";
import type { RequirementChange, RequirementStep } from "./step.ts";

/** A queued attempt is told when room comes free. This is for when that hint is lost. */
const lookAgainMs = 60_000;
const lookAt = "queue.lookAt";

export async function arrive(
  step: RequirementStep<unknown>,
  { head, branch, pullRequest }: Change,
  actor: Actor | undefined,
): Promise<{ attemptId: string } | Refusal> {
  const { attempt, queued } = step.requirement;
  const live = attempt?.status === "running" ? [attempt, ...queued] : queued;
  const known = live.find((each) => each.pullRequest === pullRequest);
  if (known) return { attemptId: known.id };
  if (queued.length >= ledgerLimits.queuedAttempts) {
    return refuse("conflict", "queue_full", `${queued.length} pull requests are already queued.`);
  }

  const attemptId = newId("att");
  const event = { name: "attempt_queued" as const, attemptId, head, branch, pullRequest };
  return (await step.apply(event, actor)) ?? { attemptId };
}

export function queueDueAt({ state, queued }: Requirement, local: LocalValues): number | null {
  return state === "approved" && queued.length > 0 ? (local.get<number>(lookAt) ?? 0) : null;
}

/** If another item takes the room first, a constraint fails the batch and the shell comes back. */
export async function startQueued(step: RequirementStep<unknown>): Promise<void> {
  const { state, queued } = step.requirement;
  const [next] = queued;
  if (state !== "approved" || !next) return;

  const { obstacles, lane, stack, base } = await roomFor(step.db, step.requirement);
  if (obstacles.length > 0 || !lane) return step.local.put(lookAt, step.now + lookAgainMs);

  await step.apply({
    name: "attempt_started",
    attemptId: next.id,
    lane,
    stack,
    base,
    runner: null,
    leaseSeconds: null,
    packetDigest: null,
  });
}

/** Drops what can no longer run, and has the rest looked at before the step ends. */
export async function tendQueue(
  step: RequirementStep<unknown>,
  { event }: RequirementChange,
): Promise<void> {
  const { state, attempt, queued } = step.requirement;
  if (queued.length === 0) return;
  step.local.delete(lookAt);

  const over = state === "verified" || state === "not_done" || state === "withdrawn";
  const reported = event.name === "finished" || event.name === "pull_request_joined";
  const dropped = queued.find(
    (each) => over || (reported && each.pullRequest === attempt?.pullRequest),
  );
  if (!dropped) return;

  const reason = over
    ? `The requirement is ${stateInWords(state)}.`
    : "Its pull request is the runner's own.";
  await step.apply({ name: "attempt_dropped", attemptId: dropped.id, reason });
}
