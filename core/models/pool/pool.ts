import { modelLimits } from "../../platform/limits.ts";
import { allowedAt } from "./allowance.ts";
import { record } from "./history.ts";
import {
  admit,
  type Limiter,
  nearProbe,
  newLimiter,
  nextStartAt,
  onServed,
  probe,
} from "./limiter.ts";
import {
  type Decision,
  type Ending,
  type FirstToken,
  permitLeaseMs,
  type Ticket,
} from "./permit.ts";
import { onStart, rateAllowsAt } from "./rate.ts";
import { learnFromFailure, learnFromFirstToken, learnFromRefusal } from "./signals.ts";
import {
  countPermits,
  type FirstPoolState,
  inFlightTo,
  modelIn,
  newPoolState,
  type Permit,
  type PoolState,
  restore,
} from "./state.ts";
import { type PoolStatus, reserveHeldMs, reserveOf } from "./statistics.ts";
import { viewStop } from "./stop.ts";
import { WaitingRoom } from "./waiting.ts";

export interface Round {
  decisions: [id: string, Decision][];
  /** When a waiting call may next be answered, if nothing else happens first. */
  wakeAt: number | null;
}

/** A call that leaves room unwanted brings the other models' probes this many calls nearer. */
const spareRoomDemand = 8;

const unheardFrom =
  (model: string) =>
  (permit: Permit): boolean =>
    permit.model === model && permit.begunAt === null;

/** A limit that a call must keep to, and the calls that count against it. */
interface Bound {
  limiter: Limiter;
  covers: (permit: Permit) => boolean;
}

/** Decides who may call a provider now. Time is passed in; call `decide` after anything else. */
export class Pool {
  readonly state: PoolState;
  readonly #room = new WaitingRoom();

  constructor(stored: PoolState | FirstPoolState = newPoolState()) {
    this.state = restore(stored);
  }

  /** The limits of the models in use together, or the key's if that is lower. */
  get limit(): number {
    const { keyLimiter, lastModel, models, permits } = this.state;
    const inUse = new Set([lastModel]);
    if (models.size > 1) for (const { model } of permits.values()) inUse.add(model);

    let sum = 0;
    for (const [name, { limiter }] of models) if (inUse.has(name)) sum += limiter.limit;
    return Math.min(sum || newLimiter().limit, keyLimiter?.limit ?? modelLimits.callsInFlight);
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

  firstToken(id: string, firstToken: FirstToken, now: number): void {
    const permit = this.state.permits.get(id);
    if (permit?.begunAt === null) learnFromFirstToken(this.state, permit, firstToken, now);
  }

  end(id: string, ending: Ending, now: number): void {
    const { state } = this;
    const permit = state.permits.get(id);
    if (!permit) return;

    state.permits.delete(id);
    if (ending.status !== "refused") state.ended += 1;

    if (ending.status === "refused") {
      learnFromRefusal(state, permit, ending, now);
    } else if (ending.status === "served") {
      this.#onServed(permit, now);
    } else if (ending.status !== "unused") {
      learnFromFailure(state, permit, { reason: ending.status, detail: ending.detail }, now);
    }
    this.#record(now, ending.status);
  }

  retryNow(model: string): void {
    const stop = this.state.models.get(model)?.stop;
    if (stop) stop.until = 0;
  }

  /** Answers every waiting call that can be answered now. */
  decide(now: number): Round {
    const wakeTimes: number[] = [];
    for (const { id, expiresAt } of this.state.permits.values()) {
      if (expiresAt <= now) this.state.permits.delete(id);
      else wakeTimes.push(expiresAt);
    }

    const decisions: Round["decisions"] = [];
    for (let next = this.#next(now, wakeTimes); next; next = this.#next(now, wakeTimes)) {
      decisions.push(next);
    }
    if (decisions.length > 0) this.#record(now, null);
    if (this.#room.size === 0) return { decisions, wakeAt: null };

    // A grant that nobody takes up expires like any other.
    const wakeAt = wakeTimes.reduce((a, b) => Math.min(a, b), now + permitLeaseMs);
    return { decisions, wakeAt };
  }

  status(workspaceId: string | undefined, now: number): PoolStatus {
    const { reserveUntil, models, history } = this.state;
    const cooldownUntil = Math.max(...models.values().map((model) => model.cooldownUntil));
    return {
      limit: this.limit,
      limits: [...models].map(([model, { limiter }]) => ({ model, limit: limiter.limit })),
      reserve: now < reserveUntil ? reserveOf(this.limit) : 0,
      inFlight: countPermits(this.state, ({ expiresAt }) => expiresAt > now),
      waiting: this.#room.byBand(now),
      cooldownUntil: cooldownUntil > now ? cooldownUntil : null,
      stops: [...models].flatMap(([model, { stop }]) =>
        stop ? [{ model, ...viewStop(stop, workspaceId) }] : [],
      ),
      history,
    };
  }

  #onServed({ model, begunAt, grantedAt }: Permit, now: number): void {
    const { state } = this;
    const waiting = new Set(this.#room.heads(now).map((ticket) => ticket.model));
    // A probe borrows the reserve, so it comes less often while that is held.
    const demand = waiting.size === 0 ? 0 : now < state.reserveUntil ? 0.25 : 1;
    for (const { limiter, covers } of this.#bounds(model)) {
      const wasFull = countPermits(state, covers) + 1 >= this.#batchLimit(limiter, now);
      onServed(limiter, now - (begunAt ?? grantedAt), wasFull ? demand : 0);
    }

    // Room that this model has no use for may be the key's, and so open to the others.
    if (waiting.has(model)) return;
    for (const other of waiting) nearProbe(modelIn(state, other).limiter, spareRoomDemand * demand);
  }

  /** Answers the first call in line that can be. Times that others wait for go in `wakeTimes`. */
  #next(now: number, wakeTimes: number[]): [string, Decision] | null {
    // A large call that waits for an allowance would never get it if smaller ones went past.
    const heldModels = new Set<string>();
    for (const ticket of this.#room.heads(now)) {
      const { stop } = modelIn(this.state, ticket.model);
      if (stop && now < stop.until) {
        this.#room.remove(ticket.id);
        return [ticket.id, { status: "stopped", ...viewStop(stop, ticket.workspaceId) }];
      }
      if (heldModels.has(ticket.model)) continue;

      this.#probeIfDue(ticket.model, now, wakeTimes);
      if (!this.#hasRoom(ticket, now)) continue;

      const startsAt = this.#startsAt(ticket);
      if (startsAt <= now) {
        this.#room.take(ticket);
        this.#grant(ticket, now);
        return [ticket.id, { status: "granted" }];
      }
      heldModels.add(ticket.model);
      wakeTimes.push(startsAt);
    }
    return null;
  }

  #probeIfDue(model: string, now: number, wakeTimes: number[]): void {
    for (const { limiter, covers } of this.#bounds(model)) {
      if (limiter.risingFrom !== null) continue;
      if (now < limiter.probeAt) wakeTimes.push(limiter.probeAt);
      else if (countPermits(this.state, covers) >= this.#batchLimit(limiter, now)) probe(limiter);
    }
  }

  /** Interactive calls obey what the provider said, and skip the pool's own spacing. */
  #startsAt(ticket: Ticket): number {
    const { permits } = this.state;
    const { cooldownUntil, rate, readings } = modelIn(this.state, ticket.model);
    const calls = () => [ticket, ...permits.values().filter(unheardFrom(ticket.model))];
    const told = Math.max(cooldownUntil, allowedAt(readings, calls));
    if (ticket.band === "interactive") return told;

    const spaced = this.#bounds(ticket.model).map(({ limiter, covers }) =>
      nextStartAt(limiter, countPermits(this.state, covers)),
    );
    return Math.max(told, rateAllowsAt(rate), ...spaced);
  }

