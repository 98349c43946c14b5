import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { admit } from "../../../../core/review/examine/admission/admit.ts";
import { candidate } from "../../../../core/review/examine/admission/candidate.ts";
import { conclude } from "../../../../core/review/examine/admission/conclude.ts";
import { viewOf } from "../../../../core/review/examine/sources/view.ts";
import { problemOn } from "../../../support/answers.ts";
import { captureOf, lines, practiceOf } from "./capture.ts";

const base = lines(60);
const edited = base.replace("line 2;", "  eval(input);").replace("line 50;", "retry();\nretry();");
const change = () => captureOf({ "src/a.ts": [base, edited] });

function judge(
  proposed,
  { capture = change(), fields = {}, searches = [], checkoutFiles = {} } = {},
) {
  const definition = practiceOf({ severity: "major", ...fields });
  const view = viewOf(definition, capture, "model");
  const whole = Array.isArray(proposed)
    ? { outcome: "not_met", problems: proposed.map(problemOn) }
    : proposed;
  const result = admit(candidate.parse(whole), {
    practice: "p",
    worstSeverity: definition.severity,
    reader: "model",
    view,
    searches,
    checkoutFiles: new Map(Object.entries(checkoutFiles)),
  });
  const ended = conclude("p", [{ paths: [], result }], { coverage: view.coverage });
  return ended.admitted ?? ended;
}
const cited = (problem, options) => {
  const result = judge([problem], options);
  return result.reason ?? result.problems[0].citations[0];
};

describe("quotes", () => {
  test("a quote at its lines is cited as the source has it, with an anchor", () => {
    expect(cited({ path: "src/a.ts", line: 2, quote: "eval(input)" })).toEqual({
      source: "diff",
      path: "src/a.ts",
      startLine: 2,
      endLine: 2,
      side: "new",
      quote: "  eval(input);",
      anchor: { oldPath: "src/a.ts", oldLine: null, newLine: 2 },
    });
  });

  test.each([
    [{ path: "src/a.ts", line: 40, quote: "eval(input);" }, { startLine: 2 }],
    [{ quote: "eval(input);" }, { path: "src/a.ts", startLine: 2 }],
    [{ path: "b/src/a.ts", quote: "2+  eval(input);" }, { startLine: 2 }],
    [{ quote: "line   1;\r\neval(input);\n" }, { startLine: 1, endLine: 2 }],
    [{ line: 51, quote: "retry();" }, { startLine: 51 }],
    [{ quote: "line 50;" }, { side: "old", startLine: 50, anchor: { newLine: null } }],
  ])("%j is repaired to %j", (problem, expected) => {
    expect(cited(problem)).toMatchObject(expected);
  });

  test.each([
    [{ quote: "eval(output);" }, "quote_not_found"],
    [{ path: "src/b.ts", quote: "eval(input);" }, "quote_not_found"],
    [{ quote: "line 5;\nline 47;" }, "quote_not_found"],
    [{ line: 7, quote: "retry();" }, "quote_ambiguous"],
    [{ path: "src/a.ts", quote: "  " }, "citation_missing"],
    [{ source: "description", quote: "A title" }, "undeclared_source_cited"],
    [{ quote: "line 3;" }, "not_in_change"],
  ])("%j is refused as %s", (problem, reason) => {
    expect(cited(problem)).toBe(reason);
  });

  test.each(["x", "Update this line too."])(
    "the duty %j ties no unchanged line to the work",
    (duty) => {
      expect(cited({ quote: "line 3;", duty })).toBe("not_in_change");
    },
  );

  test.each([
    ["Sort the list.", "not_met"],
    ["x", "not_in_change"],
  ])("an omission with the duty %j that quotes the requirement is %s", (duty, expected) => {
    const capture = captureOf(
      { "a.ts": "run();\n" },
      { requirement: { path: "requirement", text: "It is sorted." } },
    );
    const fields = { reads: { diff: "required", requirement: "required" } };
    const result = judge([{ quote: "It is sorted.", duty }], { capture, fields });
    expect(result.reason ?? result.outcome).toBe(expected);
  });

  const slight = captureOf({
    "a.ts": "if (users) {\n  return;\n} else {\n  n--;\n}\n});\nend\n// 用户不存在时返回\n",
  });
  test.each([
    [5, "}"],
    [5, "5+}"],
    [5, "}\n});"],
    [3, "} else {"],
    [7, "end"],
    [1, "s"],
    [1, "use"],
    [1, ") {"],
    [1, undefined],
  ])("at line %i, the quote %j supports no claim", (line, quote) => {
    expect(cited({ path: "a.ts", line, quote }, { capture: slight })).toBe(
      "quote_without_substance",
    );
  });

  test.each(["return;", "n--", "users", "n--;\n}", "用户不存在"])(
    "the short quote %j does",
    (quote) => {
      expect(cited({ quote }, { capture: slight })).toMatchObject({ path: "a.ts" });
    },
  );

  test("a line of 70,000 characters is quoted from where the quote begins", () => {
    const capture = captureOf({ "data.txt": `${"x".repeat(69_000)} needle ${"y".repeat(992)}\n` });
    expect(cited({ quote: "needle" }, { capture }).quote).toMatch(/^needle y{593}$/);
  });

  test("whatever is proposed, an admitted quote is at its lines in the source", async () => {
    const word = fc.constantFrom("a()", "b", " c  d", "", "+e", "1 f");
    const text = fc.array(word, { maxLength: 12 });
    const quote = fc.array(word, { minLength: 1, maxLength: 2 }).map((list) => list.join("\n"));
    let admitted = 0;
    const holds = (before, after, quote, line) => {
      const capture = captureOf({ f: [before, after].map((list) => `${list.join("\n")}\n`) });
      const citation = cited({ quote, line }, { capture });
      if (typeof citation === "string") return;
      admitted += 1;
      const side = citation.side === "old" ? before : after;
      expect(side.slice(citation.startLine - 1, citation.endLine).join("\n")).toBe(citation.quote);
    };
    await fc.assert(fc.property(text, text, quote, fc.integer({ min: -1, max: 12 }), holds), {
      numRuns: 500,
    });
    expect(admitted).toBeGreaterThan(50);
  });
});

