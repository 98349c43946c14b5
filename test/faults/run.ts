import { setTimeout as sleep } from "node:timers/promises";
import { createWorkspace } from "../support/api.ts";
import { startFaultyServer } from "./harness.ts";
import { ledgerStrand } from "./ledger-strand.ts";
import { brokenPromises, lastingRecords } from "./promises.ts";
import { seeded } from "./random.ts";
import { reviewStrand } from "./review-strand.ts";

const stormRounds = 6;
const calmRoundsAtMost = 40;
const secondMs = 1000;

const faultKinds = [
  ...["d1Before", "d1After", "r2Before", "r2After", "objectCallBefore", "objectCallAfter", "evict"],
  ...["messageLost", "messageDoubled", "messageLate"],
];

/** A seed turns each kind of fault off, low or high, so that no kind always hides another. */
function ratesFor(random) {
  const rateOf = (kind) => random.pick([0, 0.01, 0.03]) * (/^(message|r2)/.test(kind) ? 6 : 1);
  return Object.fromEntries(faultKinds.map((kind) => [kind, rateOf(kind)]));
}

async function prepare(server, seed, weather) {
  const random = seeded(seed);
  const settings = { quietWindowMs: random.pick([0, 0, 30 * secondMs]), feedbackMode: "automatic" };
  const api = await createWorkspace(server, settings);
  const review = await reviewStrand(api, seeded(`${seed} review`), weather);
  const ledger = await ledgerStrand(api, seeded(`${seed} ledger`), weather);
  return { seed, api, review, ledger, rates: ratesFor(random), earlier: [] };
}

/**
 * Runs seeds side by side on one server: a storm of faults with one `kill -9`, then calm. A seed
 * fixes its story and its faults; how they interleave is left to the real scheduler.
 */
export async function runSeeds(seeds, serverOptions) {
  const server = await startFaultyServer(serverOptions);
  const weather = { stormy: true };
  const runs = await Promise.all(seeds.map((seed) => prepare(server, seed, weather)));
  const everyStrand = (act) =>
    Promise.all(runs.flatMap(({ review, ledger }) => [act(review), act(ledger)]));
  const plan = (life) =>
    Promise.all(
      runs.map(({ api, seed, rates }) =>
        server.control("plan", {
          workspaceId: api.id,
          plan: life && { seed: `${seed} ${life}`, rates },
        }),
      ),
    );

  try {
    const random = seeded(`${seeds[0]} crash`);
    const crashRound = random.upTo(stormRounds - 1);
    const reports = [];
    await plan("first");
    for (let round = 0; round < stormRounds; round++) {
      const storm = everyStrand((strand) => strand.storm(round));
      if (round === crashRound) {
        await sleep(random.upTo(60 * seeds.length));
        reports.push(await server.crash());
        await plan("second");
      }
      await storm;
      await server.skip(random.pick([5, 20, 40]) * secondMs);
    }

    weather.stormy = false;
    await plan(null);
    for (const run of runs) run.earlier = await lastingRecords(run.api);
    await everyStrand((strand) => strand.calm());

    let unended = runs;
    for (let round = 0; unended.length > 0 && round < calmRoundsAtMost; round++) {
      await server.skip((round < 4 ? 45 : 300) * secondMs);
      const ended = await Promise.all(
        unended.map(
          async ({ review, ledger }) => (await ledger.hasEnded()) & (await review.hasEnded()),
        ),
      );
      unended = unended.filter((_run, index) => !ended[index]);
    }
    // Whatever would wrongly be sent again gets its chance.
    for (let round = 0; round < 2; round++) await server.skip(300 * secondMs);

    reports.push(await server.control("report"));
    const { injected } = reports.at(-1);
    for (const kind of runs.flatMap(({ review }) => review.injected))
      injected[kind] = (injected[kind] ?? 0) + 1;

    const failures = [];
    for (const run of runs) {
      const zombies = reports
        .flatMap(({ fenced }) => fenced)
        .filter(({ workspaceId }) => workspaceId === run.api.id);
      const broken = await brokenPromises({ ...run, zombies, logs: server.logs });
      if (unended.includes(run)) broken.push(`all work ends: ${await describeUnended(run)}`);
      failures.push(...broken.map((sentence) => `seed ${run.seed}: ${sentence}`));
    }
    return { failures, reports };
  } catch (error) {
    const lastWords = server.logs.filter((line) => !line.includes("injected")).slice(-15);
    throw new Error(`seeds ${seeds} could not be run:\n${lastWords.join("\n")}`, { cause: error });
  } finally {
    await everyStrand((strand) => strand.stop());
    await server.stop();
  }
}

async function describeUnended({ api, review }) {
  const list = async (path, fields) =>
    (await api.get(path)).data.map((row) => fields.map((field) => row[field]).join(" "));
  return JSON.stringify({
    head: review.pull.head,
    events: await list("/events?limit=4", ["name", "status", "reason"]),
    reviews: await list("/reviews", ["version", "status", "stopReason", "epoch"]),
    actions: await list("/actions", ["type", "status", "reason"]),
    requirements: await list("/requirements", ["state"]),
  });
}
