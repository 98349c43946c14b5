import * as fc from "fast-check";
import { expect, test } from "vitest";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { atOnce } from "../../../core/platform/steps.ts";
import { listArchive } from "../../../core/proof/reports/archive.ts";
import { readReport } from "../../../core/proof/reports/read.ts";
import { restate, seekingCredential } from "../../../core/proof/reports/restated.ts";
import { zipOf } from "../../support/zip.ts";

const read = (text) => readReport(Buffer.from(text));
const statuses = (text) => read(text).tests.map(({ name, status }) => `${name} ${status}`);

const samples = {
  junit:
    '<?xml version="1.0"?>\n<testsuite><testcase name="é"><failure>no</failure></testcase></testsuite>',
  ctrf: '{"results":{"tests":[{"name":"é","status":"failed"}]}}',
  lcov: "TN:\nSF:é.js\nDA:1,1\nDA:2,0\nend_of_record",
  cobertura:
    '<coverage><class filename="é.py"><lines><line number="1" hits="1"/></lines></class></coverage>',
  jacoco:
    '<report><package name="a"><sourcefile name="É.java"><line nr="1" ci="1"/></sourcefile></package></report>',
  trx: '<TestRun><Results><UnitTestResult testName="é" outcome="Failed"/></Results></TestRun>',
  mutation_testing_report: '{"schemaVersion":"1","files":{"é.js":{"mutants":[]}}}',
  pit: "<mutations><mutation status='SURVIVED'><sourceFile>É.java</sourceFile><mutatedClass>a.É</mutatedClass><lineNumber>3</lineNumber></mutation></mutations>",
};

test.each([
  [
    "two suites deep",
    '<testsuites><testsuite><testsuite><testcase name="a"><failure/></testcase></testsuite></testsuite></testsuites>',
  ],
  ["under a lone testsuite", '<testsuite><testcase name="a"><failure/></testcase></testsuite>'],
  [
    "straight under testsuites",
    '<testsuites><testcase name="a"><failure/></testcase></testsuites>',
  ],
  [
    "against the totals",
    '<testsuite tests="9" failures="0"><testcase name="a"><skipped/><error/><failure/></testcase></testsuite>',
  ],
  [
    "among terminal colours",
    '<testsuite><testcase name="a"><failure message="&#27;[31m">\u001b[0m\0</failure></testcase></testsuite>',
  ],
])("a failing case is found %s", (_, xml) => {
  expect(statuses(xml)).toEqual(["a failed"]);
});

test("each of two cases with one name counts, and one that was disabled is skipped", () => {
  const cases =
    '<testcase name="a"/><testcase name="a"><error/></testcase><testcase name="b" status="notrun"/>';
  expect(statuses(`<testsuite>${cases}</testsuite>`)).toEqual([
    "a passed",
    "a errored",
    "b skipped",
  ]);
});

test("a flaky failure is a pass after a retry", () => {
  const report = read(
    '<testsuite><testcase name="a"><flakyFailure><failure/></flakyFailure></testcase></testsuite>',
  );
  expect(report.tests).toMatchObject([{ status: "passed", retried: true }]);
});

test("a suite that failed outside any case is not a clean report", () => {
  expect(read('<testsuite name="db"><error message="no server"/></testsuite>').faults).toEqual([
    "db: no server",
  ]);
});

test.each([
  ["expected 2 to be 3", "assertion"],
  ["ValueError: negative price", "exception"],
  ["AssertionError: 2 != 3", "assertion"],
  ["cart.total is not a function", "build"],
  ["ModuleNotFoundError: No module named 'cart'", "build"],
  ["AttributeError: module 'cart' has no attribute 'total'", "build"],
  ["FAIL example.com/cart [build failed]", "build"],
  ["java.lang.NoSuchMethodError: total", "build"],
])("%s is told apart as %s", (message, cause) => {
  expect(
    read(`<testsuite><testcase name="a"><failure>${message}</failure></testcase></testsuite>`)
      .tests[0].cause,
  ).toBe(cause);
});

