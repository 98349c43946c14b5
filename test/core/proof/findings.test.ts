import { expect, test } from "vitest";
import { descendants, parseMarkdown } from "../../../core/platform/markdown.ts";
import { chooseFindings, exitCodeOf } from "../../../core/proof/findings/finding.ts";
import { proofMarkdown, proofSarif, proofText } from "../../../core/proof/findings/formats.ts";
import { seemsToAssert, successors, written } from "../../../core/proof/findings/succession.ts";

const at = (kind, line, more = {}) => ({
  kind,
  path: "a.ts",
  line,
  message: "So it is.",
  again: { command: "npm test" },
  ...more,
});
const proofOf = (findings, more = {}) => ({
  change: "a..b",
  packages: [],
  flaky: [],
  proved: { testsPassed: 0, linesRun: 0, breaksNoticed: 0, remembered: 0, newTests: [] },
  untried: [],
  faults: [],
  ...chooseFindings(findings),
  ...more,
});

test("findings come worst first, one a line and five of a kind a file", () => {
  const breaks = [7, 6, 5, 4, 3, 2, 2, 1].map((line) => at("unnoticed_break", line));
  const { findings, omitted } = chooseFindings([...breaks, at("untested_line", 1)]);
  expect(findings.map(({ kind, line }) => `${kind} ${line}`)).toEqual([
    "untested_line 1",
    ...[2, 3, 4, 5, 6].map((line) => `unnoticed_break ${line}`),
  ]);
  expect(omitted).toMatchObject([{ line: 7 }]);
});

test("tests that could not run never read as proved", () => {
  const proof = proofOf([], { faults: ["Vitest is not installed."] });
  expect(exitCodeOf(proof)).toBe(2);
  expect(proofText(proof)).toContain("Not proved");
  expect(proofSarif(proof, "1").runs[0].invocations[0].executionSuccessful).toBe(false);
});

test("in Markdown, the repository's text makes no link, picture, markup or heading", () => {
  const text = "```\n# [a](https://example.com) ![b](c) <img src=x> `";
  const finding = at("unnoticed_break", 1, {
    path: text,
    message: text,
    diff: { before: text, after: text },
    again: { first: text, command: text },
  });
  const kindsIn = (proof) =>
    new Set(descendants(parseMarkdown(proofMarkdown(proof))).map(({ type }) => type));
  const plain = at("unnoticed_break", 1, { diff: { before: "a", after: "b" } });
  const [hostile, tame] = [
    proofOf([finding], { change: text, untried: [{ path: text, reason: text }], faults: [text] }),
    proofOf([plain], { faults: ["None."] }),
  ];
  expect(kindsIn(hostile)).toEqual(kindsIn(tame));
});

test("SARIF gives each finding its rule and its place", () => {
  const [result] = proofSarif(proofOf([at("lost_test", 3, { path: "a b.ts" })]), "1").runs[0]
    .results;
  expect(result).toMatchObject({
    ruleId: "lost_test",
    level: "error",
    locations: [
      { physicalLocation: { artifactLocation: { uri: "a%20b.ts" }, region: { startLine: 3 } } },
    ],
  });
});

const python = (name, body, file = "test_a.py") =>
  written(
    { id: name, name, file },
    `def ${name}():\n    ${body}\n\ndef test_next():\n    assert 1\n`,
  );
const total = "assert total(cart(3), coupon=None) == 30";

test.each([
  ["renamed", python("test_sum", total), true],
  ["moved", python("test_total", total, "test_b.py"), true],
  ["replaced by another", python("test_empty", "assert cart(0).is_empty"), false],
  ["replaced by a namesake elsewhere", python("test_total", "pass", "test_b.py"), false],
])("a test that is %s is carried on or not", (_, come, carried) => {
  expect(successors([python("test_total", total)], [come]).size > 0).toBe(carried);
});

test("a test's own body decides whether it seems to assert", () => {
  const bodies = [total, "total(3)", "# assert total(3)"];
  expect(bodies.map((body) => seemsToAssert(python("test_checks", body)))).toEqual([
    true,
    false,
    false,
  ]);
});

test("a long string does not end a test's body", () => {
  expect(seemsToAssert(python("test_long", 'sql = """\nselect 1\n"""\n    assert sql'))).toBe(true);
});

test("a title that two suites share is found in the right one", () => {
  const source = ["a", "b"].map((name) => `describe("${name}", () => {\n  it("works", run);\n});`);
  const test = { id: "b works", name: "works", suite: "b", file: "a.test.js" };
  expect(written(test, source.join("\n")).line).toBe(5);
});

test("Markdown fences the line that no test runs", () => {
  const markdown = proofMarkdown(proofOf([at("untested_line", 1, { code: "a *= b * c;" })]));
  expect(markdown).toContain("```text\na *= b * c;\n```");
});
