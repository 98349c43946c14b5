import { expect, test } from "vitest";
import { onlyChecksMore, withoutTautologies } from "../../../core/proof/findings/test-code.ts";

const inTest = {
  ts: (code) => `it("a", () => {\n${code}\n});\n`,
  py: (code) => `def test_a():\n${code.replaceAll(/^(\+?)/gm, "$1    ")}\n`,
  go: (code) => `package a\nfunc TestA(t *testing.T) {\n${code}\n}\n`,
  rs: (code) => `#[test]\nfn a() {\n${code}\n}\n`,
  java: (code) => `class A {\n@Test void a() {\n${code}\n}\n}\n`,
};

test.each([
  ["ts", "expect(f(1)).toBe(f(1));", true],
  ["ts", "const a = f(1);\nconst b = f(1);\nexpect(a).toEqual(b);", true],
  ["ts", "const a = f(b);\nassert.strictEqual(a, a);", true],
  ["py", "a = f(1)\nassert a == f(1)", true],
  ["go", 'got := f(1)\nif got != f(1) {\nt.Error("no")\n}', true],
  ["rs", "let a = f(1);\nassert_eq!(a, a);", true],
  ["java", "assertEquals(f(1), f(1));", true],
  ["ts", "expect(f(1)).toBe(f(2));", false],
  ["ts", "const a = size(list);\nadd(list);\nexpect(size(list)).toBe(a);", false],
  ["ts", "let a = f(1);\na = g(a);\nexpect(a).toBe(f(1));", false],
  ["py", "a = f(1)\nassert a == 1", false],
])("in %s, `%s` compares a value with itself: %s", async (extension, code, hollow) => {
  const text = inTest[extension](code);
  const rest = await withoutTautologies(`a.${extension}`, text, [1, 2, 3, 4, 5, 6]);
  expect(/assert|expect|Error/.test(rest)).toBe(!hollow);
  expect(rest.split("\n")).toHaveLength(text.split("\n").length);
});

const table = (body) => `rows := []int{\n1,\n+2,\n}\nfor _, row := range rows {\n${body}\n}`;

test.each([
  ["a last assertion", "ts", "expect(a).toBe(1);\n+// More.\n+expect(b).toBe(2);", true],
  ["a last assertion", "py", "assert a\n+assert b", true],
  ["a last assertion", "rs", "assert!(a);\n+assert!(b);", true],
  ["a last assertion", "java", "assertTrue(a);\n+assertTrue(b);", true],
  ["a row", "go", table("check(t, row)"), true],
  ["a row that may end the walk", "go", table("if row == 2 { return }"), false],
  ["an expected element", "go", "want := []int{\n1,\n+2,\n}\ncheck(t, want)", false],
  ["an expected element", "ts", "expect(a).toEqual([\n1,\n+2,\n]);", false],
  ["an earlier statement", "ts", "+a = 1;\nexpect(a).toBe(1);", false],
  ["a hoisted function", "ts", "check(a);\n+function check() {}", false],
  ["a catch", "ts", "+try {\nexpect(a).toBe(1);\n+} catch {}", false],
  ["a line of a snapshot", "ts", "expect(a).toBe(`\nb\n+c\n`);", false],
  [
    "a handler",
    "py",
    "try:\n    assert a\n+except Exception:\n+    pass\nfinally:\n    b()",
    false,
  ],
])("whether adding %s to a test in %s only checks more", async (_, extension, code, harmless) => {
  const lines = inTest[extension](code).split("\n");
  const added = lines.flatMap((line, at) => (line.startsWith("+") ? at + 1 : []));
  const text = lines.map((line) => line.replace(/^\+/, "")).join("\n");
  expect(await onlyChecksMore(`a.${extension}`, text, added)).toBe(harmless);
});
