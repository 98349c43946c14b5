import { startGitHub } from "../../servers/github.ts";
import { assay, scratchFolder } from "../../support/cli.ts";
import { checkOut, conflict, discount, jobEnvironment, shop } from "../../support/job.ts";
import { median, rounded, withSpread } from "../load.ts";

const targetMs = 2000;

const numbered = (count, file) =>
  Object.fromEntries(Array.from({ length: count }, (_, at) => file(at)));
const source = (at) => [
  `src/rate${at}.js`,
  `export function rate(count) {\n  return count > ${at} ? count * 9 : count;\n}\n`,
];
const tested = (at) => [
  `test/rate${at}.test.js`,
  `import assert from "node:assert";\nimport { test } from "node:test";\nimport { rate } from "../src/rate${at}.js";\n\ntest("rates ${at}", () => assert.equal(rate(100), 900));\n`,
];

const changes = {
  "prose alone": { "README.md": "# Shop\n\nIt sells things.\n" },
  "an untested line": discount,
  "a line note": { ...discount, ...conflict },
  "eight problems": {
    ...discount,
    ...numbered(8, (at) => [`notes${at}.txt`, conflict["notes.txt"]]),
  },
  "code with its test": { ...numbered(1, source), ...numbered(1, tested) },
  "40 files": numbered(40, source),
};

async function timed(args, options) {
  const startedAt = performance.now();
  const env = { ...options.env, XDG_CACHE_HOME: scratchFolder() };
  const { exitCode, stderr } = await assay(args, { ...options, env });
  if (exitCode !== 0 && exitCode !== 1) throw new Error(`assay ${args.join(" ")}: ${stderr}`);
  return performance.now() - startedAt;
}

/**
 * The time of a whole job that posts its first comment to a loopback GitHub, with no model and with
 * its tests contained, less that of `assay prove` on the same change.
 */
export async function timeCi(rounds) {
  const github = await startGitHub();
  const repo = github.createRepository("acme/shop", shop);
  const rows = [];
  for (const [change, files] of Object.entries(changes)) {
    const pull = await repo.openPull({ files });
    const cwd = checkOut(`file://${repo.remote}`, pull.head);
    const env = { ...jobEnvironment(github, repo, pull), ASSAY_FORGE_TOKEN: github.token };
    // It deepens the clone, and leaves each verb's bytecode.
    await timed(["ci", "--dry-run", "--no-proof"], { cwd, env });

    const pairs = [];
    for (let round = 0; round < rounds; round++) {
      pull.notes.length = 0;
      pull.comments.length = 0;
      const prove = await timed(["prove", `${pull.base}..${pull.head}`], { cwd });
      pairs.push({ prove, ci: await timed(["ci"], { cwd, env }) });
    }
    const middle = (value) => rounded(median(pairs.map(value)), 0);
    rows.push({
      change,
      "prove, ms": middle(({ prove }) => prove),
      "ci, ms": middle(({ ci }) => ci),
      "added, ms": middle(({ ci, prove }) => ci - prove),
    });
  }
  github.stop();

  const added = rows.map((row) => row["added, ms"]);
  const value = Math.max(...added);
  const measure = "ms that `assay ci` adds to its tests, on the slowest change";
  return {
    targets: [{ measure, value, target: targetMs, met: value < targetMs }],
    ci: [...rows, { change: "median", "added, ms": withSpread(added, 0) }],
  };
}
