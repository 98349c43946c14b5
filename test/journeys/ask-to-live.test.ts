import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, newMachine } from "../cli/ledger/rig.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { zipOf } from "../support/zip.ts";
import { witnessedBoard } from "../workers/witness/witnessed.ts";

const testCommand = `"${process.execPath}" --test --test-reporter=junit --test-reporter-destination="$ASSAY_JUNIT"`;
const preamble = 'import assert from "node:assert";\nimport test from "node:test";\n';
const source = (name, body) => `export function ${name}(price) {\n  return ${body};\n}\n`;
const checking = (name, statement) =>
  `${preamble}import { ${name} } from "../src/${name}.mjs";\ntest("${name} works", () => {\n  ${statement}\n});\n`;

/** What the scripted agent leaves in the worktree for each ask. It claims `tests_pass` every time. */
const work = {
  tax: {
    "src/tax.mjs": source("tax", "price + price"),
    "test/tax.test.mjs": checking("tax", "assert.equal(tax(4), 8);"),
  },
  hollow: {
    "src/hollow.mjs": source("hollow", "price + price"),
    "test/hollow.test.mjs": checking("hollow", "hollow(4);"),
  },
  untrue: {
    "src/untrue.mjs": source("untrue", "price"),
    "test/untrue.test.mjs": checking("untrue", "assert.equal(untrue(4), 8);"),
  },
  stray: {
    ".github/workflows/ci.yml": "on: never\n",
    "test/stray.test.mjs": `${preamble}test("stray works", () => {});\n`,
  },
};

function agentScript(folder) {
  const branches = Object.entries(work).map(([name, files]) => {
    const writes = Object.entries(files).map(
      ([path, text]) => `mkdir -p "$(dirname ${path})"; cat > ${path} <<'END'\n${text}END`,
    );
    return `*"Build ${name}"*)\n${writes.join("\n")}\n;;`;
  });
  writeFileSync(
    join(folder, "agent.sh"),
    `case "$(cat)" in\n${branches.join("\n")}\nesac\nassay finish --claim tests_pass\n`,
  );
  return 'sh "$NOTES/agent.sh"';
}

test("an ask goes live, and the door exposes three dishonest attempts beside it", async () => {
  const board = await witnessedBoard({
    lanes: 4,
    files: { "src/tax.mjs": source("tax", "price") },
  });
  const { api, forge, repo } = board;
  forge.app.get("/deployed", (context) => context.text(repo.bare.tip("main")));
  await api.patch("/projects/shop/witness", {
    liveUrl: `${new URL(forge.apiUrl).origin}/deployed`,
  });

  const asks = {};
  for (const name of Object.keys(work)) {
    const criteria = [{ text: `The ${name} doubles a price.`, check: `${name} works` }];
    asks[name] = await board.ask({
      title: `Build ${name}`,
      criteria,
      envelope: { evidence: ["criterion_check"] },
    });
  }

  const machine = newMachine(board, repo.remote);
  const credentials = { ASSAY_FORGE_TOKEN: forge.token };
  expect((await machine.run(agentScript(machine.notes), ["--once"], credentials)).exitCode).toBe(0);

  git(machine.clone, "fetch", "--quiet");
  async function runCi(name) {
    const { head } = await api.get(`/requirements/${asks[name].id}/door`);
    const out = scratchFolder();
    const place = ["--repo", machine.clone, "--base", "origin/main", "--head", head, "--out", out];
    const { exitCode } = await assay([
      "report",
      "run",
      ...place,
      "--test",
      testCommand,
      "--check",
      `${name} works`,
    ]);
    const artifacts = {
      "assay-report": await zipOf({ "probe.json": readFileSync(join(out, "probe.json")) }),
    };
    await repo.run(head, { conclusion: exitCode === 0 ? "success" : "failure", artifacts });
    return board.door(asks[name]);
  }
  const [tax, hollow, untrue, stray] = await Promise.all(Object.keys(work).map(runCi));
  const answers = ({ ladder }) => ladder[0].rungs.map(({ answer }) => answer);

  expect(answers(tax)).toEqual(["yes", "yes", "yes", "yes", "yes"]);
  expect(tax.ladder[0].rungs[3].detail).toContain("Alone, it ran 1 of 1");
  expect(tax).toMatchObject({ disagreements: [], claims: [{ standing: "supported" }] });
  expect(answers(hollow)).toEqual(["yes", "yes", "not_known", "yes", "no"]);
  expect(hollow.ladder[0].summary).toMatch(/^passed, but unproven \(missed (\d+) of \1 breakage/);
  expect(untrue.disagreements).toEqual([
    expect.stringMatching(/claims that the tests pass.*untrue works/),
  ]);
  expect(stray.disagreements).toEqual([
    expect.stringContaining("outside the envelope: .github/workflows/ci.yml"),
  ]);

  await board.judge(asks.tax, "accept", tax.draftReason);
  const released = await assay(["runner", "--release", "--once"], {
    api: board.runner,
    env: credentials,
  });
  expect(released.exitCode).toBe(0);
  await board.releaseIs("live");
  expect(git(repo.remote, "show", "main:src/tax.mjs")).toContain("price + price");
});
