import { once } from "node:events";
import { Command, Option } from "commander";
import { wholeNumber } from "../../../cli/platform/terminal.ts";
import { newMachine, newRemote } from "../../cli/ledger/rig.ts";
import { median, percentile, rounded, timed } from "../load.ts";
import { openBoard } from "./board.ts";
import { copyRequirement } from "./fill.ts";

const repositoryFiles = 300;
const racers = 50;
const raced = 1000;
const sizes = [1000, 100_000];
const timedClaims = 150;
const rehearsedClaims = 20;

/** From sending the approval to the agent's first line of output, through the real runner and git. */
async function wakeTimes(approvals) {
  const board = await openBoard(3);
  const files = Array.from({ length: repositoryFiles }, (_, index) => [
    `src/${index % 20}/${index}.ts`,
    `// ${index}\n`.repeat(200),
  ]);
  const runner = newMachine(board, newRemote(Object.fromEntries(files))).run(
    "echo up | tee new.txt",
  );
  const says = async (words) => {
    while (!runner.said.includes(words))
      await once(runner.stdout, "data", { signal: AbortSignal.timeout(60_000) });
  };

  try {
    await says("Taking work");
    const times = [];
    for (let index = 0; index < approvals; index += 1) {
      const draft = await board.draft(`repo/area-${index}`);
      const { ms } = await timed(() =>
        Promise.all([board.approve(draft), says(`${draft.reference} | up`)]),
      );
      times.push(ms);
      await says(`${draft.reference}: The attempt has completed`);
    }
    return times;
  } finally {
    runner.kill("SIGINT");
    await runner;
    await board.server.stop();
  }
}

async function race() {
  const board = await openBoard(racers);
  try {
    await board.approveMany(Array.from({ length: raced }, (_, index) => `repo/area-${index}`));
    const runners = await Promise.all(
      Array.from({ length: racers }, () => board.api.agent("runner")),
    );
    const claimed = [];
    const { ms } = await timed(() =>
      Promise.all(
        runners.map(async ({ token }) => {
          for (let lease = await board.claim(token); lease; lease = await board.claim(token)) {
            claimed.push(lease.requirementId);
            await board.finish(lease);
          }
        }),
      ),
    );
    const distinct = new Set(claimed).size;
    return {
      doubled: claimed.length - distinct,
      unclaimed: raced - distinct,
      perSecond: (claimed.length / ms) * 1000,
    };
  } finally {
    await board.server.stop();
  }
}

/** Half accepted, a tenth in draft, and the rest approved and waiting. */
async function boardOfSize(size) {
  const board = await openBoard(3);
  const accepted = await board.approve(await board.draft("repo/own-area"));
  await board.finish(await board.claim());
  const { door } = await board.api.get(`/requirements/${accepted.id}`);
  await board.api.post(`/requirements/${accepted.id}/verdicts`, {
    decision: "accept",
    reason: "Fine.",
    doorDigest: door.digest,
  });

  await copyRequirement(board, accepted, size * 0.5 - 1);
  await copyRequirement(board, await board.draft("repo/own-area"), size * 0.1 - 1);
  await copyRequirement(
    board,
    await board.approve(await board.draft("repo/own-area")),
    size * 0.4 - 1,
  );
  return board;
}

/** The sizes take turns, claim by claim, so that a busy moment slows both. */
async function claimTimes(boards) {
  const times = boards.map(() => []);
  for (let index = 0; index < rehearsedClaims + timedClaims; index += 1) {
    for (const [place, board] of boards.entries()) {
      const { result, ms } = await timed(board.claim);
      if (index >= rehearsedClaims) times[place].push(ms);
      await board.finish(result);
    }
  }
  return times.map(median);
}

const parts = {
  async start({ approvals }) {
    console.error("Timing approval to agent start");
    const wake = await wakeTimes(approvals);
    const p95 = percentile(wake, 0.95);
    const measure = "approval to agent start, p95 (ms)";
    return {
      target: { measure, value: rounded(p95, 0), target: "< 1000", met: p95 < 1000 },
      measurements: [
        { measure: "approval to agent start, median (ms)", value: rounded(median(wake), 0) },
      ],
    };
  },

  async race() {
    console.error(`Racing ${racers} runners for ${raced} requirements`);
    const { doubled, unclaimed, perSecond } = await race();
    const measure = `double claims, ${racers} runners and ${raced} requirements`;
    return {
      target: { measure, value: doubled, target: "0", met: doubled === 0 && unclaimed === 0 },
      measurements: [
        { measure: "requirements left unclaimed by the race", value: unclaimed },
        {
          measure: "claim, checkpoint and finish in the race (a second)",
          value: rounded(perSecond, 1),
        },
      ],
    };
  },

  async claims() {
    console.error(`Timing claims among ${sizes.join(" and ")} requirements`);
    const boards = [await boardOfSize(sizes[0]), await boardOfSize(sizes[1])];
    const [small, large] = await claimTimes(boards).finally(() =>
      Promise.all(boards.map(({ server }) => server.stop())),
    );
    const growth = large / small;
    const measure = "claim at 100,000 requirements / at 1,000";
    return {
      target: { measure, value: rounded(growth), target: "<= 1.5", met: growth <= 1.5 },
      measurements: [
        { measure: "claim at 1,000, median (ms)", value: rounded(small) },
        { measure: "claim at 100,000, median (ms)", value: rounded(large) },
      ],
    };
  },
};

export async function run(args) {
  const options = new Command("npm run bench -- ledger")
    .addOption(new Option("--only <parts...>", "by default all").choices(Object.keys(parts)))
    .option("--approvals <count>", "how many starts are timed", wholeNumber, 40)
    .parse(args, { from: "user" })
    .opts();

  const results = [];
  for (const name of options.only ?? Object.keys(parts)) results.push(await parts[name](options));
  return {
    targets: results.map(({ target }) => target),
    measurements: results.flatMap(({ measurements }) => measurements),
  };
}