  #bounds(model: string): Bound[] {
    const { keyLimiter } = this.state;
    const { limiter } = modelIn(this.state, model);
    const own = { limiter, covers: (permit: Permit) => permit.model === model };
    return keyLimiter ? [own, { limiter: keyLimiter, covers: () => true }] : [own];
  }

  /** A rise learns nothing unless calls go past what is proven, so it may borrow the reserve. */
  #batchLimit({ limit, risingFrom, proven }: Limiter, now: number): number {
    const unreserved = limit - (now < this.state.reserveUntil ? reserveOf(limit) : 0);
    return risingFrom === null ? unreserved : Math.min(limit, Math.max(unreserved, proven + 1));
  }

  #hasRoom({ model, band, workspaceId, maximum }: Ticket, now: number): boolean {
    const { state } = this;
    const count = (matches: (permit: Permit) => boolean): number => countPermits(state, matches);
    const own = (permit: Permit): boolean => permit.workspaceId === workspaceId;
    const batch = (permit: Permit): boolean => permit.band !== "interactive";

    const bounds = this.#bounds(model);
    if (state.permits.size >= modelLimits.callsInFlight) return false;
    if (bounds.some(({ limiter, covers }) => count(covers) >= limiter.limit)) return false;
    if (modelIn(state, model).stop && count(unheardFrom(model)) > 0) return false;
    if (maximum !== null && count(own) >= maximum) return false;
    if (band === "interactive" || now >= state.reserveUntil) return true;

    for (const { limiter, covers } of bounds) {
      const inFlight = count((permit) => covers(permit) && batch(permit));
      if (inFlight >= this.#batchLimit(limiter, now)) return false;
    }
    const ownBatch = (permit: Permit): boolean => own(permit) && batch(permit);
    return maximum === null || count(ownBatch) < maximum - reserveOf(maximum);
  }

  #grant(ticket: Ticket, now: number): Permit {
    const { state } = this;
    const { keyLimiter, permits } = state;
    const { limiter, rate } = modelIn(state, ticket.model);
    const permit = {
      ...ticket,
      ...admit(limiter, inFlightTo(state, ticket.model), now),
      onKey: keyLimiter
        ? admit(keyLimiter, permits.size, now)
        : { sequence: 0, position: permits.size + 1, venturing: true },
      grantedAt: now,
      expiresAt: now + permitLeaseMs,
      endedBefore: state.ended,
      begunAt: null,
    };
    state.permits.set(ticket.id, permit);
    state.lastModel = ticket.model;
    onStart(rate, now);
    if (ticket.band === "interactive") state.reserveUntil = now + reserveHeldMs;
    return permit;
  }

  #record(at: number, ended: Ending["status"] | null): void {
    const { history, permits } = this.state;
    record(history, {
      at,
      limit: this.limit,
      inFlight: permits.size,
      waiting: this.#room.size,
      served: Number(ended === "served"),
      refused: Number(ended === "refused"),
    });
  }
}
