import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { assay, scratchFolder } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";

const python = ["python3", "/usr/bin/python3"].find(
  (program) => !execaSync(program, ["-c", "import pytest_cov"], { reject: false }).failed,
);

function changed(before, after) {
  const repository = createRepository();
  repository.commit("Start", before);
  repository.git("checkout", "--quiet", "-b", "work");
  repository.commit("Change", after);
  return repository;
}

async function report(repository, command, ...args) {
  const out = scratchFolder();
  const ran = await assay([
    "report",
    "--repo",
    repository.folder,
    "--base",
    "main",
    "--out",
    out,
    "--test",
    command,
    ...args,
  ]);
  const answers = [...ran.stdout.matchAll(/^ {2}.*?: (yes|no|not known)\. /gm)].map(
    ([, answer]) => answer,
  );
  return { ...ran, answers, probe: JSON.parse(readFileSync(join(out, "probe.json"), "utf8")) };
}

test.runIf(python)(
  "in a pytest project, a real check climbs every rung and a hollow one does not",
  async () => {
    const tests =
      "import cart\n\ndef test_total():\n    assert cart.total(3) == 6\n\ndef test_total_exists():\n    assert cart.total\n\ndef test_runs():\n    cart.total(0)\n";
    const repository = changed(
      { "cart.py": "def total(count):\n    return count\n" },
      { "cart.py": "def total(count):\n    return count * 2\n", "tests/test_cart.py": tests },
    );

    const checks = [
      "--check",
      "tests/test_cart.py::test_total",
      "--check",
      "test_total_exists",
      "--check",
      "test_runs",
    ];
    const { exitCode, answers } = await report(
      repository,
      `${python} -m pytest tests --junitxml="$ASSAY_JUNIT"`,
      ...checks,
    );
    expect(exitCode).toBe(0);
    expect(answers.join(" ")).toBe("yes yes yes yes yes no no no yes no yes no");
    expect([
      repository.git("status", "--porcelain"),
      repository.git("worktree", "list").split("\n").length,
    ]).toEqual(["", 1]);
  },
);

const shellSuite = `. ./price.sh
[ "$(price)" = 5 ] || failure='<failure message="wrong price"/>'
mkdir -p out && echo "<testsuite><testcase name='prices'>$failure</testcase></testsuite>" > out/TEST-shell.xml
[ -z "$failure" ]`;

test("any tool that writes JUnit reaches all five rungs", async () => {
  const repository = changed(
    { "price.sh": "price() { echo 4; }\n" },
    { "price.sh": "price() { echo 5; }\n", "test/run.sh": shellSuite },
  );
  const { answers } = await report(
    repository,
    "sh test/run.sh",
    "--junit",
    "out/*.xml",
    "--check",
    "prices",
  );
  expect(answers).toEqual(["yes", "yes", "yes", "yes"]);
});

test("code that is missing at the base proves nothing, and what the budget cut is named", async () => {
  const repository = changed(
    { "README.md": "" },
    {
      "price.sh": "price() { node -p \"require('./price.cjs')()\"; }\n",
      "price.cjs": "module.exports = () => 2 + 3;\n",
      "test/run.sh": shellSuite,
    },
  );
  const { answers, probe } = await report(
    repository,
    "sh test/run.sh",
    "--junit",
    "out/*.xml",
    "--check",
    "prices",
    "--budget",
    "0",
  );
  expect(answers).toEqual(["yes", "not known", "not known", "not known"]);
  expect(probe.unfinished).toEqual([expect.stringContaining("untried within the budget")]);
});

test("a command that writes no report is a fault, never a pass", async () => {
  const { exitCode, probe } = await report(changed({ a: "1" }, { a: "2" }), "echo done");
  expect([exitCode, probe.faults]).toEqual([2, [expect.stringContaining("wrote no report")]]);
});
