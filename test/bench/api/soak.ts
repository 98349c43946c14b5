import { setTimeout as sleep } from "node:timers/promises";
import { createWorkspace } from "../../support/api.ts";
import { scratchFolder } from "../../support/cli.ts";
import { advanceRequirement, fillWorkspace } from "../../support/filled.ts";
import { flawedFiles } from "../../support/flawed.ts";
import { startServer } from "../../support/runtime.ts";
import { openInspector } from "../inspector.ts";
import { median, rounded } from "../load.ts";

const megabyte = 2 ** 20;
const roundMs = 1000;

/** Each second a new pull request is reviewed and posted on, and a requirement is taken to its constat. */
export async function soak(minutes) {
  const server = await startServer({ dataFolder: scratchFolder(), inspect: true });
  const full = await fillWorkspace(await createWorkspace(server));
  await full.patch("", { feedbackMode: "automatic" });
  const runner = full.as(full.tokens.runner);
  const inspector = await openInspector(server);

  const heapMb = [];
  let rounds = 0;
  for (const startedAt = Date.now(); heapMb.length < 10; rounds++) {
    await Promise.all([
      sleep(roundMs),
      full.repo.openPull({ files: flawedFiles(rounds) }),
      advanceRequirement(full, runner, full.project.slug, `part${rounds}`, "verified"),
      full.get("/reviews"),
    ]);
    if (rounds % 60 === 0) await server.sweep();
    if (Date.now() - startedAt < ((heapMb.length + 1) * minutes * 60_000) / 10) continue;

    // Taking a snapshot is the one way to make workerd collect its garbage.
    await inspector.send("HeapProfiler.takeHeapSnapshot");
    heapMb.push(rounded((await inspector.usedBytes()) / megabyte, 1));
  }
  inspector.close();
  full.stop();
  await server.stop();

  const growth = rounded(median(heapMb.slice(7)) / median(heapMb.slice(2, 5)));
  return { rounds, heapMbByTenth: heapMb.join(" "), growth };
}
