import { checkpoints } from "../../../adapters/ledger/attempt-tables.ts";
import type { Attempt } from "../../../core/ledger/attempts/attempt.ts";
import { capReached, deadlineOf, nextExpiry } from "../../../core/ledger/attempts/caps.ts";
import type { AttemptStanding } from "../../../core/ledger/attempts/reports.ts";
import type { Holder, ReportCommands } from "../../../core/ledger/requirements/commands.ts";
import type { EventName } from "../../../core/ledger/requirements/events.ts";
import { type Requirement, stationOf } from "../../../core/ledger/requirements/requirement.ts";
import { illegalMove, legalMoves } from "../../../core/ledger/requirements/transitions.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import { sha256 } from "../../../core/platform/digest.ts";
import type { LocalValues } from "../platform/kind.ts";
import type { RequirementPart, RequirementTurn } from "./part.ts";

const heard = "lease.heard";

export function leaseEnd({ id, leaseUntil }: Attempt, local: LocalValues): number | null {
  const renewal = local.get<{ attemptId: string; until: number }>(heard);
  return renewal?.attemptId === id ? Math.max(renewal.until, leaseUntil ?? 0) : leaseUntil;
}

/** A heartbeat stays in the object until the lease that D1 holds is half spent. */
export async function renewLease(turn: RequirementTurn<unknown>, attempt: Attempt): Promise<void> {
  const lengthMs = (attempt.leaseSeconds ?? 0) * 1000;
  const until = turn.now + lengthMs;
  if ((attempt.leaseUntil ?? 0) - turn.now > lengthMs / 2) {
    turn.local.put(heard, { attemptId: attempt.id, until });
  } else {
    await turn.apply({ name: "lease_renewed", until });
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

export async function expireIfDue(turn: RequirementTurn<unknown>): Promise<void> {
  const expiry = expiryOf(turn.requirement, turn.local);
  if (expiry && expiry.at <= turn.now) await turn.apply({ name: "blocked", ...expiry.failure });
}

type LedgerTurn = RequirementTurn<unknown>;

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

function standingOf({ requirement, local, now }: LedgerTurn, reported: Attempt): AttemptStanding {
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
  take: (turn: LedgerTurn, attempt: Attempt, input: Input) => Promise<Refusal | null>,
): (turn: LedgerTurn, input: Input) => Promise<AttemptStanding | Refusal> {
  return async (turn, input) => {
    const { attempt, epoch, state } = turn.requirement;
    if (attempt?.id !== input.attemptId || epoch !== input.epoch) {
      return staleEpoch(turn.requirement, input);
    }
    const refusal = illegalMove(state, move) ?? (await take(turn, attempt, input));
    return refusal ?? standingOf(turn, attempt);
  };
}

export const reportCommands: RequirementPart<unknown, ReportCommands>["commands"] = {
  heartbeat: underLease("lease_renewed", async (turn, attempt) => {
    await renewLease(turn, attempt);
    return null;
  }),

  checkpoint: underLease("checkpointed", async (turn, attempt, { report, epoch, by }) => {
    const { summary, proof, nextStep, tokens, spendUsd } = report;
    const step = { summary, proofHash: sha256(proof), nextStep };
    turn.write(
      turn.db.insert(checkpoints).values({
        workspaceId: turn.item.workspaceId,
        attemptId: attempt.id,
        epoch,
        ...step,
        proof,
        number: attempt.checkpoints + 1,
        declaredTokens: Math.max(tokens ?? 0, attempt.declaredTokens),
        createdAt: turn.now,
      }),
    );
    const refusal = await turn.apply({ name: "checkpointed", ...step, tokens, spendUsd }, by);
    const failure = capReached(turn.requirement);
    return refusal ?? (failure && turn.apply({ name: "blocked", ...failure }));
  }),

  finish: underLease("finished", async (turn, attempt, { report, by }) => {
    if (attempt.checkpoints === 0) {
      const detail = "An attempt needs at least one checkpoint before it can finish.";
      const { state } = turn.requirement;
      return refuse("conflict", "checkpoint_missing", detail, {
        state,
        legalMoves: legalMoves(state),
      });
    }
    const { tokens, spendUsd } = report;
    const failure = capReached(turn.requirement, report);
    if (failure) return turn.apply({ name: "blocked", ...failure, tokens, spendUsd }, by);
    return turn.apply({ name: "finished", ...report }, by);
  }),

  handBack: underLease("handed_back", (turn, _, { report, by }) =>
    turn.apply({ name: "handed_back", ...report }, by),
  ),

  fail: underLease("finished", (turn, _, { report, by }) =>
    turn.apply({ name: "blocked", ...report }, by),
  ),
};
