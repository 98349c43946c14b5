import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { atOnce } from "../../../../../core/platform/steps.ts";
import { readingFindings } from "../../../../../core/proof/findings/read.ts";
import { admit } from "../../../../../core/review/examine/admission/admit.ts";
import { conclude } from "../../../../../core/review/examine/admission/conclude.ts";
import { readAnswer } from "../../../../../core/review/examine/scripts/script.ts";
import { flaggedAfter, sourceOf } from "../../../../../core/review/examine/sources/findings.ts";
import { viewOf } from "../../../../../core/review/examine/sources/view.ts";
import {
  bundledScripts,
  catalogueVersion,
} from "../../../../../core/review/practices/catalogue/catalogue.ts";
import { proofOf, resultAt, sarifOf } from "../../../../support/findings.ts";
import { captureOf } from "../../examine/capture.ts";

const read = (file, root) =>
  atOnce(readingFindings(Buffer.isBuffer(file) ? file : Buffer.from(JSON.stringify(file)), root));
const reportsIn = (file, { root, byFork = false } = {}) =>
  read(file, root).reports.map((report) => ({ ...report, byFork }));

/** What is said of a change, from a report's bytes to admission. */
async function said(file, files, { flagged = [], ...options } = {}) {
  const reports = reportsIn(file, options);
  const { source } = reports[0];
  const practice = source === "proof" ? "tests-prove-the-change" : "heed-your-analysers";
  const { definition } = catalogueVersion(practice);
  const capture = captureOf(files);
  capture.sources[source] = sourceOf(source, reports, flagged);
  const view = viewOf(definition, capture, "script");
  const script = bundledScripts.get(definition.script.bundled);
  const { candidate } = readAnswer(await script({ sources: view.sources }));
  const grounds = { practice, worstSeverity: definition.severity, reader: "script", view };
  const result = admit(candidate, { ...grounds, searches: [], checkoutFiles: new Map() });
  const { admitted } = conclude(practice, [{ paths: [], result }], { coverage: view.coverage });
  const lines = admitted.problems.map(
    ({ severity, message, citations: [at] }) => `${at.path}:${at.startLine} ${severity} ${message}`,
  );
  return { ...admitted, lines };
}

const python =
  "import os\nimport subprocess\ndef f(c):\n    return subprocess.call(c, shell=True)\n";
const script = 'const a = 1;\n// eslint-disable-next-line no-eval\neval("1");\nif (b == 2) {}\n';
const workflow = "on: pull_request_target\njobs:\n  a:\n    runs-on: x\n    steps:\n";
const analysed = {
  "src dir/é a.py": [python.replace("import os", "import re").replace("True", "False"), python],
  "src dir/b#.js": ["const a = 1;\n", script],
  ".github/workflows/a.yml": [workflow, `${workflow}      - run: echo "$\{{ title }}"\n`],
};

// Written by Bandit 1.9, ESLint 9, Ruff 0.17 and zizmor 1.34 about those files, less help and fixes.
test.each([
  ["bandit", ["src dir/é a.py:4 major Bandit (B602)"]],
  ["eslint", ["src dir/b#.js:4 minor ESLint (eqeqeq)"]],
  ["ruff", ["src dir/é a.py:1 major ruff (I001)", "src dir/é a.py:1 major ruff (F401)"]],
  [
    "zizmor",
    [
      ".github/workflows/a.yml:6 major zizmor (zizmor/template-injection)",
      ".github/workflows/a.yml:6 minor zizmor (zizmor/excessive-permissions)",
    ],
  ],
])("%s's own log is held to the changed lines, and credited", async (tool, expected) => {
  const log = readFileSync(new URL(`../../../proof/sarif/${tool}.sarif`, import.meta.url));
  const { lines } = await said(log, analysed);
  expect(lines.map((line) => line.split(": ")[0])).toEqual(expected);
});

const change = { "src/a.js": ["one\ntwo\n", "one\n2\n"] };
const bases = (originalUriBaseIds) => ({ originalUriBaseIds });

test.each([
  [true, "./src/a.js"],
  [true, "src\\a.js"],
  [true, "/builds/acme/shop/src/a.js"],
  [true, "file:///D:/a/shop/shop/src/a.js"],
  [true, "file://localhost/ci/src/%61.js"],
  [true, "src/a.js", { uriBaseId: "%SRCROOT%" }],
  [
    true,
    "a.js",
    { uriBaseId: "S" },
    bases({ S: { uri: "src/", uriBaseId: "R" }, R: { uri: "file:///ci/" } }),
  ],
  [true, undefined, { index: 0 }, { artifacts: [{ location: { uri: "src/a.js" } }] }],
  [false, "a.js"],
  [false, "web/src/a.js"],
  [false, "100%.js"],
  [false, "web/src/a.js", { uriBaseId: "R" }, bases({ R: { uri: "file:///ci/" } })],
  [false, "a.js", { uriBaseId: "R" }, bases({ R: { uri: "x/", uriBaseId: "R" } })],
  [false, "/ci/web/src/a.js", {}, {}, "/ci"],
])("%s: %s is the changed file (%j)", async (is, uri, location, run, root) => {
  const { problems } = await said(sarifOf([resultAt(uri, 2, {}, location)], run), change, { root });
  expect(problems).toHaveLength(is ? 1 : 0);
});

