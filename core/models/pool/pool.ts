import { allowedAt } from "./allowance.ts";
import { record } from "./history.ts";
import { admit, nextStartAt, onServed } from "./limiter.ts";
import {
  type Decision,
  type Ending,
  type FirstToken,
  permitLeaseMs,
  type Ticket,
} from "./permit.ts";
import { onStart } from "./rate.ts";
import { learnFromFailure, learnFromFirstToken, learnFromRefusal } from "./signals.ts";
import { countPermits, modelIn, newPoolState, type Permit, type PoolState } from "./state.ts";
import { type PoolStatus, reserveHeldMs, reserveOf } from "./statistics.ts";
import { viewStop } from "./stop.ts";
import { WaitingRoom } from "./waiting.ts";

export interface Round {
  decisions: [id: string, Decision][];
  /** When a waiting call may next be answered, if nothing else happens first. */
  wakeAt: number | null;
}

const unheardFrom =
  (model: string) =>
  (permit: Permit): boolean =>
    permit.model === model && permit.begunAt === null;

/** Decides who may call a provider now. Time is passed in; call `decide` after anything else. */
export class Pool {
  readonly state: PoolState;
  readonly #room = new WaitingRoom();

  constructor(state: PoolState = newPoolState()) {
    this.state = state;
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

    const full = this.#room.size > 0 && state.permits.size >= this.#batchLimit(now);
    state.permits.delete(id);
    if (ending.status !== "refused") state.ended += 1;

    if (ending.status === "refused") {
      learnFromRefusal(state, permit, ending, now);
    } else if (ending.status === "served") {
      // A probe borrows the reserve, so it comes less often while that is held.
      const demand = full ? (now < state.reserveUntil ? 0.25 : 1) : 0;
      onServed(state.limiter, now - (permit.begunAt ?? permit.grantedAt), demand);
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
    const { limiter, cooldownUntil, reserveUntil, models, history } = this.state;
    return {
      limit: limiter.limit,
      reserve: now < reserveUntil ? reserveOf(limiter.limit) : 0,
      inFlight: countPermits(this.state, ({ expiresAt }) => expiresAt > now),
      waiting: this.#room.byBand(now),
      cooldownUntil: cooldownUntil > now ? cooldownUntil : null,
      stops: [...models].flatMap(([model, { stop }]) =>
        stop ? [{ model, ...viewStop(stop, workspaceId) }] : [],
      ),
      history,
    };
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
      if (heldModels.has(ticket.model) || !this.#hasRoom(ticket, now)) continue;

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

  /** Interactive calls obey what the provider said, and skip the pool's own spacing. */
  #startsAt(ticket: Ticket): number {
    const { cooldownUntil, limiter, permits, rate } = this.state;
    const { readings } = modelIn(this.state, ticket.model);
    const calls = () => [ticket, ...permits.values().filter(unheardFrom(ticket.model))];
    const told = Math.max(cooldownUntil, allowedAt(readings, calls));
    if (ticket.band === "interactive") return told;
    return Math.max(told, nextStartAt(limiter, permits.size), rate.nextStartAt);
  }

  /** A rise learns nothing unless calls go past what is proven, so it may borrow the reserve. */
  #batchLimit(now: number): number {
    const { limit, risingFrom, proven } = this.state.limiter;
    const unreserved = limit - (now < this.state.reserveUntil ? reserveOf(limit) : 0);
    return risingFrom === null ? unreserved : Math.min(limit, Math.max(unreserved, proven + 1));
  }

  #hasRoom({ model, band, workspaceId, maximum }: Ticket, now: number): boolean {
    const { state } = this;
    const count = (matches: (permit: Permit) => boolean): number => countPermits(state, matches);
    const own = (permit: Permit): boolean => permit.workspaceId === workspaceId;
    const batch = (permit: Permit): boolean => permit.band !== "interactive";

    if (state.permits.size >= state.limiter.limit) return false;
    if (modelIn(state, model).stop && count(unheardFrom(model)) > 0) return false;
    if (maximum !== null && count(own) >= maximum) return false;
    if (band === "interactive" || now >= state.reserveUntil) return true;

    if (count(batch) >= this.#batchLimit(now)) return false;
    const ownBatch = (permit: Permit): boolean => own(permit) && batch(permit);
    return maximum === null || count(ownBatch) < maximum - reserveOf(maximum);
  }

  #grant(ticket: Ticket, now: number): Permit {
    const { state } = this;
    const permit = {
      ...ticket,
      ...admit(state.limiter, state.permits.size, now),
      grantedAt: now,
      expiresAt: now + permitLeaseMs,
      endedBefore: state.ended,
      begunAt: null,
    };
    state.permits.set(ticket.id, permit);
    onStart(state.rate, state.limiter.proven, now);
    if (ticket.band === "interactive") state.reserveUntil = now + reserveHeldMs;
    return permit;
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
