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

  const samples = [];
  let rounds = 0;
  for (const endsAt = Date.now() + minutes * 60_000; Date.now() < endsAt; rounds++) {
    await Promise.all([
      sleep(roundMs),
      full.repo.openPull({ files: flawedFiles(rounds) }),
      advanceRequirement(full, runner, full.project.slug, `part${rounds}`, "verified"),
      full.get("/reviews"),
    ]);
    if (rounds % 60 === 0) await server.sweep();
    samples.push(await inspector.usedBytes());
  }
  inspector.close();
  full.stop();
  await server.stop();

  // The heap rises and falls with collection, so the low points of each tenth are what is compared.
  const size = Math.floor(samples.length / 10);
  const lows = Array.from({ length: 10 }, (_, tenth) =>
    rounded(Math.min(...samples.slice(tenth * size, (tenth + 1) * size)) / megabyte, 1),
  );
  return {
    rounds,
    heapMbByTenth: lows.join(" "),
    growth: rounded(median(lows.slice(7)) / median(lows.slice(2, 5))),
  };
}