describe("candidates", () => {
  test("a bad problem or example is left out alone, and proves no other gone", () => {
    expect(judge([{ quote: "eval(input)" }, { quote: "invented" }])).toMatchObject({
      summary: "Left out as unproved: 1 problem.",
      problems: [{ citations: [{ startLine: 2 }] }],
      coverage: { complete: false },
    });
    const examples = [{ quote: "invented" }, { quote: "eval(input)" }].map(problemOn);
    expect(judge({ outcome: "met", examples }).examples).toHaveLength(1);
  });

  test("an outcome must agree with its problems", () => {
    const problems = [problemOn({ quote: "eval(input)" })];
    expect(judge({ outcome: "met", problems }).reason).toBe("candidate_invalid");
    expect(judge({ outcome: "not_met" }).reason).toBe("candidate_invalid");
  });

  test("a problem is never worse than its practice allows", () => {
    expect(judge([{ quote: "eval(input)", severity: "critical" }]).problems[0].severity).toBe(
      "major",
    );
  });

  test.each(["met", "does_not_apply"])("%s needs complete coverage", (outcome) => {
    const capture = change();
    capture.sources.diff.listedAll = false;
    expect(judge({ outcome }, { capture })).toMatchObject({
      outcome: "could_not_determine",
      coverage: { complete: false, unread: [{ reason: "unlisted" }] },
    });
    expect(judge([{ quote: "eval(input)" }], { capture }).outcome).toBe("not_met");
  });

  test("an identity survives moved lines and new wording, and equal lines have their own", () => {
    const identities = (above, message) => {
      const capture = captureOf({ "src/a.ts": [base, lines(above, "new") + edited] });
      const problems = [50, 51].map((line) => ({ quote: "retry()", line: line + above, message }));
      return judge(problems, { capture }).problems.map(({ identity }) => identity);
    };
    expect(identities(9, "Other words")).toEqual(identities(0, "Some words"));
    expect(new Set(identities(0, "Some words")).size).toBe(2);
  });

  test("a problem on a line marked as intended is dropped, and counted", () => {
    const marked = (mark) => captureOf({ "a.ts": `// assay: ${mark}\neval(input);\n` });
    expect(judge([{ quote: "eval" }], { capture: marked("intended") })).toMatchObject({
      outcome: "met",
      summary: "Marked as intended: 1 problem, at a.ts:2.",
    });
    expect(judge([{ quote: "eval" }], { capture: marked("intended(other)") }).outcome).toBe(
      "not_met",
    );
  });

  test("a list of problems that was cut proves none of the others gone", () => {
    const capture = captureOf({ "a.ts": lines(30) });
    const problems = Array.from({ length: 30 }, (_, index) => ({ quote: `line ${index + 1};` }));
    const result = judge(problems, { capture });
    expect([result.problems.length, result.coverage.complete]).toEqual([25, false]);
  });
});

describe("absence", () => {
  const fields = { reads: { diff: "required", checkout: "optional" } };
  const search = (text, more = {}, glob) => ({
    query: { text, glob },
    total: 0,
    unsearched: 0,
    ...more,
  });

  test.each([
    ["no search", [], {}, "absence_not_searched"],
    ["a search for something else", [search("escape")], {}, "absence_not_searched"],
    ["a search of one folder", [search("sanitize", {}, "src/")], {}, "absence_not_searched"],
    [
      "a search that missed files",
      [search("sanitize", { unsearched: 1 })],
      {},
      "absence_not_searched",
    ],
    ["unexplained hits", [search("sanitize", { total: 2 })], {}, "absence_hits_unexplained"],
    ["explained hits", [search("sanitize", { total: 2 })], { hitsAre: "Comments." }, "not_met"],
    ["a clean search", [search("Sanitize")], {}, "not_met"],
  ])("a claim with %s", (_name, searches, more, expected) => {
    const problem = { quote: "eval(input)", absence: { of: "sanitize(", ...more } };
    const result = judge([problem], { fields, searches });
    expect(result.reason ?? result.outcome).toBe(expected);
  });

  test("a model cannot make the claim in prose alone", () => {
    const message = "Nothing checks this input anywhere in the codebase.";
    expect(cited({ quote: "eval(input)", message })).toBe("absence_not_searched");
  });

  test("the checkout can be quoted, but a problem cannot rest on it alone", () => {
    const options = { fields, checkoutFiles: { "src/a.ts": edited } };
    const inCheckout = { source: "checkout", path: "src/a.ts" };
    expect(cited({ ...inCheckout, quote: "eval(input)" }, options).source).toBe("diff");
    expect(cited({ ...inCheckout, quote: "line 30;" }, options)).toBe("not_in_change");
  });
});