test.each(Object.entries(samples))("%s reads the same however it was saved", (kind, text) => {
  const clean = read(text);
  expect(clean.kind).toBe(kind);
  for (const saved of [`\ufeff${text}`, `\n  ${text}\n\n`, text.replaceAll("\n", "\r\n")])
    expect(read(saved)).toEqual(clean);
  expect(readReport(Buffer.from(`\ufeff${text}`, "utf16le"))).toEqual(clean);
  expect(readReport(Buffer.from(`\ufeff${text}`, "utf16le").swap16())).toEqual(clean);
});

test("XML is read in the encoding that it declares", () => {
  const xml = samples.junit.replace("?>", ' encoding="ISO-8859-1"?>');
  expect(readReport(Buffer.from(xml, "latin1")).tests[0].name).toBe("é");
});

test.each(Object.entries(samples))("%s cut short anywhere is refused", (_, text) => {
  for (let length = 0; length < text.length; length += 1)
    expect(read(text.slice(0, length))).toHaveProperty("refused");
});

test.each(Object.entries(samples))("%s is whole with a stray line after it", (_, text) => {
  for (const stray of ["\nDone in 3.2s.\n", "\r\nTests: 4 passed", "\n\0\0"])
    expect(read(text + stray)).toEqual(read(text));
  expect(read(`${text}\n${text.slice(0, 2)}`)).toHaveProperty("refused");
});

test("JaCoCo's lines are run if any instruction was", () => {
  const xml = `<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report name="shop">
    <group name="g"><package name="com/shop"><class name="com/shop/Cart"><method line="9"/></class>
    <sourcefile name="Cart.java"><line nr="3" mi="2" ci="1"/><line nr="4" mi="2" ci="0"/></sourcefile>
    </package></group></report>`;
  expect(read(xml).files).toEqual([{ path: "com/shop/Cart.java", hit: [3], missed: [4] }]);
  expect(read("<report><finding/></report>").code).toBe("report_unknown");
});

test("a Go profile's line is run if any block on it was, in any test binary", () => {
  const blocks = ["3.1,4.9 1 0", "4.9,6.2 1 0", "8.1,8.2 0 0", "3.1,4.9 1 7"];
  const profile = `mode: count\n${blocks.map((block) => `shop/a.go:${block}\n`).join("")}`;
  expect(read(profile).files).toEqual([{ path: "shop/a.go", hit: [3, 4], missed: [5, 6] }]);
  expect(read(`${profile}ok shop 0.1s\n`)).toEqual(read(profile));
  expect(read(profile.slice(0, -3)).detail).toContain("cut short");
  expect(read(`${profile}shop/a.g\n${profile}`).detail).toContain("damaged");
});

test("TRX gives each result its class and cause, and a crashed run is a fault", () => {
  const trx = (results) => `<TestRun><Results>${results}</Results><TestDefinitions>
    <UnitTest id="1"><TestMethod className="Shop.Cart, Shop"/></UnitTest></TestDefinitions>
    <ResultSummary outcome="Failed"/></TestRun>`;
  const failed = `<UnitTestResult testId="1" testName="Shop.Cart.Adds(n: 1.5)" outcome="Failed">
    <Output><ErrorInfo><Message>Assert.Equal() Failure</Message></ErrorInfo></Output></UnitTestResult>`;
  expect(read(trx(`${failed}<UnitTestResult testName="b" outcome="NotExecuted"/>`))).toMatchObject({
    tests: [
      { name: "Adds(n: 1.5)", group: "Shop.Cart", status: "failed", cause: "assertion" },
      { name: "b", status: "skipped" },
    ],
    faults: [],
  });
  expect(read(trx('<UnitTestResult outcome="Passed"/>')).faults).toHaveLength(1);
});

