import * as allowance from "./allowance.ts";
import { reserveHeldMs, reserveOf } from "./band.ts";
import { type Baseline, newBaseline, time } from "./first-tokens.ts";
import { type HistoryPoint, record } from "./history.ts";
import * as limiter from "./limiter.ts";
import {
  type Decision,
  type Ending,
  type FirstToken,
  type ProviderRefusal,
  permitLeaseMs,
  type Ticket,
} from "./permit.ts";
import { type LateToken, showsQueue, slotsBehind } from "./silent-queue.ts";
import type { PoolStatus } from "./status.ts";
import { failuresInAnOutage, type Stop, stopAfter } from "./stop.ts";
import { WaitingRoom } from "./waiting.ts";

interface Permit extends Ticket, limiter.Place {
  expiresAt: number;
  spent: allowance.Spending;
  endedBefore: number;
  /** When the provider began work on it, as far as its first token shows. */
  begunAt: number | null;
}

interface ModelState {
  baseline: Baseline;
  allowances: allowance.Allowances;
  failures: number;
  stop: Stop | null;
}

export interface PoolState {
  limiter: limiter.Limiter;
  permits: Map<string, Permit>;
  models: Map<string, ModelState>;
  late: LateToken[];
  slots: number;
  ended: number;
  idleRefusals: number;
  cooldownUntil: number;
  reserveUntil: number;
  history: HistoryPoint[];
}

export class Pool {
  readonly state: PoolState;
  readonly #room = new WaitingRoom();

  constructor(saved?: PoolState) {
    this.state = saved ?? {
      limiter: limiter.newLimiter(),
      permits: new Map(),
      models: new Map(),
      late: [],
      slots: 1,
      ended: 0,
      idleRefusals: 0,
      cooldownUntil: 0,
      reserveUntil: 0,
      history: [],
    };
  }

  /** True if the ticket already holds a permit, as it does when a grant's reply was lost. */
  ask(ticket: Ticket, now: number): boolean {
    const held = this.state.permits.get(ticket.id);
    if (held) held.expiresAt = now + permitLeaseMs;
    else this.#room.add(ticket);
    return held !== undefined;
  }

  withdraw(id: string): void {
    this.#room.remove(id);
  }

  /** A holder that outlived its lease is still calling the provider, so it is counted again. */
  renew(ticket: Ticket, now: number): void {
    const permit = this.state.permits.get(ticket.id) ?? this.#grant(ticket, now);
    permit.expiresAt = now + permitLeaseMs;
  }

  firstToken(id: string, { afterMs: ms, allowances }: FirstToken, now: number): void {
    const { state } = this;
    const permit = state.permits.get(id);
    if (!permit || permit.begunAt !== null) return;

    const model = this.#model(permit.model);
    Object.assign(model, { failures: 0, stop: null });
    state.idleRefusals = 0;
    allowance.read(model.allowances, allowances, permit.spent);

    const { position, inputTokens } = permit;
    const callMs = state.limiter.callMs.value;
    const unqueued = position <= state.slots || permit.endedBefore === state.ended;
    const { expectedMs, late } = time(model.baseline, { inputTokens, ms, unqueued }, callMs);
    permit.begunAt = now - (late ? expectedMs : ms);
    const streaming = this.#count((other) => other.begunAt !== null);
    if (!late) {
      if (permit.sequence > state.limiter.cutAt) state.late = [];
      limiter.onTimelyToken(state.limiter, permit, ms);
      return;
    }
    if (permit.sequence <= state.limiter.cutAt) return;

    state.late.push({ streaming, position, expectedMs, waitedMs: ms - expectedMs });
    if (!showsQueue(state.late, state.limiter.limit)) return;
    state.slots = slotsBehind(state.late, callMs);
    state.late = [];
    limiter.cutTo(state.limiter, state.slots, 0);
  }

  end(id: string, ending: Ending, now: number): void {
    const { state } = this;
    const permit = state.permits.get(id);
    this.#room.remove(id);
    if (!permit) return;

    state.permits.delete(id);
    if (ending.status === "refused") this.#refused(permit, ending, now);
    else state.ended += 1;

    if (ending.status === "served") {
      const wanted = this.#room.size > 0 && state.permits.size + 1 >= this.#batchLimit(now);
      const demand = wanted ? (now < state.reserveUntil ? 0.25 : 1) : 0;
      limiter.onServed(state.limiter, now - (permit.begunAt ?? now), demand);
    } else if (ending.status !== "unused" && ending.status !== "refused") {
      this.#failed(permit, { reason: ending.status, detail: ending.detail }, now);
    }
    this.#record(now, ending.status);
  }

  retryNow(model: string): void {
    const stop = this.state.models.get(model)?.stop;
    if (stop) stop.until = 0;
  }

