import { startFaultyServer } from "../../faults/harness.ts";
import { apiClient, createWorkspace } from "../../support/api.ts";
import { fillWorkspace } from "../../support/filled.ts";
import { flawedFiles } from "../../support/flawed.ts";
import { fullScans } from "../../support/plans.ts";
import { readsOf, routesOf } from "../../support/routes.ts";
import { signedIn } from "../../workers/console/visitor.ts";
import { lifeCalls, otherWriteCalls, pageCalls } from "./calls.ts";

const pullRequests = 10;
const minuteMs = 60_000;

/** A change of about 200 lines. */
function filesOf(pull, version) {
  const lines = Array.from(
    { length: 190 },
    (_, line) => `export const rate${line} = ${pull * 1000 + line};`,
  );
  return { ...flawedFiles(version), "src/rates.js": `${lines.join("\n")}\n` };
}

/** Opened, four pushes in two bursts with five checks after each, a comment, and a merge. */
async function liveThrough(server, { repo }) {
  const pulls = [];
  const everyPull = async (act) => {
    for (const [index, pull] of pulls.entries()) await act(pull, index);
    for (let step = 0; step < 8; step++) await server.skip(minuteMs / 2);
  };
  while (pulls.length < pullRequests)
    pulls.push(await repo.openPull({ files: filesOf(pulls.length, 0) }));
  for (const burst of [0, 1, 2]) {
    await everyPull(async (pull, index) => {
      for (const push of burst ? [1, 2] : []) await pull.push(filesOf(index, burst * 2 + push));
      for (const name of ["lint", "types", "unit", "browser", "build"]) {
        await repo.check(pull.head, name, null);
        await repo.check(pull.head, name);
      }
    });
  }
  await everyPull((pull) => pull.comment("This reads well."));
  await everyPull((pull) => pull.change("merged", { state: "merged", mergeCommit: pull.head }));
}

async function usage(server) {
  const { operations } = await server.control("report");
  const { meta } = await (await server.database()).prepare("select 1").run();
  const { objects } = await (await server.bucket()).list();
  return {
    ...operations,
    d1Bytes: meta.size_after,
    r2Bytes: objects.reduce((sum, { size }) => sum + size, 0),
  };
}

/** What one pull request costs the platform over its life, and which statements scan a table. */
export async function countOperations() {
  const server = await startFaultyServer();
  await server.control("recordStatements");
  const full = await fillWorkspace(await createWorkspace(server));
  try {
    await full.patch("", { quietWindowMs: 2 * minuteMs, feedbackMode: "automatic" });
    await server.settle();
    const before = await usage(server);
    await liveThrough(server, full);
    const after = await usage(server);
    const share = ([name, value]) => [
      name,
      Math.round((value - (before[name] ?? 0)) / pullRequests),
    ];

    await full.patch(`/members/${full.author.id}`, { role: "admin" });
    const site = { ...full, ...server, browser: await signedIn(full, full.author.id) };
    const operator = apiClient(server.url, server.adminToken);
    for (const { path } of readsOf(await routesOf(server), full)) await operator.send("GET", path);
    for (const { run } of [
      ...pageCalls(site),
      ...lifeCalls(site),
      ...(await otherWriteCalls(site)),
    ])
      await run();

    const { statements } = await server.control("report");
    return {
      perPullRequest: Object.fromEntries(Object.entries(after).map(share)),
      scans: fullScans(statements),
    };
  } finally {
    full.stop();
    await server.stop();
  }
}
