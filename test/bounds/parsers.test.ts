import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readAddress } from "../../adapters/forges/addresses.ts";
import { readMarkdown } from "../../core/ledger/requirements/markdown.ts";
import { pathsOutside } from "../../core/ledger/requirements/scope.ts";
import { toolCallsIn } from "../../core/models/tools.ts";
import { parseJson } from "../../core/platform/api/refusal.ts";
import { parseUnifiedDiff } from "../../core/platform/diffs/parse.ts";
import { matchingPaths } from "../../core/platform/diffs/paths.ts";
import { maskCredentials } from "../../core/platform/masking/masking.ts";
import { atOnce } from "../../core/platform/steps.ts";
import { readReport } from "../../core/proof/reports/read.ts";
import { seekingCredential } from "../../core/proof/reports/restated.ts";
import { exportIgnored, takeFile } from "../../core/review/examine/checkouts/manifest.ts";
import { readAnswers } from "../../core/review/examine/prompts/answers.ts";
import { readDispute } from "../../core/review/feedback/dispute.ts";
import { cpuMs } from "./cpu.ts";

/** Far above any parser's usual cost, and far below a quadratic one's on a text of this length. */
const microsecondsPerByte = 15;
const textBytes = 60_000;

const anywhere = [
  " ",
  "\t",
  "\n",
  "\r\n",
  "a",
  "A",
  "1",
  "-",
  ".",
  "/",
  "\\",
  '"',
  "'",
  "#",
  "é",
  "\0",
];
const report = (text) => readReport(Buffer.from(text));
const xml = ["<", ">", "</", "/>", "&", "&#27;", "\x1b", "<![CDATA[", "]]>", "<!--", ' a="b"'];
const json = ["{", "}", "[", "]", ",", ":", "{},", '"a":', "```json\n", "```"];
const markdown = [
  "1. ",
  "- ",
  "> ",
  "- [ ] ",
  "## Criteria\n",
  "*",
  "_",
  "`",
  "[",
  "](",
  "![",
  "<",
  "|",
  "check: ",
  "(",
  ")",
  "```\n",
  "    ",
];

/** Each with how it is called, the openings that lead into it, its own words, and how it ends. */
const parsers = {
  JUnit: [
    report,
    ["<testsuite>", "<testsuite><testcase><failure>", '<testsuite name="'],
    [
      ...xml,
      "<testcase/>",
      "<error/>",
      '<testsuite name="a">',
      '<testcase><failure message="a"/></testcase>',
    ],
    ["</testsuite>", "</failure></testcase></testsuite>"],
  ],
  Cobertura: [
    report,
    ['<coverage><class filename="a">'],
    [...xml, '<line number="1" hits="1"/>'],
    ["</class></coverage>"],
  ],
  "Cobertura's sources": [
    report,
    ["<coverage>", "<coverage><source>"],
    [...xml, "<source>a</source>"],
    ["</coverage>"],
  ],
  JaCoCo: [
    report,
    ["<report>", '<report><package name="', '<report><package name="a"><sourcefile name="b">'],
    [...xml, '<line nr="1" ci="1"/>', '<sourcefile name="b"/>'],
    ["</sourcefile></package></report>"],
  ],
  TRX: [
    report,
    ["<TestRun>", '<TestRun><UnitTestResult outcome="Failed"><ErrorInfo><Message>'],
    [...xml, '<UnitTestResult outcome="Failed"/>', '<TestMethod className="a"/>'],
    ["</TestRun>", "</Message></ErrorInfo></UnitTestResult></TestRun>"],
  ],
  "Go's cover profile": [
    report,
    ["mode: set\n", "mode: set\na.go:"],
    [
      "a.go:1.1,2.1 1 1\n",
      "a.go:1.1,9999.1 1 0\n",
      "a.go:1.1,999999999.1 1 1\n",
      ":",
      "1.",
      "mode: set\n",
    ],
    ["\n"],
  ],
  PIT: [
    report,
    [
      '<mutations><mutation status="KILLED"><sourceFile>a</sourceFile><mutatedClass>a</mutatedClass><lineNumber>1</lineNumber><killingTests>',
    ],
    ["|", "[method:", "(", ".[", "[test:"],
    ["</killingTests></mutation></mutations>"],
  ],
  lcov: [
    report,
    ["", "#", "SF:a\n", "SF:a\nDA:"],
    ["# a   #\n", "DA:1,1\n", "SF:", "TN:", ",", "end_of_record\n"],
    ["\nend_of_record"],
  ],
  "JSON reports": [
    report,
    [
      '{"results":{"tests":[',
      '{"results":{"tests":[{"name":"a","status":"failed","message":"',
      '{"schemaVersion":1,"files":{',
    ],
    [...json, '{"name":"a","status":"failed"},'],
    ['"}]}}', "{}]}}"],
  ],
  "JSON bodies": [parseJson, ["", "[", '"'], json, ['"', "]"]],
  diffs: [
    parseUnifiedDiff,
    ["", "diff --git ", "diff --git a/a b/a\n", "--- a/a\n+++ b/a\n@@ -0,0 +1 @@\n+"],
    [
      "diff --git a/a b/a\n",
      "--- a\n",
      "+++ b\n",
      "@@ -1 +1 @@\n",
      "@@ ",
      "+",
      " b/",
      "diff -r a",
      "rename from ",
      "Index: ",
    ],
    ["\n"],
  ],
  "the masker": [
    maskCredentials,
    ["", "-----BEGIN PRIVATE KEY-----\n", `-----BEGIN PRIVATE KEY-----\n${"A".repeat(64)}\n`],
    [
      "password",
      "secret_key",
      "=",
      ": ",
      "ghp_",
      "eyJ",
      "sk-",
      "AKIA",
      "://",
      "https://",
      "@",
      ":",
      ";",
      "$",
      "+",
      "Bearer ",
      "xoxb-",
      "-----BEGIN PRIVATE KEY-----",
      "-----END PRIVATE KEY-----\n",
      "\\n",
    ],
    ["!", "\n-----END PRIVATE KEY-----"],
  ],
  "credentials in reports": [
    (text) => atOnce(seekingCredential(Buffer.from(text))),
    [""],
    ["token=", "&quot;", "\\n", "<"],
    [],
  ],
  requirements: [
    (text) => readMarkdown(text, {}),
    ["", "# A\n", "# A\n## Criteria\n- "],
    markdown,
    [],
  ],
  "a model's answer": [
    (text) => [readAnswers(text, ["p"]), toolCallsIn(text)],
    ["", '{"answers":['],
    [...json, "<think>", "</think>"],
    ["]}"],
  ],
  disputes: [readDispute, ["/assay dispute "], ["/assay ", "paths ", "--", "`", "*"], []],
  "a repository's address": [
    readAddress,
    ["", "https://a.example/", "git@"],
    [".git", "/-/", "@", ":"],
    [],
  ],
  "a checkout's file": [
    (text) => [
      takeFile("a.js", Buffer.from(text)),
      exportIgnored({ path: ".gitattributes", text }),
    ],
    [""],
    [" export-ignore", "// generated ", "*"],
    [],
  ],
};