  /** Answers every ticket that can be answered now, and says when to look again. */
  decide(now: number): { decisions: [string, Decision][]; wakeAt: number | null } {
    const decisions: [string, Decision][] = [];
    let wakeAt = Number.POSITIVE_INFINITY;
    for (const { id, expiresAt } of this.state.permits.values()) {
      if (expiresAt <= now) this.state.permits.delete(id);
      else wakeAt = Math.min(wakeAt, expiresAt);
    }

    for (let more = true; more; ) {
      more = false;
      const held = new Set<string>();
      for (const ticket of this.#room.heads(now)) {
        const { stop, allowances } = this.#model(ticket.model);
        if (stop && now < stop.until) {
          const { reason, detail, until } = stop;
          decisions.push([ticket.id, { status: "stopped", reason, detail, until }]);
          this.#room.remove(ticket.id);
          more = true;
          break;
        }
        if (held.has(ticket.model) || !this.#hasRoom(ticket, now)) continue;

        const paced = limiter.startsAt(this.state.limiter, this.state.permits.size);
        const at = Math.max(
          this.state.cooldownUntil,
          allowance.allowedAt(allowances, ticket),
          ticket.band === "interactive" ? 0 : paced,
        );
        if (at > now) {
          held.add(ticket.model);
          wakeAt = Math.min(wakeAt, at);
          continue;
        }
        this.#room.take(ticket);
        this.#grant(ticket, now);
        decisions.push([ticket.id, { status: "granted" }]);
        more = true;
        break;
      }
    }
    if (decisions.length > 0) this.#record(now, null);
    return { decisions, wakeAt: this.#room.size > 0 && Number.isFinite(wakeAt) ? wakeAt : null };
  }

  status(now: number): PoolStatus {
    const { limiter, cooldownUntil, reserveUntil, models, history } = this.state;
    return {
      limit: limiter.limit,
      reserve: now < reserveUntil ? reserveOf(limiter.limit) : 0,
      inFlight: this.#count(({ expiresAt }) => expiresAt > now),
      waiting: this.#room.byBand(now),
      cooldownUntil: cooldownUntil > now ? cooldownUntil : null,
      stops: [...models].flatMap(([model, { stop }]) =>
        stop ? [{ model, reason: stop.reason, detail: stop.detail, until: stop.until }] : [],
      ),
      history,
    };
  }

  #batchLimit(now: number): number {
    const { limit, risingFrom } = this.state.limiter;
    const probing = risingFrom !== null && limit === risingFrom + 1;
    return now < this.state.reserveUntil && !probing ? limit - reserveOf(limit) : limit;
  }

  #hasRoom(ticket: Ticket, now: number): boolean {
    const { permits, limiter, reserveUntil } = this.state;
    if (permits.size >= limiter.limit) return false;
    const trial = this.#model(ticket.model).stop;
    if (trial && this.#count(({ model }) => model === ticket.model) > 0) return false;

    const { maximum, workspaceId } = ticket;
    const own = (permit: Permit): boolean => permit.workspaceId === workspaceId;
    if (maximum !== null && this.#count(own) >= maximum) return false;
    if (ticket.band === "interactive" || now >= reserveUntil) return true;

    const batch = (permit: Permit): boolean => permit.band !== "interactive";
    if (this.#count(batch) >= this.#batchLimit(now)) return false;
    return (
      maximum === null ||
      this.#count((permit) => own(permit) && batch(permit)) < maximum - reserveOf(maximum)
    );
  }

  #grant(ticket: Ticket, now: number): Permit {
    const { state } = this;
    if (ticket.band === "interactive") state.reserveUntil = now + reserveHeldMs;
    const permit = {
      ...ticket,
      ...limiter.admit(state.limiter, state.permits.size, now),
      expiresAt: now + permitLeaseMs,
      spent: allowance.spend(this.#model(ticket.model).allowances, ticket),
      endedBefore: state.ended,
      begunAt: null,
    };
    state.permits.set(ticket.id, permit);
    return permit;
  }

  #refused(permit: Permit, refusal: ProviderRefusal, now: number): void {
    const { state } = this;
    const model = this.#model(permit.model);
    allowance.read(model.allowances, refusal.allowances, permit.spent);

    const idle = state.permits.size === 0;
    if (idle) state.idleRefusals += 1;
    const backoffMs = idle ? Math.min(30_000, 50 * 2 ** state.idleRefusals) : 0;
    const pauseMs = refusal.retryAfterMs ?? backoffMs;
    state.cooldownUntil = Math.max(state.cooldownUntil, now + pauseMs);

    if (!allowance.ranOut(refusal.allowances, permit)) {
      limiter.onRefusal(state.limiter, permit, state.permits.size, pauseMs);
    }
    if (idle && refusal.overloaded) {
      this.#failed(permit, { reason: "outage", detail: refusal.detail }, now);
    }
  }

  #failed(permit: Permit, failure: Pick<Stop, "reason" | "detail">, now: number): void {
    const model = this.#model(permit.model);
    model.failures += 1;
    if (failure.reason === "outage" && model.failures < failuresInAnOutage) return;
    model.stop = stopAfter(model.stop, failure, now);
  }

  #model(name: string): ModelState {
    const model = this.state.models.get(name) ?? {
      baseline: newBaseline(),
      allowances: allowance.newAllowances(),
      failures: 0,
      stop: null,
    };
    this.state.models.set(name, model);
    return model;
  }

  #count(matches: (permit: Permit) => boolean): number {
    let count = 0;
    for (const permit of this.state.permits.values()) if (matches(permit)) count += 1;
    return count;
  }

  #record(at: number, ended: Ending["status"] | null): void {
    const { history, limiter, permits } = this.state;
    record(history, {
      at,
      limit: limiter.limit,
      inFlight: permits.size,
      waiting: this.#room.size,
      served: Number(ended === "served"),
      refused: Number(ended === "refused"),
    });
  }
}
