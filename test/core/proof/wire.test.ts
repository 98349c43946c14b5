import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { wire } from "../../../core/proof/breaks/wire.ts";

const everyLine = (text) => text.split("\n").map((_, index) => index + 1);
const wireAll = (path, text, options) =>
  wire(path, text, everyLine(text), { firstId: 1, ...options });
const edits = (text, { breaks }) =>
  breaks.map(({ start, end, replacement }) => `${text.slice(start, end)}→${replacement}`);

const inFunction = {
  ts: (code) => code,
  py: (code) => code,
  go: (code) => `package p\nfunc f() int {\n${code}\n}\n`,
  rs: (code) => `fn f() -> Option<u8> {\n${code}\n}\n`,
  java: (code) => `class A { Map<K, List<V>> f() {\n${code}\n} }\n`,
};

test.each([
  ["ts", "if (a < b && c) {}", ["<→<=", "a < b→true", "c→true", "a < b && c→false"]],
  ["ts", "const a = b ? 1 : -1;", ["b→false", "b→true", "-→"]],
  [
    "ts",
    "const a = b.indexOf(c) !== -1;",
    ["b.indexOf(c) !== -1→false", "b.indexOf(c) !== -1→true", "-→"],
  ],
  ["ts", "const a = b.indexOf(c);", ["indexOf→lastIndexOf"]],
  ["ts", "while (a) {}", ["a→false"]],
  ["ts", "const a = b ?? c;", [" ?? c→", "b ?? →"]],
  ["ts", "const a = b * c;", ["*→/"]],
  ["ts", "module.exports = { a, b: c };", ["module.exports = { a, b: c };→"]],
  ["ts", "const a = b - (c as {\n d: 1\n e: 2\n}).d;", []],
  ["ts", "save(a);", ["save(a);→"]],
  ["ts", "const a = b?.c.trim();", [".trim()→", "?→"]],
  ["ts", "const a = /^x+y|z/;", ["^→", "^x+y|→", "+→", "|z→"]],
  ["ts", "const f = async <T>(a: T) => a;", ["a→undefined"]],
  ["ts", "try {} catch (e: any) { undo(); }", ["undo();→"]],
  ["ts", "const a = !b!.c;", ["!b!.c→false", "!b!.c→true"]],
  ["py", "if not a and b: pass", ["not a→True", "b→True", "not a and b→False"]],
  ["py", "a = f(b=None, d=e)", ["d=e→"]],
  ["py", "a = f(b, c, d=e)", ["d=e→", "c→None"]],
  ["py", "a = re.compile(r'(?P<n>x)$')", ["$→"]],
  ["py", "def f():\n  yield\n  return a", ["yield→pass", "a→None"]],
  ["go", "if a != b.c(d) {}", ["a != b.c(d)→false", "a != b.c(d)→true"]],
  ["go", "a := true\nreturn b", ["true→false", "b→0"]],
  ["go", "for range a {}", []],
  ["rs", "let a = &b == c;", ["&b == c→false", "&b == c→true"]],
  ["rs", "if let Some(a) = b {}\nc", ["c→None"]],
  ["java", "return to;", ["to→null"]],
  ["java", "if (a instanceof B b && c) {}", ["c→true"]],
])("in %s, the breaks of `%s` are %j", async (extension, code, expected) => {
  const text = inFunction[extension](code);
  const wired = await wireAll(`a.${extension}`, text);
  expect(wired.unwired).toEqual([]);
  expect(edits(text, wired)).toEqual(expected);
});

test.each([
  ["logging", "ts", "if (a > 1) { console.log(a + 1); }"],
  ["a message", "ts", 'throw new Error("bad " + (a + 1));'],
  ["types and imports", "ts", 'import a from "a";\ntype B = "b" | 1;\nenum C { D = 1 }'],
  ["a bundler's pattern", "ts", 'const a = import.meta.glob("./*.ts");'],
  ["a delay", "ts", "const timeoutMs = 500;"],
  ["a cache", "ts", "if (!cache.has(a)) cache.set(a, b);"],
  ["an object of nothing", "ts", "const a = { b: undefined, c: void 0 };"],
  ["a declared property", "ts", "class A { constructor() { this.b = undefined; } }"],
  ["a docstring", "py", 'def f():\n  "Adds."'],
  ["a branch for type checkers", "py", "if TYPE_CHECKING:\n  a = 1"],
  ["a constant", "go", "const a = 1 + 2"],
  ["a test", "rs", "#[cfg(test)]\nmod tests { fn g() { a(1); } }"],
  ["a constant", "java", "final int a = 1 + 2;"],
])("%s gets no break in %s", async (_, extension, code) => {
  expect((await wireAll(`a.${extension}`, inFunction[extension](code))).breaks).toEqual([]);
});

