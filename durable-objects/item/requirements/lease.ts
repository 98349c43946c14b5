import type { Attempt } from "../../../core/attempts/attempt.ts";
import { nextExpiry } from "../../../core/attempts/caps.ts";
import type { Requirement } from "../../../core/requirements/requirement.ts";
import type { LocalValues } from "../shell/kind.ts";
import type { RequirementTurn } from "./part.ts";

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
