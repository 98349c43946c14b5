import { type ForgeFailure, isForgeFailure, isPassing } from "../../../../core/forges/failure.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import type { Delay } from "../../../../core/models/call.ts";

/** Why measuring cannot go on for now. It says nothing about the work. */
export interface Stop {
  cause: "outage" | "budget" | "replaced";
  reason: string;
  detail: string;
  retryAfterMs?: number;
  /** The work as it stands, when it was replaced. */
  record?: WorkRecord;
}

/** Carries a stop up to the task, from however deep in a capture, a script or a tool call. */
export class Setback extends Error {
  readonly stop: Stop;

  constructor(stop: Stop) {
    super(stop.detail);
    this.stop = stop;
  }
}

export function modelSetback({ status, detail, retryAfterMs }: Delay): Setback {
  const cause = status === "budget" || status === "quota" ? "budget" : "outage";
  const reason = status === "budget" ? "budget_exhausted" : `model_${status}`;
  return new Setback({ cause, reason, detail, retryAfterMs });
}

const revokedRetryMs = 60_000;

/** Throws for a failure that time or a new token will mend. A lasting one is returned. */
export function unlessPassing<Value>(answer: Value | ForgeFailure): Value | ForgeFailure {
  if (!isForgeFailure(answer)) return answer;
  const revoked = answer.failed === "revoked";
  if (!isPassing(answer) && !revoked) return answer;

  throw new Setback({
    cause: "outage",
    reason: revoked ? "forge_revoked" : "forge_unavailable",
    detail: answer.detail,
    retryAfterMs: answer.retryAfterMs ?? (revoked ? revokedRetryMs : undefined),
  });
}

/** Lets the others finish before it throws, since a call that is cut off is paid for all the same. */
export async function allEnded<Value>(work: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
