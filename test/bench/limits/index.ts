import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createWorkspace } from "../../support/api.ts";
import { startServer } from "../../support/runtime.ts";
import { openInspector } from "../inspector.ts";
import { loads } from "./loads.ts";

const megabyte = 1024 * 1024;

/** The CPU time of the one thread that runs every workspace's requests. It needs Linux. */
function workerdClock() {
  const pid = readFileSync(`/proc/self/task/${process.pid}/children`, "utf8")
    .trim()
    .split(" ")
    .findLast((child) => readFileSync(`/proc/${child}/comm`, "utf8").startsWith("workerd"));
  return () => Number(readFileSync(`/proc/${pid}/schedstat`, "utf8").split(" ")[0]) / 1e6;
}

/** Puts one load on a new server, while another workspace keeps asking for its list of reviews. */
export async function measure(name, size) {
  // With no limit, V8 lets garbage pile up. Under this one it collects, or the worker dies.
  process.env.MINIFLARE_WORKERD_V8_FLAGS = "--max-old-space-size=96 --max-semi-space-size=4";
  const server = await startServer({ inspect: true, onLog() {} });
  delete process.env.MINIFLARE_WORKERD_V8_FLAGS;
  const inspector = await openInspector(server);
  try {
    const cpuMs = workerdClock();
    const [api, other] = [
      await createWorkspace(server, { quietWindowMs: 0, feedbackMode: "off" }),
      await createWorkspace(server),
    ];
    await other.get("/reviews");

    let [peakBytes, waitMs, loaded] = [0, 0, true];
    const repeat = async (sample) => {
      for (; loaded; await sleep(10)) await sample();
    };
    await Promise.all([
      loads[name](api, size).finally(() => {
        loaded = false;
      }),
      repeat(async () => {
        peakBytes = Math.max(peakBytes, await inspector.usedBytes());
      }),
      repeat(async () => {
        const before = cpuMs();
        await other.get("/reviews");
        waitMs = Math.max(waitMs, cpuMs() - before);
      }),
    ]);
    return { load: name, size, peakMb: Math.ceil(peakBytes / megabyte), waitMs: Math.ceil(waitMs) };
  } finally {
    inspector.close();
    await server.stop();
  }
}

/** `npm run bench -- limits [PATTERN] [SIZE]` runs only the loads whose names match. */
export async function run([word = "", only]) {
  const rows = [];
  for (const name of Object.keys(loads).filter((each) => new RegExp(word).test(each))) {
    for (const size of only ? [Number(only)] : [1, 10]) {
      const failed = (error) => ({
        load: name,
        size,
        peakMb: Infinity,
        waitMs: Infinity,
        error: String(error),
      });
      rows.push(await measure(name, size).catch(failed));
      console.error(JSON.stringify(rows.at(-1)));
    }
  }

  const worst = (field) => Math.max(...rows.map((row) => row[field]));
  return {
    loads: rows,
    targets: [
      {
        measure: "heap and buffers (MB)",
        target: "≤ 128",
        value: worst("peakMb"),
        met: worst("peakMb") <= 128,
      },
      {
        measure: "another workspace's wait (ms of CPU)",
        target: "< 1000",
        value: worst("waitMs"),
        met: worst("waitMs") < 1000,
      },
    ],
  };
}