test.each([
  ["picks the larger", "const c = a > b ? a : b;"],
  ["clamps", "if (a > top) a = top;"],
  ["follows a test for a tie", "function f() { if (a === b) return; if (a < b) g(); }"],
])("a comparison that %s keeps its boundary", async (_, text) => {
  const { breaks } = await wireAll("a.js", text);
  expect(breaks.map(({ operator }) => operator)).toContain("condition");
  expect(breaks.map(({ operator }) => operator)).not.toContain("boundary");
});

async function run(text, on) {
  const wired = await wireAll("a.js", text);
  const reached = new Set();
  const __assayOn = (id) => reached.add(id) && id === on;
  return { wired, reached, result: await runInNewContext(wired.text, { __assayOn }) };
}

test.each([
  ["this", "const o = { n: 2, f() { return this?.n } }; const r = o?.f(); r"],
  ["a skipped chain", "const o = undefined; const r = o?.a.trim().b; r"],
  ["semicolon insertion", "let a = 1\nlet b = a\na < 2 && b++\n;[b].map((c) => a += c)\na"],
  ["a directive", 'function f() { "use strict"; return this === undefined } f()'],
  ["a dangling else", "let a = 0; if (a) a = 1; else if (a < 0) a = 2\nelse a = 3; a"],
  ["a label", "let n = 0; out: for (const a of [1, 2]) { n++; for (;;) continue out } n"],
  ["hoisting", "const a = f(); function f() { return b } var b = 1; a"],
  ["yield", "function* f() { yield 1 + 2 * 3 } f().next().value"],
  ["await", "(async () => await 1 + await 2 * 2)()"],
  ["a power", "const a = 2 ** 3 ** 2 - 1; a"],
  ["a comment in a copy", "const a = 5 // five\n  - 2 /* two */ * 1.5; a"],
  ["a key", 'const { "a": b } = { "a": 1, 2: 3, "c"() {} }; b'],
  ["a deletion", "const o = { a: 1 }; delete o?.a; o.a"],
])("wiring keeps %s", async (_, text) => {
  const { wired, result } = await run(text);
  expect(wired.breaks.length).toBeGreaterThan(0);
  expect(result).toBe(await runInNewContext(text));
  expect(everyLine(wired.text)).toEqual(everyLine(text));
});

test("a point is reached only when its code runs", async () => {
  const text = "const a = 0;\nif (a &&\n  a < 2)\n  f(a);\nconst g = () =>\n  a + 1;";
  const { wired, reached } = await run(text);
  const missed = (points) => points.filter(({ id }) => !reached.has(id)).map(({ line }) => line);
  expect(missed(wired.watches)).toEqual([4, 6]);
  expect(new Set(missed(wired.breaks))).toEqual(new Set([3, 4, 6]));
});

test("only changed lines are wired", async () => {
  const wired = await wire("a.js", "if (a)\n  f(1);\ng(2);\n", [2], { firstId: 7 });
  expect(wired.watches).toEqual([{ id: 7, path: "a.js", line: 2, endLine: 2 }]);
  expect(wired.text.split("\n").toSpliced(1, 1)).toEqual(["if (a)", "g(2);", ""]);
});

test("points keep their ids when others are left out", async () => {
  const text = "if (a < b) f(1);";
  const whole = await wireAll("a.js", text);
  const [gone, ...kept] = whole.breaks;
  const less = await wireAll("a.js", text, { without: [gone.id] });
  expect(less.breaks).toEqual(kept);
  expect(less.text).not.toContain(`__assayOn(${gone.id})`);
});

test("what cannot be wired is named, and the rest of its file is wired", async () => {
  const wired = await wireAll("a.py", "a = 1\nb = 2 +* 3\nc = 4\n");
  expect(wired.unwired).toEqual([{ line: 2, endLine: 2, reason: "its syntax could not be read" }]);
  expect(wired.breaks.map(({ line }) => line)).toEqual([1, 3]);

  expect((await wireAll("a.rs", "const fn f() -> u8 { 1 }")).unwired).toMatchObject([{ line: 1 }]);
  expect(await wireAll("a.rb", "a = 1")).toEqual({ reason: expect.stringContaining("Python") });
});

test("a byte order mark and Windows line ends change no break", async () => {
  const clean = "def f(a):\n  if (a < 1 or\n      a - 2):\n    a.b()\n";
  const saved = `\uFEFF${clean.replaceAll("\n", "\r\n")}`;
  const [one, other] = [await wireAll("a.py", clean), await wireAll("a.py", saved)];
  expect(other.text.slice(1).replaceAll("\r", "")).toBe(one.text);
});

test("wired text grows in step with a long chain", async () => {
  const chain = (terms) => `const a = ${Array(terms).fill("b").join(" -\n")};`;
  const [short, long] = [await wireAll("a.js", chain(300)), await wireAll("a.js", chain(900))];
  expect(long.text.length).toBeLessThan(3 * short.text.length);
});