test.each([
  [{}, {}, "minor"],
  [{}, { defaultConfiguration: { level: "error" } }, "major"],
  [{ level: "note" }, { defaultConfiguration: { level: "error" } }, "trivial"],
  [{ ruleId: undefined, ruleIndex: 0 }, { properties: { "security-severity": "9.8" } }, "critical"],
  [{ suppressions: [{ status: "rejected" }] }, {}, "minor"],
  [{ suppressions: [{ kind: "external" }] }, {}, undefined],
  [{ kind: "pass" }, {}, undefined],
  [{ baselineState: "absent" }, {}, undefined],
  [{ locations: [] }, {}, undefined],
])("a result %j of a rule %j is %s", async (fields, rule, severity) => {
  const log = sarifOf([resultAt("src/a.js", 2, fields)], { rules: [{ id: "R1", ...rule }] });
  expect((await said(log, change)).problems[0]?.severity).toBe(severity);
});

test("a message is filled in, masked, put on one line and bounded", () => {
  const key = `ghp_${"a1B2c3D4e5F6".repeat(3)}`;
  const rules = [{ id: "R1", messageStrings: { m: { text: "[{0}](1) {{x}}\n{1}" } } }];
  const message = { id: "m", arguments: [key, "word ".repeat(100_000)] };
  const [{ findings }] = reportsIn(sarifOf([resultAt("a", 1, { message })], { rules }));
  expect(findings[0].message).toMatch(/^\[masked:[\w-]+\] \{x\} word .*…$/);
  expect(findings[0].message.length).toBeLessThanOrEqual(500);
});

test.each([
  [{ ...sarifOf([]), version: "1.0.0" }, "Assay reads SARIF 2.1"],
  [sarifOf([resultAt("a", "two")]), "results.0.locations.0.physicalLocation.region.startLine"],
  [sarifOf(Array(20_001).fill({})), "more than 20000 findings"],
  [proofOf([{ path: "a" }]), "proof.findings.0.line"],
])("a bad file is refused with its cause: %#", (file, cause) => {
  expect(read(file).detail).toContain(cause);
});

test("a finding about a test is said even where the test's own line did not change", async () => {
  const files = { ...change, "a.test.js": ["it(a)\nit(b)\nexpect(1)\n", "it(b)\nexpect(2)\n"] };
  const { problems } = await said(
    proofOf([
      { kind: "lost_test", path: "a.test.js", line: 1 },
      { kind: "changed_expectation", path: "a.test.js", line: 1 },
      { kind: "failing_test", path: "b.test.js", line: 7 },
      { kind: "untested_line", path: "src/a.js", line: 1 },
    ]),
    files,
  );
  expect(problems.map(({ citations }) => citations[0].quote)).toEqual(["it(a)", "expect(2)", "2"]);
  expect(problems[2].message).toContain("The test is at b.test.js:7.");
});

test("silence is no answer from a tool that failed, skipped the file, or has not spoken yet", async () => {
  const outcomeAfter = async (earlier, file, options) =>
    (await said(file, change, { ...options, flagged: flaggedAfter([], reportsIn(earlier)) }))
      .outcome;
  const proof = proofOf([{ path: "src/a.js", line: 2 }]);
  const log = sarifOf([resultAt("src/a.js", 2)]);
  const unknown = [
    outcomeAfter(proof, proofOf([], { faults: ["No Vitest."] })),
    outcomeAfter(proof, proofOf([], { untried: [{ path: "src/a.js", reason: "No time." }] })),
    outcomeAfter(proof, proofOf(), { byFork: true }),
    outcomeAfter(log, sarifOf([], { name: "other" })),
    outcomeAfter(log, sarifOf(null)),
    outcomeAfter(log, sarifOf([], { invocations: [{ executionSuccessful: false }] })),
  ];
  expect(new Set(await Promise.all(unknown))).toEqual(new Set(["could_not_determine"]));
  expect(await outcomeAfter(proof, proofOf())).toBe("met");
  expect(await outcomeAfter(log, sarifOf([]))).toBe("met");
});

test.each([
  ["ERROR", "major"],
  [" error ", "major"],
  ["Note", "trivial"],
  ["none", "trivial"],
  ["high", "minor"],
])("a result of the level %j is %s", (level, severity) => {
  const [{ findings }] = reportsIn(sarifOf([{ ...resultAt("a.js", 1), level }]));
  expect(findings).toMatchObject([{ severity }]);
});
