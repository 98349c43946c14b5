import { runInNewContext } from "node:vm";
import { expect, test } from "vitest";
import { dagOf } from "../../../core/ledger/packets/dag.ts";
import { readMarkdown } from "../../../core/ledger/requirements/markdown.ts";
import { readPracticeFile } from "../../../core/review/practices/markdown.ts";
import { requirementNamedBy } from "../../../core/witness/naming.ts";

const units = [
  ...[
    "1. ",
    "- ",
    "> ",
    "> - ",
    "- a\n",
    "> a\nb\n",
    "*",
    "*a ",
    "*a_ ",
    "[",
    "[a](",
    "![",
    "[a]: b\n",
  ],
  ...[
    "`",
    "` `` ",
    "<!--",
    "a <!--",
    "<a ",
    "|",
    "a|\n-|\n",
    " ",
    " #",
    "(check: ",
    " check:a",
    "(",
  ],
];

/** Linear work on these takes milliseconds, and anything worse takes minutes. */
const withoutHanging = (work) => runInNewContext("work()", { work }, { timeout: 20_000 });

test.each(units)("every reader of Markdown gets through 64 KB of %j", (unit) => {
  const run = `${unit.repeat(65_000 / unit.length)}x`;
  const [named, asked, steps, practice] = withoutHanging(() => [
    requirementNamedBy({ title: "", body: `Assay: REQ-1\n\n${run}` }),
    readMarkdown(`# A\n## Criteria\n${run}`, {}),
    dagOf({ title: "A", body: `## Tasks\n- [ ] a\n\n## Notes\n${run}` }),
    readPracticeFile(`# A${run.slice(0, 30_000)}\n\n${run}`),
  ]);

  expect(named).toBe("REQ-1");
  expect(asked.title ?? asked.code).toMatch(/^(A|unreadable_requirement|invalid_\w+)$/);
  expect(steps[0]?.title ?? steps.code).toMatch(/^(a|too_many_steps)$/);
  expect(practice).toHaveProperty(unit === " " ? "definition" : "fault");
});

test("what follows a block that is nested too deeply is still read", () => {
  const deep = `${"- ".repeat(100)}deep`;
  expect(requirementNamedBy({ title: "", body: `${deep}\n\nAssay: REQ-2` })).toBe("REQ-2");
  expect(readMarkdown(`# A\n${deep}\n\n## Criteria\n- One`, {})).toMatchObject({
    body: deep,
    criteria: [{ text: "One" }],
  });
});
