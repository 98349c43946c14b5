import { expect, test } from "vitest";
import { readMarkdown } from "../../../core/ledger/requirements/markdown.ts";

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
    key: "export",
    kind: "feature",
    priority: 2,
    tags: ["billing"],
    envelope: { spendUsd: 2 },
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
    title: "Crash",
    objective: "It crashes.",
    criteria: [{ text: "It does not.", check: null }],
  });
});

const criteriaIn = (text) => {
  const asked = readMarkdown(`# A\n\n## Acceptance criteria\n\n${text}\n\n## Scope\n- a`, {});
  return asked.detail ?? asked.criteria?.map(({ text, check }) => (check ? [text, check] : text));
};

test.each([
  ["Totals match (check: adds up) for each month", "Totals match for each month", "adds up"],
  ["Totals match (check: adds up) (see the ledger)", "Totals match (see the ledger)", "adds up"],
  ["Totals match (check: adds (twice)), always.", "Totals match, always.", "adds (twice)"],
  ["Totals match (check: `smiles :)`) ✅", "Totals match ✅", "smiles :)"],
  ["(check: adds up) Totals match", "Totals match", "adds up"],
  ["Totals match *(check: adds up)*", "Totals match", "adds up"],
  ["Totals match (**Check:** adds up)", "Totals match", "adds up"],
  ["Totals match (check: *.test.ts)", "Totals match", "*.test.ts"],
  ['Totals match [check: "adds up"];', "Totals match;", "adds up"],
  ["Totals match, check: `adds up` for each month", "Totals match for each month", "adds up"],
  ["Totals match (check: adds\n  up)\n  for each month", "Totals match for each month", "adds up"],
  ["It prints `(check: x)` (check: prints)", "It prints `(check: x)`", "prints"],
])("a check is read wherever its note stands: %j", (line, text, check) => {
  expect(criteriaIn(`- ${line}`)).toEqual([[text, check]]);
});

test.each([
  ["a table", "| # | Criterion | Check |\n|-|-|-|\n| 1 | One | `a` |\n| 2 | Two | - |"],
  ["a table with notes", "| Criterion |\n|-|\n| One (check: a) |\n| Two |"],
  ["a quotation", "> - One (check: a)\n> - Two"],
  ["an indented list", "    - One (check: a)\n    - Two"],
  ["a fenced list", "```\n- One (check: a)\n- Two\n```"],
  ["plain lines", "One (check: a)\nTwo"],
  ["an introduction and lines", "It must hold that:\nOne (check: a)\nTwo"],
  ["paragraphs", "One\n\n(check: a)\n\nTwo"],
  ["typed bullets", "• One (check: a)\n• Two"],
  ["dashes with no space", "-One (check: a)\n-Two"],
  ["a list with a note on its own line", "1. One\n   Check: a\n2. Two"],
  ["a list above other remarks", "- One (check: a)\n- Two\n### Out of scope\n- Three"],
  ["lines above notes", "One (check: a)\nTwo\n### Notes\nThree"],
  ["letters", "a) One (check: a)\nb) Two"],
  ["bare boxes", "[ ] One (check: a)\n[x] Two"],
  ["subheadings", "### One (check: a)\n### Two"],
  ["bold lines", "**One (check: a)**\n\n**Two**"],
  ["a paragraph beside a list", "One (check: a)\n\n- Two\n\nThat is all."],
  ["a note as the next bullet", "- One\n- check: a\n- Two"],
  ["a list that runs into a heading", "- One (check: a)\n- Two\n**Tasks**\n- Three"],
])("criteria as %s read as a list does", (_, text) => {
  expect(criteriaIn(text)).toEqual([["One", "a"], "Two"]);
});

test.each([
  ["Totals match\nthe ledger.", ["Totals match the ledger."]],
  ["### Totals\nThey match. (check: a)", [["Totals: They match.", "a"]]],
  [
    "- Export\n  - rows (check: a)\n  - sums (check: b)",
    [
      ["Export: rows", "a"],
      ["Export: sums", "b"],
    ],
  ],
  [
    "- Given a cart\n- When I pay\n- Then it empties\n- When I leave",
    ["Given a cart; When I pay; Then it empties", "When I leave"],
  ],
  [
    "- When I pay, it empties\n- When I leave, it stays",
    ["When I pay, it empties", "When I leave, it stays"],
  ],
  [
    "```gherkin\nScenario: A\n  Given b\n  Then c\nScenario: D\n  Then e\n```",
    ["Scenario: A; Given b; Then c", "Scenario: D; Then e"],
  ],
  ["| Given | Then |\n|-|-|\n| a cart | it is paid |", ["Given: a cart; Then: it is paid"]],
  ["- It prints:\n  ```\n  a\n   b\n  ```", ["It prints: \n```\na\n b\n```"]],
  ["rows match\nsums match", ["rows match", "sums match"]],
  ["_No response_", undefined],
])("the criteria in %j keep their meaning", (text, criteria) => {
  expect(criteriaIn(text)).toEqual(criteria);
});

test.each([
  ["- One (check: a) (check: b)", /two checks, "a" and "b"/],
  ["- One (check: `a`, `b`)", /outside its backticks/],
  ["- One (check: a", /do not match/],
  ["- One (check: smiles :))", /do not match/],
  ["- One (checks: a, b)", /two checks/],
  ["| One | a |\n| Two | b |", /needs a header/],
  ["| Criterion | Check |\n|-|-|\n| One | `a|b` |", /more cells/],
  ["- One (check: )", /no name/],
  ["(check: a)", /follows no criterion/],
  ["<ul><li>One</li></ul>", /in HTML/],
  ["```\nOne\n```", /block of code/],
  ["| Test |\n|-|\n| a |", /needs a column/],
  [
    "Every invoice of the last twelve months can be exported as\nCSV or PDF",
    /may be a new criterion/,
  ],
])("criteria with no one reading are refused with the cause: %j", (text, cause) => {
  expect(criteriaIn(text)).toMatch(cause);
});

test.each(["Acceptance criteria: One", "**Done when:**\nOne", "##Criteria\n- One"])(
  "%j opens the criteria, though Markdown sees no heading",
  (text) => {
    expect(readMarkdown(`# A\nDo it.\n${text}`, {})).toMatchObject({
      objective: "Do it.",
      criteria: [{ text: "One" }],
    });
  },
);