/** What makes a parser slow is a short run repeated, so each text is one or two of those. */
function textsFor(openings, words, endings) {
  const word = fc.oneof(fc.constantFrom(...words), fc.constantFrom(...anywhere));
  const run = fc.array(word, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(""));
  return fc.record({
    opening: fc.constantFrom(...openings),
    runs: fc.array(run, { minLength: 1, maxLength: 2 }),
    ending: fc.constantFrom("", ...endings),
  });
}

test.each(Object.keys(parsers))(
  "the time to read %s is bounded by the text's length",
  async (name) => {
    const [parse, ...grammar] = parsers[name];
    const bounded = fc.property(textsFor(...grammar), ({ opening, runs, ending }) => {
      const repeated = runs.map((run) => run.repeat(textBytes / runs.length / run.length));
      const text = opening + repeated.join("") + ending;
      expect(cpuMs(() => parse(text), 10_000)).toBeLessThan(
        (text.length * microsecondsPerByte) / 1000,
      );
    });
    await fc.assert(bounded, { numRuns: 150, endOnFailure: true });
  },
);

test("a file that opens with a boxed comment is no report, and is known for none at once", () => {
  const text = `${"# Nightly build          #\n".repeat(24)}All green.\n`;
  expect(cpuMs(() => report(text), 10_000)).toBeLessThan(500);
  expect(report(text).code).toBe("report_unknown");
});

test.each([
  ["a practice", (glob, path) => matchingPaths([glob])(path)],
  [
    "an envelope",
    (glob, path) => pathsOutside({ allowedPaths: [glob], excludedPaths: [] }, [path]),
  ],
])("no glob of %s is slow on any path", async (_, match) => {
  const part = fc.constantFrom(
    "*a",
    "*",
    "**/",
    "a/",
    "?",
    "[a]",
    "+(a|aa)",
    "{a,a}",
    "{*,a}",
    "(a+)+",
    "*/",
  );
  const globs = fc
    .array(part, { minLength: 1, maxLength: 3 })
    .map((parts) => `${parts.join("").repeat(40).slice(0, 199)}b`);
  const paths = fc.constantFrom("a".repeat(255), "a/".repeat(500), "aaaaaaaaa/".repeat(100));
  const bounded = fc.property(globs, paths, (glob, path) => {
    expect(cpuMs(() => match(glob, path), 10_000)).toBeLessThan(1000);
  });
  await fc.assert(bounded, { numRuns: 100, endOnFailure: true });
});