test("any bytes give a report or a refusal", async () => {
  const spliced = fc.tuple(
    fc.constantFrom(...Object.values(samples)),
    fc.nat(200),
    fc.nat(10),
    fc.string(),
  );
  await fc.assert(
    fc.property(spliced, ([text, at, removed, put]) => {
      const result = read(text.slice(0, at) + put + text.slice(at + removed));
      expect(result.kind ?? result.code).toEqual(expect.any(String));
    }),
    { numRuns: 500 },
  );
});

test.each([
  [
    '<!DOCTYPE a [<!ENTITY x SYSTEM "entity.txt">]><testsuite><testcase name="&x;"/></testsuite>',
    "declares entities",
  ],
  [`<testsuite>${"<a>".repeat(100_000)}`, "nests more than"],
  ['<testsuite>&#<testcase name="a"><failure/></testcase>;</testsuite>', "not well-formed"],
  ["<html><body>502</body></html>", "root <html>"],
  ['<coverage clover="3.2.0"><project/></coverage>', "Clover"],
  ['{"results":{"tests":[{"name":"a","status":"broken"}]}}', "results.tests.0.status"],
  ["ok 1 - works", "not a known report"],
])("a report is refused with its cause: %#", (text, cause) => {
  expect(read(text).detail).toContain(cause);
});

test("an archive past its limits, or that lies about a size, is refused", async () => {
  const content = Buffer.from("<a/>".repeat(50));
  async function withSize(size, files) {
    const zip = Buffer.from(await zipOf(files));
    for (const { index } of zip.toString("latin1").matchAll(/PK(?=\cA\cB)/g))
      zip.writeUInt32LE(size, index + 24);
    return listArchive(zip, () => true);
  }
  const readWithSize = async (size) => (await withSize(size, { a: content }))[0].read();

  expect(Buffer.from(await readWithSize(content.length))).toEqual(content);
  expect((await readWithSize(8)).code).toBe("archive_malformed");
  expect((await readWithSize(witnessLimits.reportBytes + 1)).code).toBe("archive_too_large");
  expect((await withSize(witnessLimits.unpackedBytes, { a: content, b: content })).code).toBe(
    "archive_too_large",
  );
  expect((await listArchive((await zipOf({ a: content })).subarray(0, 60), () => true)).code).toBe(
    "archive_malformed",
  );
});

test("a result that only an attribute gives is never read as a pass", () => {
  const cases = `<testcase name="a" status="FAILED"/><testcase name="b" result="error"/>
    <testcase name="c" ignored="true"/><testcase name="d" status="fail"><error/></testcase>
    <testcase name="e" status="run" result="completed"/>`;
  expect(statuses(`<testrun>${cases}</testrun>`)).toEqual([
    "a failed",
    "b errored",
    "c skipped",
    "d errored",
    "e passed",
  ]);
});

test.each(Object.entries(samples))("a restated %s report reads as its file does", (_, text) => {
  expect(atOnce(seekingCredential(Buffer.from(text)))).toBe(false);
  expect(readReport(restate(read(text)))).toEqual(read(text));
});

const token = `ghp_${"a1B2".repeat(9)}`;

test.each([
  ["in a log", "<system-out>API_KEY=q7w8e9r1t2y3</system-out>", "q7w8e9"],
  [
    "in escaped quotes",
    '<failure message="password: &quot;correct-horse&quot;"/>',
    "correct-horse",
  ],
  ["where a message is cut", `<failure message="${"x".repeat(180)} ${token}"/>`, "ghp_"],
  ["across two chunks", `<system-out>${" ".repeat(256 * 1024 - 50)}${token}</system-out>`, "ghp_"],
])("a credential %s is found, and is not in the restated report", (_, inside, secret) => {
  const text = `<testcase name="a">${inside}</testcase>`;
  expect(atOnce(seekingCredential(Buffer.from(text)))).toBe(true);
  expect(Buffer.from(restate(read(text))).toString()).not.toContain(secret);
});
