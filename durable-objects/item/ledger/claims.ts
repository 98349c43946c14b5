import { hydrate } from "../../../adapters/ledger/packets.ts";
import { loadDependencies } from "../../../adapters/ledger/requirements.ts";
import { roomFor } from "../../../adapters/ledger/room.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { tokens } from "../../../adapters/platform/tables.ts";
import { mintToken } from "../../../adapters/platform/workspaces.ts";
import type { Change } from "../../../core/ledger/attempts/attempt.ts";
import { changeToContinue } from "../../../core/ledger/attempts/lifecycle.ts";
import type { Lease } from "../../../core/ledger/attempts/reports.ts";
import type { ClaimOrder } from "../../../core/ledger/requirements/commands.ts";
import {
  demandOf,
  footingOf,
  ownObstacles,
  packetBudgetOf,
} from "../../../core/ledger/requirements/readiness.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import { reasonsAgainst } from "../../../core/ledger/runners.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import { stateInWords } from "../../../core/platform/glossary.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { daySeconds } from "../../../core/platform/time.ts";
import type { LocalValues } from "../platform/kind.ts";
import type { RequirementChange, RequirementStep } from "./step.ts";

/** The epoch ends a token's power. The token outlives that, so that its holder is told why. */
const tokenLifeMs = (ledgerLimits.attemptSeconds + daySeconds) * 1000;

const noFreeLane = refuse("conflict", "no_free_lane", "Another attempt has taken the lane.");
const racesLost: Record<string, Refusal> = {
  no_free_lane: noFreeLane,
  "attempts.lane": noFreeLane,
  scope_held: refuse("conflict", "scope_held", "Another requirement has taken a scope key."),
  dependency_unmet: refuse("conflict", "dependency_unmet", "A dependency has moved."),
};

export async function claim(
  step: RequirementStep<unknown>,
  { lane, leaseSeconds, profile, profileName, remarks, by }: ClaimOrder,
): Promise<Lease | Refusal> {
  const { env, db, now, requirement } = step;
  const { workspaceId, projectId } = step.item;
  const [against] = [
    ...ownObstacles(requirement),
    ...reasonsAgainst(profile, demandOf(requirement), now),
  ];
  if (against) return refuse("conflict", against.code, against.detail);

  const { unmet, stack, base } = footingOf(requirement, await loadDependencies(db, requirement));
  if (unmet[0]) return refuse("conflict", unmet[0].code, unmet[0].detail);

  // The forge is slow, so the caller reads it, outside this item's lock.
  const { pullRequest } = changeToContinue(requirement);
  if (pullRequest !== null && !remarks) {
    return refuse("conflict", "remarks_wanted", "Its review is read first.", { pullRequest });
  }

  const packet = await hydrate(env, db, workspaceId, requirement, {
    budgetBytes: packetBudgetOf(requirement),
    limitBytes: profile.contextBytes ?? Infinity,
    base,
    remarks,
    now,
  });
  if (isRefusal(packet)) return packet;

  const attemptId = newId("att");
  const runner = { tokenId: by.id, profile: profileName };
  const start = { attemptId, lane, runner, leaseSeconds, packetDigest: packet.digest, stack, base };
  const refusal = await step.apply({ name: "attempt_started", ...start }, by);
  if (refusal) return refusal;

  const { secret: token, row } = mintToken({
    workspaceId,
    projectId,
    attemptId,
    kind: "attempt",
    name: referenceOf(requirement.number),
    createdAt: now,
    expiresAt: now + tokenLifeMs,
  });
  step.write(db.insert(tokens).values(row));
  for (const [rule, lost] of Object.entries(racesLost)) step.refuseOn(rule, lost);

  const { id: requirementId, epoch } = step.requirement;
  const leaseUntil = iso(now + leaseSeconds * 1000);
  return { attemptId, requirementId, epoch, lane, token, leaseSeconds, leaseUntil, packet };
}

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
