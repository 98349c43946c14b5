import { expect, test } from "vitest";
import { traceLineage } from "../../../../core/review/examine/lineage.ts";

/** Its identity comes from its path and its words, as admission's does. */
const at = (path, quote, startLine = 3, message = `On ${quote}`) => ({
  identity: `${path} ${quote}`,
  severity: "major",
  message,
  citations: [{ source: "diff", path, startLine, quote }],
});

function trace(earlier, problems) {
  const now = { problems, coverage: { complete: true }, readFingerprints: { diff: "2" } };
  const traced = traceLineage(now, { problems: earlier, readFingerprints: { diff: "1" } });
  const identities = (list) => list.map(({ identity }) => identity);
  return { now: identities(traced.problems), absent: identities(traced.absentProblems) };
}

test.each([
  ["its file", at("a.js", "eval(x);"), at("lib/b.js", "  eval(x);", 9)],
  ["a file with no lines", at("a.bin", "a.bin", 0), at("b.bin", "b.bin", 0)],
  ["a title", at("a.js", 'it.only("adds", f);'), at("a.js", "it.only('sums two', f);", 8)],
  ["a title and its file", at("a.js", 'fit("adds", f);'), at("b.js", 'fit("sums", f);')],
  ["an RSpec title", at("a.rb", 'xit "adds" do'), at("a.rb", 'xit "sums it" do', 5)],
  ["a Python test", at("a.py", "def test_adds():"), at("a.py", "def test_sums():", 5)],
  ["a Go test", at("a.go", "func TestA(t *T) {"), at("a.go", "func TestB(t *T) {", 5)],
  ["a Kotlin test", at("a.kt", "fun `adds two`() {"), at("a.kt", "fun `sums`() {", 5)],
  ["a variable", at("a.js", "let a = db.run(q + id);"), at("a.js", "let b = db.run(q + id);")],
  ["all on its line", at("a.js", "eval(x);", 3, "Evals."), at("a.js", "eval(y)", 3, "Evals.")],
])("a problem is the same one after renaming %s", (_, before, after) => {
  expect(trace([before], [after])).toEqual({ now: [before.identity], absent: [] });
});

test.each([
  ["dependency", at("package.json", '"left": "*",'), at("package.json", '"right": "*",')],
  ["call", at("a.js", "eval(x);"), at("a.js", "exec(command);")],
  ["test in another file", at("a.js", 'fit("adds", f);'), at("b.js", 'fit("sums", f);', 40)],
])("another %s is another problem", (_, before, after) => {
  expect(trace([before], [after])).toEqual({ now: [after.identity], absent: [before.identity] });
});

test("of two tests, the one that was fixed is absent and the one that was renamed is not", () => {
  const [fixed, renamed] = [at("a.js", 'fit("a", f);', 3), at("a.js", 'fit("b", f);', 7)];
  expect(trace([fixed, renamed], [at("a.js", 'fit("c", f);', 7)])).toEqual({
    now: [renamed.identity],
    absent: [fixed.identity],
  });
});

test("a copy is a new problem, even at the path that the original left", () => {
  const [copy, original] = [at("a.js", "eval(x);"), at("b.js", "eval(x);")];
  expect(trace([{ ...original, identity: copy.identity }], [copy, original]).now).toEqual([
    `${copy.identity}_2`,
    copy.identity,
  ]);
});
