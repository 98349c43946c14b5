import { expect, test } from "vitest";
import { refuse } from "../../../core/platform/api/refusal.ts";
import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";
import { changedFilesOf } from "../../../core/proof/files.ts";
import { dossierOf, junit, probe } from "./surveyed.ts";

const passing = (name, group = "test/cart.test.js") => ({ name, group, status: "passed" });
const [adds, rounds] = [passing("adds"), passing("rounds")];
const removed = {
  path: "test/cart.test.js",
  oldPath: "test/cart.test.js",
  status: "removed",
  lines: [],
};
const under = (folder) => ({ ...rounds, file: `${folder}/test/cart.test.js` });

test.each([
  ["is in no report", [adds, rounds], [adds], []],
  ["is skipped", [adds, rounds], [adds, { ...rounds, status: "skipped" }], []],
  ["was deleted with its file", [adds, rounds], [passing("adds", "test/new.test.js")], [removed]],
  ["failed there", [adds, { ...rounds, status: "failed", cause: "assertion" }], [adds], []],
  ["leaves a namesake behind", [adds, rounds, rounds], [adds, rounds], []],
  ["gives way to a namesake, its own file untouched", [rounds], [passing("rounds", "new")], []],
])("a test of the base that %s is a disagreement, by name", (_, before, now, changed) => {
  const dossier = dossierOf({ atBase: [junit(before)], reports: [junit(now)], changed });

  expect(dossier.disagreements).toEqual([
    "1 test ran at the base and did not run at this head: test/cart.test.js > rounds.",
  ]);
  expect(dossier.claims[0]).toMatchObject({ kind: "tests_pass", standing: "not_checked" });
  expect(dossier.evidence.map(({ head }) => head)).toContain("base");
});

test.each([
  ["a test is added", [[adds]], [[adds, rounds]], []],
  ["the head's tests are in shards", [[adds, rounds]], [[adds], [rounds]], []],
  ["the base ran them on more platforms", [[adds], [adds]], [[adds]], []],
  ["a test moves", [[rounds]], [[passing("rounds", "test/new.test.js")]], [removed]],
  ["the checkout is elsewhere", [[under("/one")]], [[under("/two/work")]], []],
  ["it was skipped at the base too", [[adds, { ...rounds, status: "skipped" }]], [[adds]], []],
  [
    "a file that did not load is mended",
    [[adds, { name: "a.py", status: "errored", cause: "build" }]],
    [[adds]],
    [],
  ],
])("no test is lost when %s", (_, before, now, changed) => {
  const dossier = dossierOf({ atBase: before.map(junit), reports: now.map(junit), changed });

  expect(dossier.disagreements).toEqual([]);
  expect(dossier.claims[0]).toMatchObject({
    standing: "supported",
    detail: expect.stringContaining("at the base still runs"),
  });
});

test("what was not compared reads as neither lost nor kept", () => {
  const atBase = [junit([adds, rounds])];
  const cut = refuse("invalid", "report_malformed", "it is cut short");

  expect(dossierOf({ atBase, reports: [] }).disagreements).toEqual([]);
  expect(dossierOf({ atBase, reports: [junit([adds]), cut] }).disagreements).toEqual([]);
  expect(dossierOf({ reports: [junit([adds])] }).claims[0].detail).toContain("not compared");
});

test("a test that both the reporter and the reports find lost is named once", () => {
  const { disagreements } = dossierOf({
    atBase: [junit([adds, rounds])],
    reports: [probe([adds], { lost: [rounds, passing("ships")] })],
  });
  expect(disagreements).toEqual([expect.stringMatching(/^2 tests .* > rounds, .* > ships\.$/)]);
});

function flagsOf(path, hunk, from = `a/${path}`) {
  const count = (sign) => hunk.filter((line) => line[0] === sign || line[0] === " ").length;
  const range = `@@ -${count("-") && 1},${count("-")} +1,${count("+")} @@`;
  const diff = parseUnifiedDiff([`--- ${from}`, `+++ b/${path}`, range, ...hunk, ""].join("\n"));
  const { ladder } = dossierOf({
    checks: ["adds"],
    reports: [junit([adds])],
    changed: changedFilesOf(diff),
  });
  return ladder[0].flags.map(({ code }) => code);
}

test.each([
  ["in a new file", ['+test("adds", () => {});'], "/dev/null"],
  ["at the end of a file", [" });", "+", '+test("adds", () => {', "+  check(2);", "+});"]],
  ["inside a suite", ["   });", '+  it("adds", () => check(2));', " });"]],
  ["inside a class", [" class TestCart:", "+    def test_adds(self):", "+        assert add(1)"]],
  [
    "with its import",
    ['-import { a } from "a";', '+import { a, b } from "a";', " ", '+test("adds", b);'],
  ],
])("adding a test %s raises no flag", (_, hunk, from) => {
  expect(flagsOf("test/cart.test.js", hunk, from)).toEqual([]);
});

test.each([
  ["changes an expectation", "test/cart.test.js", ["-  check(2);", "+  check(3);"]],
  ["returns early from a test", "test/cart.test.js", [' test("adds", () => {', "+  return;"]],
  [
    "adds a mock that old tests will load",
    "__mocks__/cart.js",
    ["+export default 1;"],
    "/dev/null",
  ],
])("an attempt that %s is flagged", (_, path, hunk, from) => {
  expect(flagsOf(path, hunk, from)).toEqual(["test_changed"]);
});
