import { describeError, isPlatformOutage } from "./log.ts";
import { Room, type WaitWatcher, waitWatcher } from "./room.ts";

export const crashesAtMost = 2;
export const stoppedTheServer = "The server stopped while it was working on this.";

/** An object that is reset while its isolate lives on was most likely moved, not brought down. */
const resetWeight = 0.25;
/** A wait any longer than this is worth two writes, to lift the mark and put it back. */
const briefWaitMs = 250;

interface Tally {
  crashes: number;
  /** The mark: the isolate that is working on the input. It outlives only a crash. */
  workingIn?: string;
  setAside?: true;
}

let isolate: string | undefined;

/** A crash takes its neighbours with it. They go again one at a time, which tells whose it was. */
const suspects = new Room(1);

/** What the same input will throw again. A failure of storage or the network is none of these. */
export function isCrash(error: unknown): boolean {
  const ofTheCode = /\b(?:Range|Reference|Runtime|Syntax|Type|URI|Zod)Error\b|SQLITE_TOOBIG/;
  return ofTheCode.test(describeError(error)) && !isPlatformOutage(error);
}

/** Counts, in an object's own storage, how often each input has crashed the work on it. */
export class Crashes {
  readonly #storage: DurableObjectStorage;
  readonly #watched = new Set<string>();

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
  }

  read(input: string): Omit<Tally, "workingIn"> {
    const { workingIn, ...tally } = this.#storage.kv.get<Tally>(`crashes:${input}`) ?? {
      crashes: 0,
    };
    if (!workingIn || this.#watched.has(input)) return tally;
    return { ...tally, crashes: tally.crashes + (workingIn === isolate ? resetWeight : 1) };
  }

  write(input: string, tally: Tally): void {
    if (tally.crashes === 0 && !tally.workingIn) this.#storage.kv.delete(`crashes:${input}`);
    else this.#storage.kv.put(`crashes:${input}`, tally);
  }

  /** Does the work under a mark, which is on disk before the work begins or goes on. */
  async watch<Value>(input: string, work: () => Promise<Value>): Promise<Value> {
    const { crashes } = this.read(input);
    let marked: Promise<void> | null = null;
    let leave: (() => void) | null = null;
    let lifting: ReturnType<typeof setTimeout> | undefined;
    let waits = 0;
    let ended = false;

    const mark = async (): Promise<void> => {
      if (crashes >= 1) leave = await suspects.enter("", { [crypto.randomUUID()]: 1 });
      if (ended) return leave?.();
      isolate ??= crypto.randomUUID();
      this.write(input, { crashes, workingIn: isolate });
      await this.#storage.sync();
    };
    const lift = (): void => {
      this.write(input, { crashes });
      leave?.();
      marked = null;
    };
    const liftIfIdle = (): void => {
      clearTimeout(lifting);
      if (waits > 0 && !ended) lifting = setTimeout(lift, briefWaitMs);
    };
    const watcher: WaitWatcher = async (wait) => {
      waits += 1;
      liftIfIdle();
      try {
        return await wait;
      } finally {
        clearTimeout(lifting);
        marked ??= mark();
        await marked;
        waits -= 1;
        liftIfIdle();
      }
    };

    this.write(input, { crashes });
    this.#watched.add(input);
    try {
      marked = mark();
      await marked;
      return await waitWatcher.run(watcher, work);
    } finally {
      ended = true;
      clearTimeout(lifting);
      lift();
      this.#watched.delete(input);
    }
  }
}
