import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { defaultRetention } from "../../../core/operations/retention.ts";
import { dayMs, minuteMs } from "../../../core/platform/time.ts";
import { flawedFiles } from "../../support/flawed.ts";
import { rounded, withSpread } from "../load.ts";

const stepMs = minuteMs / 2;
const checks = ["lint", "types", "unit", "browser", "build"];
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
export async function liveThrough(server, { repo }, pullRequests, checksApartMs = 0) {
  const pulls = [];
  const everyPull = async (act, pauseMs = 4 * minuteMs) => {
    for (const [index, pull] of pulls.entries()) await act(pull, index);
    for (let left = pauseMs; left > 0; left -= stepMs) await server.skip(Math.min(left, stepMs));
  };
  while (pulls.length < pullRequests)
    pulls.push(await repo.openPull({ files: filesOf(pulls.length, 0) }));
  for (const burst of [0, 1, 2]) {
    const start = async (pull, index) => {
      for (const push of burst ? [1, 2] : []) await pull.push(filesOf(index, burst * 2 + push));
      for (const name of checks) {
        await repo.check(pull.head, name, null);
        if (!checksApartMs) await repo.check(pull.head, name);
      }
    };
    await everyPull(start, checksApartMs);
    for (const name of checksApartMs ? checks : []) {
      await everyPull((pull) => repo.check(pull.head, name), checksApartMs);
    }
    await everyPull(() => {});
  }
  await everyPull((pull) => pull.comment("This reads well."));
  await everyPull((pull) => pull.change("merged", { state: "merged", mergeCommit: pull.head }));
}

/** The bytes of each table's and index's pages, with the free room in them. */
function bytesByTree({ dataFolder }) {
  const file = globSync(join(dataFolder, "d1/*/*.sqlite")).find(
    (path) => !path.endsWith("metadata.sqlite"),
  );
  using db = new DatabaseSync(file, { readOnly: true });
  const trees = db.prepare("select name, sum(pgsize) as bytes from dbstat group by name");
  return new Map(trees.all().map(({ name, bytes }) => [name, bytes]));
}

async function usage(server) {
  const { operations } = await server.control("report");
  const bucket = await server.bucket();
  let r2Bytes = 0;
  for (let page = { truncated: true }; page.truncated; ) {
    page = await bucket.list({ cursor: page.cursor });
    for (const { size } of page.objects) r2Bytes += size;
  }
  return { ...operations, r2Bytes };
}

/** A statement as its verb and its first table. */
export function nameOf(sql) {
  const table = /\b(?:from|into|update) "?(?!json_each)(\w+)/i.exec(sql)?.[1];
  return `${sql.trim().split(/\s/, 1)[0]} ${table}`;
}

function largestFirst(pairs, unit, pullRequests) {
  return [...Map.groupBy(pairs, ([name]) => name)]
    .map(([name, all]) => [name, sum(all.map(([, value]) => value))])
    .map(([name, total]) => ({ name, [unit]: rounded(total / pullRequests, 1) }))
    .filter((row) => row[unit] > 0)
    .sort((a, b) => b[unit] - a[unit]);
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

/** The sweep moves some records out of D1 once they are this old. */
const warmDays = 31;

/** Lets the sweep catch up on what has aged, and gives those of its calls that moved events. */
async function age(server) {
  await server.skip(warmDays * dayMs);
  const moves = [];
  for (let more = true; more; ) {
    await server.control("trips");
    await server.sweep();
    await server.settle();
    const { trips } = await server.control("trips");
    const own = trips.filter(({ what }) => /^delete event_bundles/.test(nameOf(what[0] ?? "")));
    moves.push(...own);
    more = own.length > 0;
    await server.skip(dayMs);
  }
  return moves;
}

/** Some pull requests live side by side, and then grow old. */
async function countWave(server, full, { pulls, checksApartMs }) {
  const [before, treesBefore] = [await usage(server), bytesByTree(server)];
  await server.control("trips");
  await liveThrough(server, full, pulls, checksApartMs);
  const { trips } = await server.control("trips");
  const [after, atMerge] = [await usage(server), bytesByTree(server)];
  const moves = await age(server);

  const grown = (trees) => [...trees].map(([name, bytes]) => [name, bytes - treesBefore.get(name)]);
  const total = (pairs) => sum(pairs.map(([, value]) => value));
  const calls = [...trips.filter(({ kind }) => kind === "d1"), ...moves];
  const bytes = grown(bytesByTree(server));
  const rows = calls.flatMap(({ what, rows = [] }) =>
    what.map((sql, index) => [nameOf(sql), rows[index] ?? 0]),
  );
  const used = Object.entries(after).map(([name, value]) => [name, value - (before[name] ?? 0)]);
  return {
    totals: {
      ...Object.fromEntries(used),
      d1Calls: calls.length,
      d1RowsWritten: total(rows),
      d1BytesAtMerge: total(grown(atMerge)),
      d1BytesOnceOld: total(bytes),
    },
    bytes,
    rows,
    calls: calls.map(({ from, what }) => [
      `${from}: ${[...new Set(what.map(nameOf))].join(", ")}`,
      1,
    ]),
  };
}

/** What one more pull request costs the platform, and where that goes in D1. */
export async function countLife(server, full, { waves, ...life }) {
  // The first wave pays for what is stored once, such as a connection's recent deliveries.
  const counted = [];
  while (counted.length <= waves) counted.push(await countWave(server, full, life));
  counted.shift();

  const pullRequests = waves * life.pulls;
  const shares = (name) => counted.map(({ totals }) => (totals[name] ?? 0) / life.pulls);
  const names = Object.keys(counted[0].totals);
  const means = Object.fromEntries(
    names.map((name) => [name, Math.round(sum(shares(name)) / waves)]),
  );
  const warm = warmDays / defaultRetention.workDays;
  const d1Bytes = Math.round(warm * means.d1BytesAtMerge + (1 - warm) * means.d1BytesOnceOld);
  const where = (unit) =>
    largestFirst(
      counted.flatMap((wave) => wave[unit]),
      unit,
      pullRequests,
    );
  return {
    perPullRequest: { ...means, d1Bytes },
    overWaves: Object.fromEntries(names.map((name) => [name, withSpread(shares(name), 0)])),
    bytes: where("bytes"),
    rows: where("rows"),
    calls: where("calls"),
  };
}
