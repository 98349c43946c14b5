import { expect, test } from "vitest";
import { atOnce } from "../../../core/platform/steps.ts";
import { draftReason } from "../../../core/witness/door/dossier.ts";
import { Survey } from "../../../core/witness/evidence/survey.ts";

const file = (path, lines) => ({
  path,
  oldPath: path,
  status: "modified",
  additions: 1,
  deletions: 0,
  lines,
});
const source = { reportedBy: "repository_code", via: "ci_artifact", name: "ci", url: null };
const upload = {
  name: "report",
  kind: "report",
  detail: "",
  recordedFor: null,
  source,
  blob: null,
};
const ours = { name: "adds up", status: "passed", file: "test/cart.test.js" };
const other = { name: "ships", status: "passed" };
const junit = (...tests) => ({ kind: "junit", tests, faults: [] });
const trial = (fields) => ({ passed: [], failed: [], broke: [], note: null, ...fields });
const probe = (fields) => ({
  ...junit(ours, other),
  kind: "assay_probe",
  before: null,
  mutants: [],
  coverage: [],
  unfinished: [],
  ...fields,
});
const broken = (...outcomes) =>
  outcomes.map((outcome) => ({
    path: "src/cart.js",
    line: 5,
    change: "+",
    outcome: trial(outcome),
  }));
const lines = (hit, more) => [
  {
    path: "/ci/shop/src/cart.js",
    hit,
    missed: [5, 6].filter((line) => !hit.includes(line)),
    ...more,
  },
];
const stryker = (mutant) => ({
  kind: "mutation_testing_report",
  knownTests: [ours, other],
  mutants: [
    {
      path: "src/cart.js",
      startLine: 5,
      endLine: 5,
      status: "killed",
      killedBy: [],
      missedBy: [],
      ...mutant,
    },
  ],
});

function climbed(reports, { check = "adds up", checks = [], changed = [], atBase } = {}) {
  const survey = new Survey("head", [{ text: "It adds up.", check }]);
  survey.changed = [file("src/cart.js", [5, 6]), ...changed];
  const pushed = { ...upload, source: { ...source, via: "reporter_token" } };
  if (atBase) atOnce(survey.takeBaseReport("base", pushed, atBase));
  for (const report of reports) atOnce(survey.takeReport(upload, report));
  const [ladder] = survey.conclude(checks).ladder;
  return {
    ...ladder,
    answers: ladder.rungs
      .map(({ answer }) => ({ yes: "y", no: "n", not_known: "?" })[answer])
      .join(""),
  };
}

