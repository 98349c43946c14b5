import { backoffMs } from "../../platform/time.ts";
import { ranOut, read } from "./allowance.ts";
import { showsQueue, slotsBehind, time } from "./first-tokens.ts";
import { cutTo, onRefusal, onTimelyToken, probeSoon } from "./limiter.ts";
import type { FirstToken, ProviderRefusal } from "./permit.ts";
import * as rate from "./rate.ts";
import { countPermits, modelIn, type Permit, type PoolState } from "./state.ts";
import { blend } from "./statistics.ts";
import { failuresInAnOutage, type Stop, stopAfter } from "./stop.ts";

/** A longer `Retry-After` stops the model instead, so that its fallback can answer meanwhile. */
const longestCooldownMs = 120_000;
const longestBackoffMs = 30_000;
/** A slower one was a stall, which says nothing of the next. */
const longestHandOverMs = 250;
/** A 429 with nothing in flight is usually a rate limit, which passes. This many do not. */
const idleRefusalsInAnOutage = 8;

export function learnFromFirstToken(
  state: PoolState,
  permit: Permit,
  { afterMs: ms, allowances }: FirstToken,
  now: number,
): void {
  const { limiter } = state;
  const { sequence, position, inputTokens } = permit;
  const model = modelIn(state, permit.model);
  model.failures = 0;
  state.idleRefusals = 0;
  if (model.stop && permit.grantedAt >= model.stop.until) model.stop = null;
  read(model.readings, allowances, permit.grantedAt);
  if (allowances.length === 0) model.readings = {};
  blend(limiter.handOverMs, Math.min(longestHandOverMs, Math.max(0, now - permit.grantedAt - ms)));

  // A call that began before any other ended was not waiting for a slot.
  const afterCut = sequence > limiter.cutAt;
  const drained = afterCut && sequence <= state.unqueuedUntil && !permit.venturing;
  const unqueued = drained || position === 1 || permit.endedBefore === state.ended;
  const timing = time(model.baseline, { inputTokens, ms, unqueued }, limiter.callMs.value);
  const { expectedMs, late } = timing;
  permit.begunAt = now - (late ? expectedMs : ms);
  if (!late) onTimelyToken(limiter, permit, ms);
  if (!afterCut) return;

  const streaming = late ? countPermits(state, ({ begunAt }) => begunAt !== null) : 0;
  const token = { streaming, position, expectedMs, waitedMs: ms - expectedMs };
  state.late = late ? [...state.late, token] : [];
  if (!showsQueue(state.late, limiter)) return;

  limiter.surprises = 0;
  cutTo(limiter, slotsBehind(state.late, limiter));
  state.late = [];
  state.unqueuedUntil = limiter.granted + Math.max(12, Math.min(24, limiter.limit));
}

export function learnFromFailure(
  state: PoolState,
  permit: Permit,
  failure: Pick<Stop, "reason" | "detail">,
  now: number,
): void {
  const model = modelIn(state, permit.model);
  model.failures += 1;
  if (failure.reason === "outage" && model.failures < failuresInAnOutage) return;
  model.stop = stopAfter(model.stop, { ...failure, workspaceId: permit.workspaceId }, now);
}

/** With nothing in flight, no call's end will say when to try again, so the pool backs off. */
function idlePauseMs({ limiter, idleRefusals }: PoolState): number {
  const firstMs = Math.max(50, limiter.callMs.value / 16);
  return backoffMs(idleRefusals, { firstMs, longestMs: longestBackoffMs });
}

export function learnFromRefusal(
  state: PoolState,
  permit: Permit,
  { overloaded, retryAfterMs, allowances, detail }: ProviderRefusal,
  now: number,
): void {
  const model = modelIn(state, permit.model);
  read(model.readings, allowances, permit.grantedAt);
  if (retryAfterMs !== null && retryAfterMs > longestCooldownMs) {
    const stop = stopAfter(
      null,
      { reason: "outage", detail, workspaceId: permit.workspaceId },
      now,
    );
    model.stop = { ...stop, until: now + retryAfterMs };
    return;
  }

  const others = state.permits.size;
  const idle = others === 0 && permit.position === 1;
  if (idle) state.idleRefusals += 1;
  const pauseMs = retryAfterMs || (idle ? idlePauseMs(state) : 0);
  state.cooldownUntil = Math.max(state.cooldownUntil, now + pauseMs);

  if (idle && (overloaded || state.idleRefusals >= idleRefusalsInAnOutage)) {
    learnFromFailure(state, permit, { reason: "outage", detail }, now);
  }
  if (ranOut(allowances, permit)) return;

  const afterMs = now - permit.grantedAt;
  onRefusal(state.limiter, permit, { others, afterMs, pauseMs, overloaded });
  if (overloaded) return;

  rate.onRefusal(state.rate, state.limiter.limit, idle, now);
  // It was the rate that ran out, so the cut may well have been needless.
  if (idle || state.rate.spacing) probeSoon(state.limiter);
}
