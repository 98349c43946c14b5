import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { Steps } from "../../core/platform/steps.ts";

export type WaitWatcher = <Value>(wait: Promise<Value>) => Promise<Value>;

export const waitWatcher = new AsyncLocalStorage<WaitWatcher>();

/** Marks a wait for somebody else. If the server stops during it, the waiter is not to blame. */
export function waitingOn<Value>(wait: Promise<Value>): Promise<Value> {
  return waitWatcher.getStore()?.(wait) ?? wait;
}

/** For a renewal beside the work. The end of its wait does not mean that the work goes on. */
export function unwatched<Value>(renew: () => Promise<Value>): Promise<Value> {
  return waitWatcher.run((wait) => wait, renew);
}

/** Lets other requests run. Awaiting a promise that is already settled does not. */
export function giveWay(): Promise<void> {
  return sleep(1);
}

export async function paced<Result>(steps: Steps<Result>): Promise<Result> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await giveWay();
  }
}

const heartbeatMs = 1000;
/** An evicted object never leaves, so a claim that falls silent is dropped. */
const silenceMs = 10_000;
const lookMs = { perPlaceInLine: 4, slowest: 2000 };

/** Sizes by name. A part that two of an owner's claims name is counted once. */
export type Parts = Record<string, number>;

interface Claim {
  owner: string;
  parts: Parts;
  /** Null once it is let in. */
  placeInLine: number | null;
  heardAt: number;
}

const sum = (sizes: number[]): number => sizes.reduce((total, size) => total + size, 0);

/**
 * Shares something scarce, such as memory, among all the objects of one isolate. A promise cannot
 * pass between objects, so the line is plain data, and whoever waits looks at it now and then.
 */
export class Room {
  readonly #size: number;
  readonly #share: number;
  readonly #claims = new Set<Claim>();
  #reviewedAt = 0;

  /** No owner takes more than `share`, except with one claim that is larger by itself. */
  constructor(size: number, share = size) {
    this.#size = size;
    this.#share = share;
  }

  /** Resolves, once there is room, to the function that gives it back. */
  async enter(owner: string, parts: Parts): Promise<() => void> {
    const claim: Claim = { owner, parts, placeInLine: 1, heardAt: Date.now() };
    const beat = (): void => {
      claim.heardAt = Date.now();
      this.#claims.add(claim);
    };
    beat();
    this.#letIn();

    while (claim.placeInLine !== null) {
      await sleep(Math.min(claim.placeInLine * lookMs.perPlaceInLine, lookMs.slowest));
      beat();
      if (Date.now() - this.#reviewedAt > heartbeatMs) this.#letIn();
    }

    const beating = setInterval(beat, heartbeatMs);
    return () => {
      clearInterval(beating);
      this.#claims.delete(claim);
      this.#letIn();
    };
  }

  async within<Value>(owner: string, parts: Parts, work: () => Promise<Value>): Promise<Value> {
    const leave = await waitingOn(this.enter(owner, parts));
    return work().finally(leave);
  }

  /** Owners who hold nothing go first. Each owner's claims are let in in their order. */
  #letIn(): void {
    this.#reviewedAt = Date.now();
    const held = new Map<string, Parts>();
    const waiting: Claim[] = [];
    for (const claim of this.#claims) {
      if (claim.heardAt + silenceMs < this.#reviewedAt) this.#claims.delete(claim);
      else if (claim.placeInLine !== null) waiting.push(claim);
      else held.set(claim.owner, Object.assign(held.get(claim.owner) ?? {}, claim.parts));
    }

    const counted = (parts: Parts = {}): number => sum(Object.values(parts));
    let used = sum([...held.values()].map(counted));
    const admit = (claim: Claim, parts: Parts): void => {
      used += counted(parts) - counted(held.get(claim.owner));
      held.set(claim.owner, parts);
      claim.placeInLine = null;
    };

    for (const claim of waiting) {
      if (!held.has(claim.owner) && used < this.#size) admit(claim, claim.parts);
    }
    const lines = new Map<string, number>();
    for (const claim of waiting.filter(({ placeInLine }) => placeInLine !== null)) {
      const own = held.get(claim.owner);
      const ahead = lines.get(claim.owner) ?? 0;
      const parts = ahead === 0 && { ...own, ...claim.parts };
      const room = Math.min(this.#share, this.#size - used + counted(own));
      if (parts && counted(parts) <= room) {
        admit(claim, parts);
      } else {
        claim.placeInLine = ahead + 1;
        lines.set(claim.owner, ahead + 1);
      }
    }
  }
}

const megabyte = 1024 * 1024;

// All the requests and objects of an isolate share 128 MB. What does not fit waits, with nothing loaded.

/** Large request bodies, captures and reports, while they are being read. */
export const readingRoom = new Room(32 * megabyte, 16 * megabyte);

/** What each capture is given. One that outgrows it goes on alone: see `growing`. */
export const usualCaptureBytes = 4 * megabyte;

/** Calls that hold their sources and prompts, mostly while they wait for a permit or an answer. */
export const callRoom = new Room(32 * megabyte, 20 * megabyte);

/** The memory that a text takes once it is parsed, and at most on the way there. */
export const bytesPerStoredByte = { parsed: 1.5, whileRead: 4 };

/** What a forge sends has no size until it is read. One reader at a time may pass the usual size. */
const largeReads = new Room(1);

interface Intake {
  owner: string;
  bytes: number;
  turn: Promise<() => void> | null;
  admitted?: true;
}

const intakes = new AsyncLocalStorage<Intake>();

/** Runs work that counts what it reads, with `outgrows`. Its turn, if it took one, ends with it. */
export async function growing<Value>(owner: string, work: () => Promise<Value>): Promise<Value> {
  const intake: Intake = { owner, bytes: 0, turn: null };
  try {
    return await intakes.run(intake, work);
  } finally {
    // A read that outlives the work must not take a turn that nobody would end.
    intake.bytes = -Infinity;
    (await intake.turn)?.();
  }
}

/** Counts bytes that are being read. If true, the reader must `takeTurn` before it reads on. */
export function outgrows(bytes: number): boolean {
  const intake = intakes.getStore();
  if (!intake) return false;
  intake.bytes += bytes;
  return !intake.admitted && intake.bytes * bytesPerStoredByte.whileRead > usualCaptureBytes;
}

export async function takeTurn(): Promise<void> {
  const intake = intakes.getStore();
  if (!intake) return;
  intake.turn ??= largeReads.enter(intake.owner, { [crypto.randomUUID()]: 1 });
  await waitingOn(intake.turn);
  intake.admitted = true;
}

/** Such work must not wait for `readingRoom`, whose holders may be waiting for its turn to end. */
export function hasTurn(): boolean {
  return intakes.getStore()?.admitted === true;
}
