import * as fc from "fast-check";
import MarkdownIt from "markdown-it";
import { expect, test } from "vitest";
import { Examiner } from "../../../../adapters/review/examine/examination/examiner.ts";
import { candidate } from "../../../../core/review/examine/admission/candidate.ts";
import { editText } from "../../../../core/review/examine/edits.ts";
import { noteBody, wordPiece } from "../../../../core/review/feedback/wording.ts";
import { captureOf, githubToken, practiceOf } from "./capture.ts";

const files = {
  "a.js": "function f(port) {\n  const n = port + 1;\n  log(n);\n  return n;\n}\n",
  "a.py": "def f(port):\n    use(port)\n    return port\n",
  "a.go": "package a\n\nfunc f() int {\n\treturn 1\n}\n",
  "a.json": '{\n  "a": 1,\n  "b": 2\n}\n',
  "tsconfig.json": '{\n  // strict\n  "a": 1,\n  "b": 2,\n}\n',
  "a.yml": "a: 1\nb: 2\n",
  "a.rb": "puts 1\n",
  "broken.js": "let a = 1;\nlet b = ((;\n",
  "key.js": `use("${githubToken}");\n`,
  "cut.js": ["keep();\nguard();\n", "keep();\n"],
};

async function fixOf(path, quote, fix, { message = "Wrong.", ...cited } = {}) {
  const capture = captureOf({ [path]: files[path] });
  const [file] = capture.sources.diff.files;
  file.text = file.hunks[0].lines.flatMap((l) => (l.newLine ? `${l.text}\n` : [])).join("");
  const problems = [{ message, fix, citations: [{ path, quote, ...cited }] }];
  const admitted = await new Examiner(null, capture, "model").admit(
    { practice: "p", definition: practiceOf() },
    candidate.parse({ outcome: "not_met", problems }),
  );
  expect(admitted.problems).toHaveLength(1);
  return admitted.problems[0].fix;
}

test.each([
  ["a.js", "  log(n);", "  log(n, port);\r\n", "  log(n, port);"],
  ["a.js", "log(n);", "log(port);", "  log(port);"],
  ["a.js", "port + 1", "const n = port + 2;", "  const n = port + 2;"],
  ["a.js", "log(n);\n  return n;", "trace(n);\n  return 0;", "  trace(n);\n  return 0;"],
  ["a.js", "log(n);\nreturn n;", "trace(n);\nreturn 0;", "  trace(n);\n  return 0;"],
  ["a.py", "use(port)", "if port:\n    use(port)", "    if port:\n        use(port)"],
  ["a.py", "use(port)", "if port:\n        use(port)", "    if port:\n        use(port)"],
  ["a.go", "\treturn 1", "\treturn 2", "\treturn 2"],
  ["a.json", '  "a": 1,', '  "a": 3,', '  "a": 3,'],
  ["tsconfig.json", '  "a": 1,', '  "a": 3,', '  "a": 3,'],
  ["a.yml", "a: 1", "a: [1]", "a: [1]"],
  ["a.rb", "puts 1", "puts 2", "puts 2"],
  ["broken.js", "let a = 1;", "let a = 2;", "let a = 2;"],
])("in %s, %j is replaced by %j as whole lines", async (path, quote, fix, kept) => {
  expect(await fixOf(path, quote, fix)).toBe(kept);
});

test.each([
  ["breaks JavaScript", "a.js", "  log(n);", "  log(n;"],
  ["breaks Python", "a.py", "    use(port)", "    if port"],
  ["leaves a Python block empty", "a.py", "    use(port)", "    if port:"],
  ["indents Python unevenly", "a.py", "    return port", "  return port"],
  ["mixes tabs into Python", "a.py", "    return port", "\treturn port"],
  ["breaks Go", "a.go", "\treturn 1", "\treturn 1 }"],
  ["breaks JSON", "a.json", '  "b": 2', '  "b": 2,'],
  ["breaks JSON with comments", "tsconfig.json", '  "a": 1,', '  "a": [1,'],
  ["breaks YAML", "a.yml", "a: 1", "b: 1"],
  ["changes nothing", "a.js", "  log(n);", "  log(n);"],
  ["may be for part of a line", "a.js", "port + 1", "port + 2"],
  [
    "is for more lines than were quoted",
    "a.js",
    "  log(n);",
    "  return 0;",
    { startLine: 3, endLine: 4 },
  ],
  ["is in a fence", "a.rb", "puts 1", "```ruby\nputs 2\n```"],
  ["is empty for no reason", "a.js", "  log(n);", ""],
  ["holds a placeholder", "a.js", "  log(n);", '  log("[masked:password]");'],
  ["holds a credential", "a.js", "  log(n);", `  log("${githubToken}");`],
  ["replaces a masked line", "key.js", 'use("[masked:github_token]");', "use(key);"],
  ["hides a character", "a.js", "  log(n);", "  log(n); // \u202e"],
  ["is for a removed line", "cut.js", "guard();", "check();"],
])("a fix that %s is dropped, and its problem stands", async (_, ...given) => {
  expect(await fixOf(...given)).toBeUndefined();
});

