import { backoffMs } from "../../platform/time.ts";
import { ranOut, read } from "./allowance.ts";
import { oftenStray, showsLimit } from "./chance.ts";
import { cutTo, onRefusal, type Refused } from "./cuts.ts";
import { showsQueue, slotsBehind, time } from "./first-tokens.ts";
import { newLimiter, oddsAgainstLimit, onTimelyToken, riseFrom } from "./limiter.ts";
import type { FirstToken, ProviderRefusal } from "./permit.ts";
import { explainsRefusal, takeBack } from "./rate.ts";
import {
  countPermits,
  inFlightTo,
  type ModelState,
  modelIn,
  type Permit,
  type PoolState,
} from "./state.ts";
import { blend } from "./statistics.ts";
import { failuresInAnOutage, type Stop, stopAfter } from "./stop.ts";

/** A longer `Retry-After` stops the model instead, so that its fallback can answer meanwhile. */
const longestCooldownMs = 120_000;
const longestBackoffMs = 10_000;
/** A slower one was a stall, which says nothing of the next. */
const longestHandOverMs = 250;
/** A 429 with nothing in flight is usually a rate limit, which passes. This many do not. */
const idleRefusalsInAnOutage = 9;
const samplesForBaseline = 8;
/** How much of the key's highest load is forgotten at each first token. */
const keyLoadFade = 0.1;

export function learnFromFirstToken(
  state: PoolState,
  permit: Permit,
  { afterMs: ms, allowances }: FirstToken,
  now: number,
): void {
  const { sequence, position, inputTokens } = permit;
  const model = modelIn(state, permit.model);
  const { limiter } = model;
  model.failures = 0;
  model.idleRefusals = 0;
  if (model.stop && permit.grantedAt >= model.stop.until) model.stop = null;
  read(model.readings, allowances, permit.grantedAt);
  if (allowances.length === 0) model.readings = {};
  blend(limiter.handOverMs, Math.min(longestHandOverMs, Math.max(0, now - permit.grantedAt - ms)));

  state.keyLoad = Math.max(permit.onKey.position, state.keyLoad - keyLoadFade);
  if (state.keyLimiter) onTimelyToken(state.keyLimiter, permit.onKey, ms);

  // A queue is served in order, and moves only when a call ends. So a call that began before any
  // other ended was not waiting for a slot, and neither were those sent before it.
  const atOnce = permit.endedBefore === state.ended;
  if (atOnce) model.clearUntil = Math.max(model.clearUntil, sequence);
  const afterCut = sequence > limiter.cutAt;
  const drained = afterCut && sequence <= model.drainedUntil && !permit.venturing;
  const unqueued = drained || position === 1 || sequence <= model.clearUntil;
  const timing = time(model.baseline, { inputTokens, ms, unqueued }, limiter.callMs.value);
  const { expectedMs, late } = timing;
  permit.begunAt = now - (late ? expectedMs : ms);
  const hasSlot = (other: Permit): boolean =>
    other.model === permit.model && (other.begunAt !== null || other.sequence < sequence);
  const streaming = late ? countPermits(state, hasSlot) : 0;
  if (!late) {
    onTimelyToken(limiter, permit, ms);
  } else if (model.baseline.usualDelayMs.samples < samplesForBaseline) {
    // One lucky first token makes the rest look late, but the slots in use are still proven.
    onTimelyToken(limiter, { ...permit, position: Math.min(position, streaming) }, expectedMs);
  }

  // A call that a timely one has overtaken was slow by itself.
  if (!afterCut || sequence < model.timelyAt) return;

  if (!late) {
    model.timelyAt = sequence;
    model.late = [];
    return;
  }
  model.late.push({ streaming, position, expectedMs, waitedMs: ms - expectedMs });
  if (!showsQueue(model.late, limiter)) return;

  limiter.surprises = 0;
  cutTo(limiter, slotsBehind(model.late, limiter), { now, pauseMs: 0, unsure: false });
  model.late = [];
  model.drainedUntil = limiter.granted + Math.max(12, Math.min(24, limiter.limit));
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
function idlePauseMs({ limiter, idleRefusals }: ModelState): number {
  const firstMs = Math.max(50, limiter.callMs.value / 16);
  return backoffMs(idleRefusals, { firstMs, longestMs: longestBackoffMs });
}

/** A refusal is put down to one cause: chance, a told allowance, the key, a rate, or the model's limit. */
export function learnFromRefusal(
  state: PoolState,
  permit: Permit,
  { overloaded, retryAfterMs, allowances, detail }: ProviderRefusal,
  now: number,
): void {
  const model = modelIn(state, permit.model);
  read(model.readings, allowances, permit.grantedAt);
  takeBack(model.rate, permit.grantedAt);
  if (retryAfterMs !== null && retryAfterMs > longestCooldownMs) {
    const stop = stopAfter(
      null,
      { reason: "outage", detail, workspaceId: permit.workspaceId },
      now,
    );
    model.stop = { ...stop, until: now + retryAfterMs };
    return;
  }

  const { limiter, chance } = model;
  const spent = ranOut(allowances, permit);
  // A pause lowers the load, so a refusal that asks for one cannot be put to the test.
  const odds = retryAfterMs || spent ? 1 : oddsAgainstLimit(limiter, permit);
  if (!showsLimit(chance, { sequence: permit.sequence, overloaded, odds })) {
    limiter.nextVentureAt = 0;
    return;
  }

  const others = inFlightTo(state, permit.model);
  const unsure = oftenStray(chance, overloaded);
  const refused = {
    now,
    others,
    unsure,
    afterMs: now - permit.grantedAt,
    pauseMs: retryAfterMs ?? 0,
  };
  if (!spent && showsKeyLimit(state, permit, others)) {
    learnKeyLimit(state, permit, { ...refused, others: state.permits.size });
    return;
  }

  if (others === 0 && permit.position === 1) {
    model.idleRefusals += 1;
    refused.pauseMs ||= idlePauseMs(model);
    if (overloaded || model.idleRefusals >= idleRefusalsInAnOutage) {
      learnFromFailure(state, permit, { reason: "outage", detail }, now);
    }
  }
  pause(model, refused);
  if (spent) return;

  if (overloaded || !explainsRefusal(model.rate, others, now)) {
    onRefusal(limiter, permit, refused);
  } else if (limiter.risingFrom === null) {
    // It was the rate that ran out, so earlier cuts were needless.
    riseFrom(limiter, limiter.limit);
  }
}

function pause(model: ModelState, { now, pauseMs }: Refused): void {
  model.cooldownUntil = Math.max(model.cooldownUntil, now + pauseMs);
}

function learnKeyLimit(state: PoolState, { onKey }: Permit, refused: Refused): void {
  for (const model of state.models.values()) pause(model, refused);
  if (state.keyLimiter) {
    onRefusal(state.keyLimiter, onKey, refused);
    return;
  }
  state.keyLimiter = { ...newLimiter(), limit: refused.others };
  cutTo(state.keyLimiter, refused.others, refused);
}

/** The model had no more calls than it is known to take, and the key had more than ever lately. */
function showsKeyLimit(state: PoolState, permit: Permit, ownOthers: number): boolean {
  const usualForModel = !permit.venturing || permit.position === 1;
  const shared = state.permits.size > ownOthers;
  return shared && usualForModel && permit.onKey.position > Math.ceil(state.keyLoad);
}
