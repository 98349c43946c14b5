import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { flawedFiles } from "../../support/flawed.ts";
import { rounded } from "../load.ts";

const minuteMs = 60_000;
export const lifeSettings = { quietWindowMs: 2 * minuteMs, feedbackMode: "automatic" };

/** A change of about 200 lines. */
export function filesOf(pull, version) {
  const lines = Array.from(
    { length: 190 },
    (_, line) => `export const rate${line} = ${pull * 1000 + line};`,
  );
  return { ...flawedFiles(version), "src/rates.js": `${lines.join("\n")}\n` };
}

/** Opened, four pushes in two bursts with five checks after each, a comment, and a merge. */
export async function liveThrough(server, { repo }, pullRequests) {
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

/** The bytes that each table's and index's entries take up, without their pages' free room. */
function bytesByTree({ dataFolder }) {
  const file = globSync(join(dataFolder, "d1/*/*.sqlite")).find(
    (path) => !path.endsWith("metadata.sqlite"),
  );
  using db = new DatabaseSync(file, { readOnly: true });
  const trees = db.prepare("select name, sum(pgsize - unused) as bytes from dbstat group by name");
  return new Map(trees.all().map(({ name, bytes }) => [name, bytes]));
}

async function usage(server) {
  const { operations } = await server.control("report");
  const { meta } = await (await server.database()).prepare("select 1").run();
  const bucket = await server.bucket();
  let r2Bytes = 0;
  for (let page = { truncated: true }; page.truncated; ) {
    page = await bucket.list({ cursor: page.cursor });
    for (const { size } of page.objects) r2Bytes += size;
  }
  return { ...operations, d1Bytes: meta.size_after, r2Bytes };
}

/** A statement as its verb and its first table. */
export function nameOf(sql) {
  const table = /\b(?:from|into|update) "?(?!json_each)(\w+)/i.exec(sql)?.[1];
  return `${sql.trim().split(/\s/, 1)[0]} ${table}`;
}

function largestFirst(pairs, unit, pullRequests) {
  return [...Map.groupBy(pairs, ([name]) => name)]
    .map(([name, all]) => [name, all.reduce((sum, [, value]) => sum + value, 0)])
    .map(([name, total]) => ({ name, [unit]: rounded(total / pullRequests, 1) }))
    .filter((row) => row[unit] > 0)
    .sort((a, b) => b[unit] - a[unit]);
}

/** What one pull request costs the platform over its life, and where that goes in D1. */
export async function countLife(server, full, pullRequests) {
  await server.settle();
  const [before, treesBefore] = [await usage(server), bytesByTree(server)];
  await server.control("trips");
  await liveThrough(server, full, pullRequests);
  const { trips } = await server.control("trips");
  const [after, trees] = [await usage(server), bytesByTree(server)];

  const share = ([name, value]) => [name, Math.round((value - (before[name] ?? 0)) / pullRequests)];
  const calls = trips.filter(({ kind }) => kind === "d1");
  const grown = [...trees].map(([name, bytes]) => [name, bytes - treesBefore.get(name)]);
  const written = calls.flatMap(({ what, rows = [] }) =>
    what.map((sql, index) => [nameOf(sql), rows[index] ?? 0]),
  );
  const made = calls.map(({ from, what }) => [
    `${from}: ${[...new Set(what.map(nameOf))].join(", ")}`,
    1,
  ]);
  return {
    perPullRequest: Object.fromEntries(Object.entries(after).map(share)),
    bytes: largestFirst(grown, "bytes", pullRequests),
    rows: largestFirst(written, "rows", pullRequests),
    calls: largestFirst(made, "calls", pullRequests),
  };
}
