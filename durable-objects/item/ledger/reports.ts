import { checkpoints } from "../../../adapters/ledger/attempt-tables.ts";
import type { Attempt } from "../../../core/ledger/attempts/attempt.ts";
import { capReached, deadlineOf, nextExpiry } from "../../../core/ledger/attempts/lifecycle.ts";
import type { AttemptProgress } from "../../../core/ledger/attempts/reports.ts";
import type { Holder, ReportCommands } from "../../../core/ledger/requirements/commands.ts";
import type { EventName } from "../../../core/ledger/requirements/events.ts";
import { type Requirement, stationOf } from "../../../core/ledger/requirements/requirement.ts";
import { illegalMove, legalMoves } from "../../../core/ledger/requirements/transitions.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import { sha256 } from "../../../core/platform/digest.ts";
import type { LocalValues } from "../platform/kind.ts";
import type { RequirementPart, RequirementStep } from "./step.ts";

const heard = "lease.heard";

function leaseEnd({ id, leaseUntil }: Attempt, local: LocalValues): number | null {
  const renewal = local.get<{ attemptId: string; until: number }>(heard);
  return renewal?.attemptId === id ? Math.max(renewal.until, leaseUntil ?? 0) : leaseUntil;
}

/** A heartbeat stays in the object until the lease that D1 holds is half spent. */
async function renewLease(step: RequirementStep<unknown>, attempt: Attempt): Promise<void> {
  const lengthMs = (attempt.leaseSeconds ?? 0) * 1000;
  const until = step.now + lengthMs;
  if ((attempt.leaseUntil ?? 0) - step.now > lengthMs / 2) {
    step.local.put(heard, { attemptId: attempt.id, until });
  } else {
    await step.apply({ name: "lease_renewed", until });
  }
}

export function expiryOf(
  requirement: Requirement,
  local: LocalValues,
): ReturnType<typeof nextExpiry> | null {
  const { attempt } = requirement;
  if (attempt?.status !== "running") return null;
  return nextExpiry(requirement, attempt, leaseEnd(attempt, local));
}

export async function expireIfDue(step: RequirementStep<unknown>): Promise<void> {
  const expiry = expiryOf(step.requirement, step.local);
  if (expiry && expiry.at <= step.now) await step.apply({ name: "blocked", ...expiry.failure });
}

type LedgerStep = RequirementStep<unknown>;

function staleEpoch({ state, epoch, attempt }: Requirement, holder: Holder): Refusal {
  const ending = attempt?.id === holder.attemptId ? attempt.ending : null;
  const why = ending ? ` ${ending.text}` : "";
  const detail = `This attempt's lease has ended: it holds epoch ${holder.epoch}, and the requirement is at ${epoch}.${why}`;
  return refuse("conflict", "stale_epoch", detail, {
    state,
    epoch,
    ending,
    legalMoves: legalMoves(state),
  });
}

function progressOf({ requirement, local, now }: LedgerStep, reported: Attempt): AttemptProgress {
  const { state, budget, declaredTokens } = requirement;
  const attempt = requirement.attempt?.id === reported.id ? requirement.attempt : reported;
  const { id: attemptId, epoch, status, ending, checkpoints } = attempt;
  return {
    attemptId,
    epoch,
    status,
    ending,
    state,
    station: stationOf[state],
    checkpoints,
    leaseUntil: status === "running" ? iso(leaseEnd(attempt, local)) : null,
    caps: {
      secondsLeft: Math.max(0, deadlineOf(requirement, attempt) - now) / 1000,
      tokens: budget.tokens - (declaredTokens - attempt.declaredTokens),
      spendUsd: budget.spendUsd,
    },
  };
}

/** Runs a report from whoever holds the live lease, and refuses anyone else's. */
function underLease<Input extends Holder>(
  move: EventName,
  take: (step: LedgerStep, attempt: Attempt, input: Input) => Promise<Refusal | null>,
): (step: LedgerStep, input: Input) => Promise<AttemptProgress | Refusal> {
  return async (step, input) => {
    const { attempt, epoch, state } = step.requirement;
    if (attempt?.id !== input.attemptId || epoch !== input.epoch) {
      return staleEpoch(step.requirement, input);
    }
    const refusal = illegalMove(state, move) ?? (await take(step, attempt, input));
    return refusal ?? progressOf(step, attempt);
  };
}

export const reportCommands: RequirementPart<unknown, ReportCommands>["commands"] = {
  heartbeat: underLease("lease_renewed", async (step, attempt) => {
    await renewLease(step, attempt);
    return null;
  }),

  checkpoint: underLease("checkpointed", async (step, attempt, { report, epoch, by }) => {
    const { summary, proof, nextStep, tokens, spendUsd } = report;
    const progress = { summary, proofHash: sha256(proof), nextStep };
    step.write(
      step.db.insert(checkpoints).values({
        workspaceId: step.item.workspaceId,
        attemptId: attempt.id,
        epoch,
        ...progress,
        proof,
        number: attempt.checkpoints + 1,
        declaredTokens: Math.max(tokens ?? 0, attempt.declaredTokens),
        createdAt: step.now,
      }),
    );
    const refusal = await step.apply({ name: "checkpointed", ...progress, tokens, spendUsd }, by);
    const failure = capReached(step.requirement);
    return refusal ?? (failure && step.apply({ name: "blocked", ...failure }));
  }),

  offerCheck: underLease("check_offered", async (step, _, { report, by }) => {
    const { criterion, check } = report;
    const asked = step.requirement.words.criteria[criterion - 1];
    if (!asked)
      return refuse("unprocessable", "no_such_criterion", `There is no criterion ${criterion}.`);
    if (asked.check !== null) {
      const detail = `Criterion ${criterion} was approved with the check "${asked.check}". Give your test that name.`;
      return refuse("unprocessable", "check_already_named", detail);
    }
    return step.apply({ name: "check_offered", criterion, check }, by);
  }),

  finish: underLease("finished", async (step, attempt, { report, by }) => {
    if (attempt.checkpoints === 0) {
      const detail = "An attempt needs at least one checkpoint before it can finish.";
      const { state } = step.requirement;
      return refuse("conflict", "checkpoint_missing", detail, {
        state,
        legalMoves: legalMoves(state),
      });
    }
    const { tokens, spendUsd } = report;
    const failure = capReached(step.requirement, report);
    if (failure) return step.apply({ name: "blocked", ...failure, tokens, spendUsd }, by);
    return step.apply({ name: "finished", ...report }, by);
  }),

  handBack: underLease("handed_back", (step, _, { report, by }) =>
    step.apply({ name: "handed_back", ...report }, by),
  ),

  fail: underLease("finished", (step, _, { report, by }) =>
    step.apply({ name: "blocked", ...report }, by),
  ),
};
