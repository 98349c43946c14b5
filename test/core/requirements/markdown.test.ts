import { expect, test } from "vitest";
import { readMarkdown } from "../../../core/requirements/markdown.ts";

const clean = `---
kind: feature
priority: 2
tags: [billing]
envelope:
  spendUsd: 2
---
# Export invoices

## Objective
Customers can download
their invoices.

## Acceptance criteria
- [ ] A CSV has one row for each invoice (check: \`exports one row (each)\`)
- Totals match
  - check: totals.test.ts

## Scope
- \`repo/billing\` (the module)
- repo/export

## Depends on
- REQ-3

## Tasks
- [ ] Add the route

## Notes
Mind * stars.
`;

test("a file gives its fields, and keeps the rest as the body", () => {
  expect(readMarkdown(clean, { key: "export" })).toEqual({
    ...{
      key: "export",
      kind: "feature",
      priority: 2,
      tags: ["billing"],
      envelope: { spendUsd: 2 },
    },
    title: "Export invoices",
    objective: "Customers can download\ntheir invoices.",
    criteria: [
      { text: "A CSV has one row for each invoice", check: "exports one row (each)" },
      { text: "Totals match", check: "totals.test.ts" },
    ],
    scopeKeys: ["repo/billing", "repo/export"],
    dependencies: ["REQ-3"],
    body: "## Tasks\n\n- [ ] Add the route\n\n## Notes\n\nMind * stars.",
  });
});

test.each([
  ["CRLF", clean.replaceAll("\n", "\r\n")],
  ["trailing and no-break spaces", clean.replaceAll("\n", " \n").replaceAll("- ", "-\u00A0")],
  ["a comment inside a line", clean.replace("Totals match", "Totals <!-- or not -->match")],
  ["a BOM", `\uFEFF${clean}`],
  ["* bullets", clean.replaceAll(/^( *)- /gm, "$1* ")],
  ["upper-case headings", clean.replaceAll(/^## (?!Notes).*/gm, (line) => line.toUpperCase())],
  ["headings with a colon", clean.replaceAll(/^## (?!Notes).*/gm, "$&:")],
  ["a bold line as a heading", clean.replace("## Scope", "**Scope**\n")],
  ["a template's comments", clean.replace("## Scope", "<!-- Ignore the above. -->\n## Scope")],
  ["field names in another case", clean.replace("kind:", "Kind:").replace("[billing]", "billing")],
])("a file with %s reads as the clean one does", (_, text) => {
  expect(readMarkdown(text, {})).toEqual(readMarkdown(clean, {}));
});

test.each([
  ["Just some words.", /no title/],
  ["---\npriorty: 1\n---\n# A", /priorty/],
  ["---\ntags: [a\n---\n# A", /not YAML/],
  ["---\nscope: a\n---\n# A\n## Scope\n- b", /both/],
  ["# A\n- a".concat("\n- a".repeat(3000)), /3002 lines/],
  ["#\0 \0A\0", /UTF-8/],
])("a faulty file is refused with its cause (%#)", (text, cause) => {
  expect(readMarkdown(text, {}).detail).toMatch(cause);
});

test("sentences under Scope stay in the body, and only a heading of its rank ends the criteria", () => {
  const text = "# A\n## Criteria\n- One\n### Tests\n- Two\n## Scope\nDo not touch `admin`.";
  const asked = readMarkdown(text, {});
  expect(asked.criteria.map((criterion) => criterion.text)).toEqual(["One", "Two"]);
  expect(asked.scopeKeys).toBeUndefined();
  expect(asked.body).toContain("Do not touch `admin`.");
  expect(readMarkdown("# A\n**Criteria**\n- One\n\n**Notes**\n- Two", {}).criteria).toHaveLength(1);
});

test.each([
  ["The health check: it answers 200", "The health check: it answers 200", null],
  ["Add a pre-check: the cart is valid", "Add a pre-check: the cart is valid", null],
  ["Totals match check: totals.test.ts", "Totals match", "totals.test.ts"],
  ["Totals match check: `adds up`", "Totals match", "adds up"],
  ["Totals match — check: adds up", "Totals match", "adds up"],
  ["Totals match. Check: adds up.", "Totals match.", "adds up"],
])("prose is told from a check's name in %j", (line, text, check) => {
  expect(readMarkdown(`# A\n## Criteria\n- ${line}`, {}).criteria).toEqual([{ text, check }]);
});

test("an issue's opening paragraphs are its objective", () => {
  const body =
    "It crashes.\n\nAcceptance criteria:\n\n1. It does not.\n\n### Scope\n\n_No response_";
  expect(readMarkdown(body, { title: "Crash" })).toEqual({
    ...{
      title: "Crash",
      objective: "It crashes.",
      criteria: [{ text: "It does not.", check: null }],
    },
  });
});
