import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import type { Lease } from "../../../core/ledger/attempts/reports.ts";
import { backoffMs } from "../../../core/platform/time.ts";
import { projectPath } from "../../platform/client/project.ts";
import { runAttempt } from "./attempt.ts";
import { mayPass, requestMs } from "./holding.ts";
import type { Runner } from "./runner.ts";

const pingMs = 30_000;
const firstReconnectMs = 250;
const slowestReconnectMs = 10_000;

/** Says "look for work". A ring while nobody waits is kept for the next wait. */
class Bell {
  #rung = new AbortController();

  ring = (): void => this.#rung.abort();

  async wait(longestMs: number): Promise<void> {
    await sleep(longestMs, undefined, { signal: this.#rung.signal }).catch(() => {});
    this.#rung = new AbortController();
  }
}

/** Resolves when the socket has closed, with whether it ever opened. */
function listenOnce({ client, project, closing }: Runner, bell: Bell): Promise<boolean> {
  const socket = new WebSocket(client.url(projectPath(project, "/wake")), {
    headers: { authorization: `Bearer ${client.login.token}` },
    handshakeTimeout: requestMs,
  });
  let [opened, answered] = [false, true];
  const hangUp = (): void => socket.terminate();
  // A connection that died without a word would otherwise look open for good.
  const pinging = setInterval(() => {
    if (!answered) return hangUp();
    answered = false;
    if (opened) socket.ping();
  }, pingMs);
  closing.addEventListener("abort", hangUp);

  socket
    .on("pong", () => {
      answered = true;
    })
    .on("message", bell.ring);
  socket
    .on("error", () => {})
    .on("open", () => {
      opened = true;
      // Something may have been approved while nobody was listening.
      bell.ring();
    });
  return new Promise((resolve) =>
    socket.on("close", () => {
      clearInterval(pinging);
      closing.removeEventListener("abort", hangUp);
      resolve(opened);
    }),
  );
}

/** Holds the project's socket until the runner closes. Without it, polling still finds the work. */
async function listen(runner: Runner, bell: Bell): Promise<void> {
  let failures = 0;
  while (!runner.closing.aborted) {
    const opened = await listenOnce(runner, bell);
    failures = opened ? 0 : failures + 1;
    const waitMs = backoffMs(failures, {
      firstMs: firstReconnectMs,
      longestMs: slowestReconnectMs,
    });
    await sleep(waitMs, undefined, { signal: runner.closing }).catch(() => {});
  }
}

const pollMs = 30_000;
const outageMs = 2000;
const declareEveryMs = 55_000;
const declarationSeconds = 600;

/** Asks the server for work on one runner's behalf. */
class Asker {
  readonly #runner: Runner;
  readonly #name: string;
  #declaredAt = 0;
  /** A claim with no answer yet. It is sent again as it was, so that a lost lease is found. */
  #unanswered: { body: object; idempotencyKey: string } | undefined;

  constructor(runner: Runner) {
    this.#runner = runner;
    this.#name = runner.options.name ?? hostname();
  }

  async declare(standing: boolean, timeoutMs = requestMs): Promise<void> {
    const { client, project, options } = this.#runner;
    const { kinds, contextBytes, costClass } = options;
    const profile = {
      name: this.#name,
      kinds,
      contextBytes,
      costClass,
      standing,
      expiresInSeconds: declarationSeconds,
    };
    await client.post(projectPath(project, "/runners"), profile, {
      signal: AbortSignal.timeout(timeoutMs),
    });
    this.#declaredAt = Date.now();
  }

  async stayKnown(): Promise<void> {
    if (Date.now() > this.#declaredAt + declareEveryMs)
      await this.declare(!this.#runner.options.once);
  }

  async claim(except: string[]): Promise<Lease | null> {
    const { client, project, options } = this.#runner;
    this.#unanswered ??= {
      body: { leaseSeconds: options.lease, runner: this.#name, except },
      idempotencyKey: randomUUID(),
    };
    const { body, idempotencyKey } = this.#unanswered;
    const signal = AbortSignal.timeout(requestMs);
    const lease = await client.post<Lease | null>(projectPath(project, "/claim"), body, {
      idempotencyKey,
      signal,
    });
    this.#unanswered = undefined;
    return lease ?? (except.length > 0 ? this.claim([]) : null);
  }
}

/** The attempts that this runner has in hand. */
class Lanes {
  allWentWell = true;
  tookAny = false;
  readonly #running = new Set<Promise<void>>();

  /** Claims until the lanes are full, or nothing is left. */
  async fill(runner: Runner, asker: Asker, onEnded: () => void): Promise<void> {
    const { streak, closing } = runner;
    await asker.stayKnown();
    for (let taken = 0; taken < runner.lanes; taken += 1) {
      const room = this.#running.size < (streak.backingOff ? 1 : runner.lanes);
      const lease =
        room &&
        !closing.aborted &&
        Date.now() >= streak.pausedUntil &&
        (await asker.claim(streak.suspects));
      if (!lease) return;

      this.tookAny = true;
      const running = runAttempt(runner, lease).then((wentWell) => {
        this.allWentWell &&= wentWell;
        this.#running.delete(running);
        onEnded();
      });
      this.#running.add(running);
    }
  }

  async emptied(): Promise<void> {
    await Promise.all(this.#running);
  }
}

/** Takes what is ready now and sees it through. False if any attempt failed. */
export async function runOnce(runner: Runner): Promise<boolean> {
  const lanes = new Lanes();
  await lanes.fill(runner, new Asker(runner), () => {}).finally(() => lanes.emptied());
  if (!lanes.tookAny) {
    const ways = "`assay requirement list` shows what is approved, and `show` why one waits.";
    runner.journal("idle", `Nothing can be claimed now. ${ways}`);
  }
  return lanes.allWentWell;
}

/** The standing wake. It ends when `closing` is aborted, or when the server turns the runner away. */
export async function stand(runner: Runner, close: () => void): Promise<void> {
  const { closing, journal } = runner;
  const [asker, lanes, bell] = [new Asker(runner), new Lanes(), new Bell()];
  closing.addEventListener("abort", bell.ring);
  const listening = listen(runner, bell);

  let outage = false;
  try {
    while (!closing.aborted) {
      const error = await lanes.fill(runner, asker, bell.ring).catch((thrown: Error) => thrown);
      if (error && !mayPass(error)) throw error;
      if (!!error !== outage)
        journal("server", error ? `${error.message} Waiting for it.` : "The server is back.");
      outage = !!error;
      await bell.wait(outage ? outageMs : pollMs);
    }
  } finally {
    close();
    await Promise.all([lanes.emptied(), listening]);
    await asker.declare(false, outageMs).catch(() => {});
  }
}
