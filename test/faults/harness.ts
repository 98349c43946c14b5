import { subscribe } from "node:diagnostics_channel";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { newAdminToken, newSecrets } from "../../cli/operations/server/secrets.ts";
import { apiClient } from "../support/api.ts";
import { scratchFolder } from "../support/cli.ts";
import { startServer } from "../support/runtime.ts";

const children = [];
subscribe("child_process", ({ process: child }) => children.push(child));

/** Starts are made one at a time, so that each knows which workerd is its own. */
let starting = Promise.resolve();

function startOwn(options, start = startServer) {
  const started = starting.then(async () => {
    children.length = 0;
    const server = await start(options);
    return { ...server, workerd: children.findLast((child) => /workerd/.test(child.spawnfile)) };
  });
  starting = started.catch(() => {});
  return started;
}

/**
 * The real worker behind `test/faults/worker`, with its state on disk. With `startFirst`, another
 * version's `startServer` runs until the first crash.
 */
export async function startFaultyServer({
  entry = "test/faults/worker/entry.ts",
  startFirst,
} = {}) {
  const adminToken = newAdminToken();
  const logs = [];
  const variables = newSecrets(adminToken);
  const onLog = (line) => {
    logs.push(line);
    if (process.env.ASSAY_TEST_LOGS) console.error(line);
  };
  const options = { entry, variables, onLog, dataFolder: scratchFolder() };

  let running = await startOwn(options, startFirst);
  let aheadMs = 0;
  const skips = [];
  const { url } = running;
  const control = (name, input = {}) => apiClient(url).post(`/faults/${name}`, input);

  /** Waits until no call of the worker's is in flight. */
  const settle = () => control("settle", { patienceMs: 15_000 });

  async function moveClock(ms) {
    const at = Date.now();
    ({ aheadMs } = await control("skip", { ms }));
    skips.push({ at, aheadMs });
  }

  return {
    url,
    adminToken,
    logs,
    dataFolder: options.dataFolder,
    control,
    settle,
    sweep: () => running.sweep(),
    stop: () => running.stop(),
    database: () => running.miniflare.getD1Database("RECORDS"),
    bucket: () => running.miniflare.getR2Bucket("BLOBS"),
    /** Moves the worker's clock on, and lets what has come due happen. */
    async skip(ms) {
      if (await settle()) await moveClock(ms);
      await settle();
    },
    /** Moves the clock on without waiting for quiet, as when a test is holding a call. */
    async pass(ms) {
      await moveClock(ms);
      await sleep(100);
    },
    /** The latest that the worker's clock can have shown at a real moment. */
    clockAt: (moment) => moment + (skips.findLast(({ at }) => at <= moment)?.aheadMs ?? 0),
    /** `kill -9`, then a start on the same state and port. Gives what the old process had seen. */
    async crash({ whileDown } = {}) {
      const report = await control("report");
      running.workerd.kill("SIGKILL");
      await once(running.workerd, "exit");
      await running.stop().catch(() => {});
      await whileDown?.();
      variables.TEST_CLOCK_AHEAD_MS = String(aheadMs);
      running = await startOwn({ ...options, port: Number(new URL(url).port) });
      await control("restore", report);
      return report;
    },
  };
}