test.each([
  ["no report", [], "y????", "not_run"],
  ["a bare pass", [junit(ours)], "yy???", "passed_unproven"],
  ["a skip", [junit({ ...ours, status: "skipped" })], "yn???", "not_run"],
  [
    "a pass and a failure of one name",
    [junit(ours), junit({ ...ours, status: "failed" })],
    "yn???",
    "failed",
  ],
  [
    "a failure on the base's code",
    [probe({ before: trial({ failed: [0] }) })],
    "yyy??",
    "passed_proven",
  ],
  [
    "an import error on the base's code",
    [probe({ before: trial({ broke: [0], failed: [1] }) })],
    "yy???",
    "passed_unproven",
  ],
  [
    "a pass on the base's code",
    [probe({ before: trial({ passed: [0] }) })],
    "yyn??",
    "passed_on_base",
  ],
  [
    "a pass on the base's code, and a breakage noticed",
    [probe({ before: trial({ passed: [0] }), mutants: broken({ failed: [0] }) })],
    "yynyy",
    "passed_on_base",
  ],
  [
    "a breakage noticed",
    [probe({ mutants: broken({ passed: [0] }, { failed: [0] }) })],
    "yy?yy",
    "passed_proven",
  ],
  [
    "a breakage that another test noticed",
    [probe({ mutants: broken({ passed: [0], failed: [1] }) })],
    "yy??n",
    "passed_unproven",
  ],
  [
    "a breakage that did not build",
    [probe({ mutants: broken({ broke: [0] }) })],
    "yy???",
    "passed_unproven",
  ],
  [
    "its own coverage",
    [probe({ coverage: [{ tests: [0], files: lines([5]) }] })],
    "yy?y?",
    "passed_unproven",
  ],
  [
    "its own coverage, elsewhere",
    [probe({ coverage: [{ tests: [0], files: lines([1]) }] })],
    "yy?n?",
    "passed_unproven",
  ],
  [
    "coverage shared with another test",
    [probe({ coverage: [{ tests: [0, 1], files: lines([5]) }] })],
    "yy???",
    "passed_unproven",
  ],
  [
    "the whole suite's coverage",
    [junit(ours), { kind: "cobertura", files: lines([5]) }],
    "yy???",
    "passed_unproven",
  ],
  [
    "lcov under its name",
    [junit(ours), { kind: "lcov", files: lines([5], { test: "adds up" }) }],
    "yy?y?",
    "passed_unproven",
  ],
  ["a mutant that it killed", [junit(ours), stryker({ killedBy: [0] })], "yy?yy", "passed_proven"],
  [
    "a mutant that another killed",
    [junit(ours), stryker({ killedBy: [1] })],
    "yy???",
    "passed_unproven",
  ],
  [
    "a mutant of an unchanged line",
    [junit(ours), stryker({ killedBy: [0], startLine: 9, endLine: 9 })],
    "yy???",
    "passed_unproven",
  ],
  [
    "a mutant that it ran past",
    [junit(ours), stryker({ status: "survived", missedBy: [0] })],
    "yy??n",
    "passed_unproven",
  ],
  [
    "a pass after a retry",
    [junit({ ...ours, retried: true }), probe({ before: trial({ failed: [0] }) })],
    "yyy??",
    "passed_unproven",
  ],
])("%s", (_, reports, answers, reading) => {
  expect(climbed(reports)).toMatchObject({ answers, reading });
});

test("the base commit's own report can show the check failing, unless it did not build", () => {
  const atBase = (cause) =>
    climbed([junit(ours)], { atBase: junit({ ...ours, status: "failed", cause }) }).answers;
  expect([atBase("assertion"), atBase("build")]).toEqual(["yyy??", "yy???"]);
});

test("a failure in the base's own report proves nothing once the attempt has rewritten that file", () => {
  const atBase = junit({ ...ours, status: "failed", cause: "assertion" });
  expect(climbed([junit(ours)], { atBase, changed: [file(ours.file, [1])] }).answers).toBe("yy???");
});

test("each rung says who reported it, and a CI check may stand for a test", () => {
  const checks = [{ id: "1", name: "lint", state: "passed", url: null }];
  expect(climbed([junit(ours)]).rungs[1]).toMatchObject({
    reportedBy: "repository_code",
    evidence: [expect.any(String)],
  });
  expect(climbed([], { check: "lint", checks }).rungs[1]).toMatchObject({
    answer: "yes",
    reportedBy: "forge",
  });
});

test("a name that matches nothing says so, with near matches", () => {
  expect(climbed([junit(ours)], { check: "add up" })).toMatchObject({
    answers: "yn???",
    nearMatches: ["adds up"],
  });
  expect(climbed([junit(ours)], { check: null })).toMatchObject({
    answers: "n????",
    reading: "no_check",
  });
});

test("tests and harness files that the attempt changed are flagged", () => {
  const { flags } = climbed([junit(ours)], {
    changed: [file("test/cart.test.js", [1]), file("vitest.config.ts", [1])],
  });
  expect(flags).toEqual([
    { code: "test_changed", detail: expect.stringContaining("own file: test/cart.test.js") },
    { code: "harness_changed", detail: expect.stringContaining("vitest.config.ts") },
  ]);
});

test("the drafted reason quotes a test's name whole, and adds no decision", () => {
  const named = { name: "Accepts cards and refuses cheques", status: "failed" };
  const ladder = [climbed([junit(named)], { check: named.name })];
  const reason = draftReason({
    head: "abc",
    disagreements: [],
    missing: [],
    claims: [],
    evidence: [],
    review: null,
    ladder,
  });
  expect(reason).toContain(named.name);
  expect(reason.replaceAll(named.name, "")).not.toMatch(/accept|refuse/i);
});
