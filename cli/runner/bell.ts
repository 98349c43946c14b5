import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { projectPath } from "../requirements/project.ts";
import { requestMs } from "./holding.ts";
import type { Runner } from "./runner.ts";

const pingMs = 30_000;
const firstReconnectMs = 250;
const slowestReconnectMs = 10_000;

/** Says "look for work". A ring while nobody waits is kept for the next wait. */
export class Bell {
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
export async function listen(runner: Runner, bell: Bell): Promise<void> {
  let waitMs = firstReconnectMs;
  while (!runner.closing.aborted) {
    const opened = await listenOnce(runner, bell);
    waitMs = opened ? firstReconnectMs : Math.min(waitMs * 2, slowestReconnectMs);
    await sleep(waitMs, undefined, { signal: runner.closing }).catch(() => {});
  }
}
