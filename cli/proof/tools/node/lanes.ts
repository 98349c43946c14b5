import { Lane, type Launch } from "./lane.ts";

const keptMs = 5000;
const closingMs = 60_000;

/**
 * Lanes whose session has closed. A proof opens its tool on several copies, and loading the tool
 * and its compilers is most of what each costs.
 */
const spare = new Map<Lane, { kind: string; expiry: NodeJS.Timeout }>();

function kindOf({ site, driver, env, nodeArgs }: Launch): string {
  return JSON.stringify([site.checkout, site.folder, site.cache, site.env, driver, env, nodeArgs]);
}

function takeSpare(lane: Lane): Lane {
  clearTimeout(spare.get(lane)?.expiry);
  spare.delete(lane);
  return lane;
}

function keepSpare(lane: Lane, launch: Launch): void {
  const expiry = setTimeout(() => void takeSpare(lane).close(), keptMs).unref();
  spare.set(lane, { kind: kindOf(launch), expiry });
  lane.rest();
}

function laneFor(launch: Launch): Lane {
  const [lane] = [...spare].find(([each, { kind }]) => each.alive && kind === kindOf(launch)) ?? [];
  if (!lane) return new Lane(launch);

  takeSpare(lane).moveTo(launch);
  return lane;
}

const stopped = () => new Error("The test tool was stopped.");

interface Waiter {
  files: string;
  take(lane: Lane): void;
  refuse(error: Error): void;
}

/** Shares work among lanes. One more is started only when waiting would take longer. */
export class Lanes {
  readonly #launch: Launch;
  #most: number;
  #setsUp = false;
  readonly #all = new Set<Lane>();
  #idle: Lane[] = [];
  #waiting: Waiter[] = [];
  #growing: NodeJS.Timeout | undefined;
  #closed = false;
  /** What the tool takes to open. Its first test file takes about as long again. */
  startMs = 1000;

  constructor(launch: Launch, most: number) {
    this.#launch = launch;
    this.#most = most;
  }

  /** The project starts something for all its tests, such as a server, of which there can be one. */
  keepToOne(): void {
    this.#most = 1;
    this.#setsUp = true;
  }

  /** `work` asks for the lane each time, since one that has ended is replaced. */
  async use<T>(files: string, work: (lane: () => Lane) => Promise<T>): Promise<T> {
    let lane = await new Promise<Lane>((take, refuse) => {
      this.#waiting.push({ files, take, refuse });
      this.#share();
    });
    try {
      return await work(() => {
        if (this.#closed) throw stopped();
        if (!lane.alive) {
          this.#all.delete(lane);
          void lane.close();
          lane = this.#start();
        }
        return lane;
      });
    } finally {
      if (files === "") this.startMs = lane.startMs || this.startMs;
      lane.holding = files;
      this.#idle.push(lane);
      // Whoever asked may ask next for the file that is loaded.
      setImmediate(() => this.#share());
    }
  }

  #start(): Lane {
    const lane = laneFor(this.#launch);
    this.#all.add(lane);
    return lane;
  }

  #share(): void {
    if (this.#closed) {
      for (const waiter of this.#waiting.splice(0)) waiter.refuse(stopped());
      return;
    }
    if (this.#all.size === 0) this.#idle.push(this.#start());

    while (this.#idle.length > 0 && this.#waiting.length > 0) {
      const holds = (files: string) => this.#idle.findIndex((lane) => lane.holding === files);
      const suited = this.#waiting.findIndex(({ files }) => holds(files) >= 0);
      const [waiter] = this.#waiting.splice(Math.max(suited, 0), 1);
      const [lane] = this.#idle.splice(Math.max(holds(waiter?.files ?? ""), 0), 1);
      if (lane) waiter?.take(lane);
    }

    if (this.#waiting.length === 0 || this.#all.size >= this.#most) {
      clearTimeout(this.#growing);
      this.#growing = undefined;
    } else {
      this.#growing ??= setTimeout(() => this.#grow(), 2 * this.startMs);
    }
  }

  /** Work has waited for as long as a start takes, so the lanes double. */
  #grow(): void {
    this.#growing = undefined;
    const more = Math.min(this.#all.size, this.#most - this.#all.size, this.#waiting.length);
    for (let count = 0; count < more; count++) this.#idle.push(this.#start());
    this.#share();
  }

  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#growing);
    this.#share();
    const lanes = [...this.#all];
    this.#all.clear();

    const { site, movable } = this.#launch;
    const closing = lanes.map(async (lane) => {
      const resting = lane.alive && this.#idle.includes(lane) && !site.signal.aborted;
      if (resting && this.#setsUp) await lane.ask({ move: null }, closingMs);
      else if (resting && movable) return keepSpare(lane, this.#launch);
      await lane.close();
    });
    await Promise.all(closing);
  }
}
