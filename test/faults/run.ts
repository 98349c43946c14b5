import { rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { createWorkspace } from "../support/api.ts";
import { listAll } from "./client.ts";
import { startFaultyServer } from "./harness.ts";
import { ledgerStrand } from "./ledger-strand.ts";
import { bystander, hopeless } from "./neighbours.ts";
import { broken, lastingRecords, neighbourPromises, promises, recordsOf } from "./promises.ts";
import { pullStrand } from "./pull-strand.ts";
import { seeded } from "./random.ts";

const stormRounds = 10;
const calmRoundsAtMost = 40;
const secondMs = 1000;
const dayMs = 86_400 * secondMs;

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
  const story = await pullStrand(api, random.fork("pull"), weather);
  const ledger = await ledgerStrand(api, random.fork("ledger"), weather);
  return { seed, api, story, ledger, rates: ratesFor(random), earlier: [], errors: [] };
}

/** Acts in both strands of a seed. What one throws fails that seed, and the others go on. */
function play(run, act) {
  const attempt = (strand) => act(strand).catch((error) => void run.errors.push(error.stack));
  return Promise.all([run.story, run.ledger].map(attempt));
}

function setFaults(server, runs, life) {
  return Promise.all(
    runs.map(({ api, seed, rates }) =>
      server.control("plan", {
        workspaceId: api.id,
        plan: life && { seed: `${seed} ${life}`, rates },
      }),
    ),
  );
}

/** Gives the round of the crash, and what the worker had seen by then. */
async function storm(server, runs, neighbour) {
  const random = seeded(`${runs[0].seed} crash`);
  const crash = { round: random.upTo(stormRounds - 1), report: null };
  await setFaults(server, runs, "first");
  for (let round = 0; round < stormRounds; round++) {
    const playing = runs.map((run) => play(run, (strand) => strand.storm(round)));
    playing.push(neighbour.storm());
    if (round === crash.round) {
      await sleep(random.upTo(60 * runs.length));
      crash.report = await server.crash();
      await setFaults(server, runs, "second");
    }
    await Promise.all(playing);
    // What comes due runs on into the next round, since a storm is slow to fall quiet.
    const ms = random.pick([5, 20, 40]) * secondMs;
    if (await server.settle()) await server.pass(ms);
  }
  return crash;
}

/** Plays each story to its end. */
async function calm(server, runs) {
  await setFaults(server, runs, null);
  for (const run of runs) run.earlier = await lastingRecords(run.api);
  await Promise.all(runs.map((run) => play(run, (strand) => strand.calm())));

  for (let round = 0; round < calmRoundsAtMost; round++) {
    const unended = runs.filter(({ ended, errors }) => !ended && errors.length === 0);
    if (unended.length === 0) return;
    await server.skip((round < 8 ? 45 : 300) * secondMs);
    await Promise.all(
      unended.map(async (run) => {
        run.ended = (await play(run, (strand) => strand.hasEnded())).every(Boolean);
      }),
    );
  }
}

/** Whatever would wrongly be sent again gets its chance. Gives the time from which all must rest. */
async function rest(server, doomed) {
  for (const ms of [300 * secondMs, 300 * secondMs, 8 * dayMs]) await server.skip(ms);
  for (let round = 0; round < 2 * calmRoundsAtMost && !(await doomed.hasEnded()); round++) {
    await server.skip(600 * secondMs);
  }
  await server.skip(dayMs);
  const restsFrom = Date.now();
  await server.skip(dayMs);
  return restsFrom;
}

/**
 * Runs seeds side by side on one server: a storm of faults with one `kill -9`, then calm. A seed
 * fixes its story and its faults; how they interleave is left to the real scheduler.
 */
export async function runSeeds(seeds, serverOptions) {
  const server = await startFaultyServer(serverOptions);
  const weather = {
    stormy: true,
    stormRounds,
    unlessCrashed(error) {
      if (!weather.stormy) throw error;
    },
  };
  const started = [];

  try {
    const runs = await Promise.all(seeds.map((seed) => prepare(server, seed, weather)));
    const [neighbour, doomed] = await Promise.all([bystander(server), hopeless(server)]);
    started.push(neighbour, doomed, ...runs.map(({ story }) => story));

    const crash = await storm(server, runs, neighbour);
    weather.stormy = false;
    await calm(server, runs);
    const restsFrom = await rest(server, doomed);

    const reports = [crash.report, await server.control("report")];
    const fenced = reports.flatMap((report) => report.fenced);
    const { logs, clockAt } = server;
    const records = [];
    for (const run of runs) {
      const zombies = fenced.filter(({ workspaceId }) => workspaceId === run.api.id);
      records.push(await recordsOf({ ...run, zombies, logs, clockAt, restsFrom }));
    }
    const neighbours = {
      answersByRound: neighbour.answersByRound,
      crashRound: crash.round,
      doomed,
      doomedActions: await listAll(doomed.api, "/actions"),
      doomedReviews: await listAll(doomed.api, "/reviews"),
      restsFrom,
    };

    const failures = [
      ...records.flatMap((seen) =>
        broken(promises, seen).map((how) => `seed ${seen.seed}: ${how}`),
      ),
      ...broken(neighbourPromises, neighbours).map((how) => `${nameOf(seeds)}: ${how}`),
    ];
    const injected = [
      "crash",
      ...runs.flatMap(({ story }) => story.injected),
      ...reports.flatMap(({ injected }) =>
        Object.entries(injected).flatMap(([kind, times]) => Array(times).fill(kind)),
      ),
    ];
    return { failures, injected, reports, records, neighbours };
  } catch (error) {
    const lastWords = server.logs.filter((line) => !line.includes("injected")).slice(-15);
    throw new Error(`${nameOf(seeds)} could not be run:\n${lastWords.join("\n")}`, {
      cause: error,
    });
  } finally {
    for (const one of started) one.stop();
    await server.stop();
    rmSync(server.dataFolder, { recursive: true });
  }
}

export const nameOf = (seeds) => `seeds ${seeds[0]} to ${seeds.at(-1)}`;
