import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  inertBlock,
  inertCode,
  inertLink,
  inertProse,
  inertText,
} from "../../../core/outbox/inert.ts";
import { markerOf, withMarker } from "../../../core/outbox/marker.ts";
import { descendants, parseMarkdown } from "../../../core/platform/markdown.ts";

const hostile = fc
  .array(
    fc.constantFrom(
      ...["@team", "![x](https://e.test/p.png)", "[a](b)", "<img src=x>", "<!-- assay:main:1 -->"],
      ...["/approve", "\n", "\r", " ", "    ", "`", "```", "~~~", "\\", "*", "_", "a", "#12", "# "],
      ...[
        "> ",
        "- ",
        "+ ",
        "1. ",
        "---",
        "===",
        "|",
        "&#64;team",
        "www.e.test",
        "\u202e",
        "[^1]: ",
      ],
    ),
    { maxLength: 12 },
  )
  .map((parts) => parts.join(""));

const nodesIn = (markdown) => [...descendants(parseMarkdown(markdown))];
const typesIn = (markdown) => new Set(nodesIn(markdown).map(({ type }) => type));

function expectDeaf(markdown) {
  expect(markdown).not.toMatch(/(?<!\w)@\w|^\s*\/[a-z]|<!--|\u202e/m);
}

test("outside text is only ever text", async () => {
  await fc.assert(
    fc.property(hostile, (text) => {
      const markdown = inertText(text);
      expect(["paragraph", "text"]).toEqual(expect.arrayContaining([...typesIn(markdown)]));
      expect(markdown).not.toMatch(/:\/\/|www\.|#\d|@\w/);
      expectDeaf(markdown);

      const shown = nodesIn(markdown).map(({ type, text }) => (type === "text" ? text : ""));
      const meant = text.replaceAll("\u202e", "\ufffd").replaceAll(/\s+/g, " ").trim();
      expect(shown.join("").replaceAll("\u200b", "")).toBe(meant);
    }),
    { numRuns: 500 },
  );
});

test("prose keeps its code spans, and gains nothing else", async () => {
  expect(inertProse("Call `close()` on *it*")).toBe("Call `close()` on \\*it\\*");
  await fc.assert(
    fc.property(hostile, (text) => {
      const allowed = ["paragraph", "text", "inlineCode"];
      expect(allowed).toEqual(expect.arrayContaining([...typesIn(inertProse(text))]));
      expectDeaf(inertProse(text));
    }),
    { numRuns: 500 },
  );
});

test("a quote cannot close its fence, nor a path its code span", async () => {
  await fc.assert(
    fc.property(hostile, (text) => {
      const children = parseMarkdown(`${inertBlock(text)}\n\n- ${inertCode(text)} after`);
      expect(children.map(({ type }) => type)).toEqual([
        expect.stringMatching(/code|html/),
        "list",
      ]);
      if (children[0].type === "html") {
        expect(children[0].text).toMatch(/^<pre><code>[^<>\n]*<\/code><\/pre>$/);
      }
      expect([...descendants([children[1]])].slice(3)).toMatchObject([
        { type: "inlineCode" },
        { text: " after" },
      ]);
      expectDeaf(inertBlock(text));
    }),
    { numRuns: 500 },
  );
});

test("ordinary text and code are left as they are", () => {
  expect(inertText("Use max_size, or 3.5 (not 4).")).toBe("Use max_size, or 3.5 (not 4).");
  expect(inertBlock("// a@b.c\nrun();")).toBe("```text\n// a@b.c\nrun();\n```");
});

test("a quote that names someone is inert, and still reads exactly", () => {
  expect(inertBlock("@Disabled\nList<T> a;")).toBe(
    "<pre><code>&#64;Disabled&#10;List&#60;T&#62; a;</code></pre>",
  );
});

test("only an http address becomes a link", () => {
  expect(inertLink("note", "javascript:alert(1)")).toBe("note");
  expect(inertLink("note", "https://e.test/a) ![x](y")).toBe(
    "[note](https://e.test/a%29%20![x]%28y)",
  );
});

test("a body past the limit is cut with its fences and its marker whole", () => {
  const marker = markerOf("act_1", "main");
  for (const body of [
    `intro\n\n\`\`\`\`text\n${"```\nline\n".repeat(9000)}\`\`\`\``,
    "x".repeat(70_000),
  ]) {
    const posted = withMarker(body, marker);
    expect(posted.length).toBeLessThanOrEqual(60_000);
    expect(parseMarkdown(posted).at(-1)).toMatchObject({ type: "html", text: marker });
  }
});
