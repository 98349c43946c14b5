import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Command } from "commander";
import { execaSync } from "execa";
import { launcher } from "../../../cli/platform/launch/build.js";
import { wholeNumber } from "../../../cli/platform/terminal.ts";
import { atMost, median, rounded, withSpread } from "../load.ts";
import { measure } from "./measure.ts";
import { peersByTool } from "./peers.ts";

const gapKinds = ["untested_line", "unnoticed_break"];
const nameOf = ({ repo, commit }) => `${basename(repo)} ${commit.slice(0, 7)}`;
const ran = (...runs) => runs.every((run) => run && !run.failure);

/** For each line with a gap by the peer, whether Assay reports one there too. */
function agreement({ assay, peer }) {
  const { findings, omitted } = assay.proof;
  const ours = [...findings, ...omitted].filter(({ kind }) => gapKinds.includes(kind));
  const lines = new Map(peer.gaps.map((gap) => [`${gap.path}:${gap.line}`, gap]));
  return [...lines.values()].map(({ path, line }) =>
    ours.some((our) => our.path === path && our.line <= line && line <= (our.endLine ?? our.line)),
  );
}

function commitRow(row) {
  const { assay, peer, again } = row;
  const seconds = (run) => (ran(run) ? `${run.wall} (${run.cpu})` : "");
  const found = ran(assay, peer) && agreement(row);
  return {
    commit: nameOf(row),
    lines: row.lines,
    "assay, s (CPU)": seconds(assay),
    "peer, s (CPU)": seconds(peer),
    note: peer?.mutants === 0 ? "the peer had no mutant" : "",
    "gap lines": found ? `${found.filter(Boolean).length} of ${found.length}` : "",
    "again, s": seconds(again?.assay),
    "suite, s": seconds(again?.suite),
    "own tests, s": seconds(again?.ownTests),
  };
}

function summarise(rows) {
  const compared = rows.filter(({ assay, peer }) => ran(assay, peer));
  const targets = [];
  const ratios = [];

  for (const [tool, group] of Map.groupBy(compared, (row) => row.tool)) {
    const { name, target } = peersByTool[tool];
    const [wall, cpu] = ["wall", "cpu"].map((time) =>
      group.map(({ assay, peer }) => assay[time] / peer[time]),
    );
    const of = `${name}'s time, under ${tool}`;
    ratios.push({ of, commits: group.length, wall: withSpread(wall, 2), cpu: withSpread(cpu, 2) });
    if (target) targets.push(atMost(`share of ${of}`, rounded(median(wall)), target));
  }

  for (const [plain, of] of [
    ["suite", "a plain run of the suite"],
    ["ownTests", "a plain run of the commit's own tests"],
  ]) {
    const agains = rows.map(({ again }) => again).filter((each) => ran(each?.assay, each?.[plain]));
    if (agains.length === 0) continue;
    const [wall, cpu] = ["wall", "cpu"].map((time) =>
      agains.map((each) => each.assay[time] / each[plain][time]),
    );
    ratios.push({ of, commits: agains.length, wall: withSpread(wall, 2), cpu: withSpread(cpu, 2) });
    targets.push(atMost(`a second proof, against ${of}`, rounded(median(wall)), 3));
  }

  const lines = compared.flatMap(agreement);
  if (lines.length > 0) {
    const value = rounded(lines.filter(Boolean).length / lines.length);
    const measure = `share found of the peers' ${lines.length} gap lines`;
    targets.push({ measure, value, target: 0.9, met: value >= 0.9 });
  }

  const unmeasured = rows.flatMap((row) =>
    Object.entries({ both: row.skipped, assay: row.assay?.failure, peer: row.peer?.failure })
      .filter(([, why]) => why)
      .map(([side, why]) => ({ commit: nameOf(row), side, why: why.replaceAll(/\s+/g, " ") })),
  );
  const unproved = unmeasured.filter(({ side }) => side === "assay").length;
  targets.push(atMost("commits that Assay could not prove", unproved, 0));
  return { targets, commits: rows.map(commitRow), ratios, unmeasured };
}

export async function run(args) {
  const options = new Command("npm run bench -- prove")
    .requiredOption("--clones <file>", "JSON: [{repo, tool, commits, test}]")
    .requiredOption("--out <file>", "gains a line for each commit; those in it are not run again")
    .option(
      "--peers <folder>",
      "where cargo-mutants and gremlins are",
      (path) => resolve(path),
      ".",
    )
    .option("--pit <version>", "of PIT, for Maven to run")
    .option("--tool <names...>", "only the clones that these test")
    .option("--commits <count>", "at most, from each clone", wholeNumber)
    .option("--once", "make no second proof, and no plain runs")
    .option("--limit <seconds>", "for each run", wholeNumber, 300)
    .parse(args, { from: "user" })
    .opts();

  // The command that is running hears the signal too, and the clone is then put back.
  const stopping = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stopping.abort());
  // The first run of a version builds it.
  execaSync(process.execPath, [launcher, "--help"]);

  const kept = existsSync(options.out) ? readFileSync(options.out, "utf8").split("\n") : [];
  const earlier = kept.filter(Boolean).map((line) => JSON.parse(line));
  const clones = JSON.parse(readFileSync(options.clones, "utf8")).filter(
    ({ tool }) => options.tool?.includes(tool) ?? true,
  );

  const rows = [];
  for (const clone of clones) {
    for (const commit of clone.commits.slice(0, options.commits)) {
      let row = earlier.find((each) => each.commit === commit);
      if (!row) {
        console.error(nameOf({ repo: clone.repo, commit }));
        row = await measure(clone, commit, rows.length, { ...options, signal: stopping.signal });
        appendFileSync(options.out, `${JSON.stringify(row)}\n`);
      }
      rows.push(row);
    }
  }
  return summarise(rows);
}
