import { expect, test } from "vitest";
import { descendants, maskCodeSpans, parseMarkdown } from "../../../core/platform/markdown.ts";

const depthOf = (nodes) =>
  nodes.reduce((most, { children }) => Math.max(most, 1 + depthOf(children)), 0);

test.each([
  ["lists", `${"1. ".repeat(20_000)}word`],
  ["quotations", `${">".repeat(60_000)}word`],
  ["emphasis", `${"*".repeat(30_000)}word${"*".repeat(30_000)}`],
  ["links", `${"[".repeat(15_000)}word${"](a)".repeat(15_000)}`],
])("deeply nested %s give a shallow tree that keeps the words", (_, markdown) => {
  const nodes = parseMarkdown(markdown);
  const leaves = [...descendants(nodes)].filter(({ type }) => type === "text");

  expect(depthOf(nodes)).toBeLessThan(40);
  expect(leaves.map(({ text }) => text).join("")).toContain("word");
});

test("a table cannot make more cells than its text pays for", () => {
  const table = (columns) =>
    `${"|a".repeat(columns)}\n${"|-".repeat(columns)}\n${"b\n".repeat(2000)}`;
  for (const columns of [4000, 30_000]) {
    const cells = [...descendants(parseMarkdown(table(columns)))].filter(
      ({ type }) => type === "cell",
    );
    expect(cells.length).toBeLessThan(20_000);
  }
});

test("a code span ends at the next run of as many backticks", () => {
  expect(maskCodeSpans("a `b` ``c`d`` ` e")).toBe("a `x` ``xxx`` ` e");
});