test("an empty fix deletes the lines, where the problem says so", async () => {
  expect(await fixOf("a.js", "  log(n);", "", { message: "Remove this." })).toBe("");
});

const at = (startLine, endLine, fix) => ({ startLine, endLine, fix });

test.each([
  ["\uFEFFa\r\nb\r\nc", [at(1, 1, "x\ny"), at(3, 3, "z")], "\uFEFFx\r\ny\r\nb\r\nz", [null, null]],
  ["a\nb\r\nc\n", [at(2, 2, "x"), at(3, 3, "")], "a\nx\r\n", [null, null]],
  ["new\na\nb\nc\n", [at(2, 3, "x")], "new\na\nx\n", [null]],
  ["a\nedited\nc\nb\nb\n", [at(1, 2, "x")], "a\nedited\nc\nb\nb\n", ["changed"]],
  ["a\nnew\nb\nc\n", [at(1, 2, "x")], "a\nnew\nb\nc\n", ["changed"]],
  ["a\nb\nc\n", [at(1, 2, "x"), at(2, 3, "y"), at(1, 2, "x")], "x\nc\n", [null, "overlaps", null]],
  ["a\nb\nc\n", [at(1, 1, "bad"), at(2, 2, "x")], "a\nx\nc\n", ["breaks_syntax", null]],
])("fixes to a, b, c are made in %j", async (working, edits, text, skipped) => {
  const breaks = async (edited) => edited.includes("bad");
  expect(await editText("a\nb\nc\n", working, edits, breaks)).toEqual({ text, skipped });
});

const place = {
  source: "diff",
  path: "a.js",
  startLine: 7,
  endLine: 8,
  quote: "one\ntwo",
  anchor: {},
};
const worded = (fix, syntax, more) =>
  wordPiece(
    "Sound",
    { severity: "major", message: "No.", fix, citations: [place], ...more },
    undefined,
    syntax,
  );

test.each([
  ["note_range", "three", "```suggestion\nthree\n```"],
  ["lines_above", "three", "```suggestion:-1+0\nthree\n```"],
  ["note_range", "", "```suggestion\n```"],
  ["note_range", "a\n```\nb", "````suggestion\na\n```\nb\n````"],
  [null, "three", "```diff\n-one\n-two\n+three\n```"],
  ["lines_above", "/merge", "```diff\n-one\n-two\n+/merge\n```"],
])("where suggestions go by %s, %j is offered as %j", (syntax, fix, block) => {
  const piece = worded(fix, syntax);
  expect(piece.noteText).toBe(`**Major** · Sound\n\nNo.\n\n${block}`);
  expect(piece.text).toContain("diff\n-one\n-two");
  const closed = { ...piece, fixedAt: 1, disputedAt: null, retractedAt: null };
  expect(noteBody(closed)).not.toContain("suggestion");
});

test("a note gives a defect's trigger and effect, and not the lines that it sits on", () => {
  const { text, noteText } = worded(undefined, null, { trigger: "no port", effect: "it throws" });
  expect(noteText).toBe("**Major** · Sound\n\nNo.\n\n**When:** no port\n\n**Then:** it throws");
  expect(text).toContain("one\ntwo");
});

test("whatever a fix holds, it is one block that wakes nothing, and a suggestion is exact", async () => {
  const part = fc.constantFrom(
    "```",
    "~~~",
    "\n",
    "@team",
    "/merge",
    "<!-- assay:x -->",
    "</code>",
    ">>>",
    " ",
    "x",
  );
  const fix = fc.array(part, { minLength: 1 }).map((parts) => parts.join(""));
  await fc.assert(
    fc.property(fix, fc.constantFrom("note_range", "lines_above", null), (text, syntax) => {
      const { noteText } = worded(text, syntax);
      expect(noteText).not.toMatch(/(?<!\w)@team|^\s*\/merge|<!--/m);
      const [block, ...rest] = new MarkdownIt({ html: true }).parse(noteText, {}).slice(6);
      expect([rest, block.type]).toEqual([[], expect.stringMatching(/fence|html_block/)]);
      if (block.info.startsWith("suggestion")) expect(block.content).toBe(`${text}\n`);
    }),
  );
});
