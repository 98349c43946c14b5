import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  isShortfall,
  reasonGroups,
  withholdingReasons,
} from "../../../../core/review/examine/admission/reasons.ts";
import { severityMeanings } from "../../../../core/review/examine/observation.ts";

test("the manual says which groups of reasons make a review partial", () => {
  const rows = readFileSync("docs/reviews.md", "utf8").split("\n");
  for (const { reason, group } of withholdingReasons) {
    const row = rows.find((line) => line.startsWith(`| ${reasonGroups[group]} |`));
    expect(row, reason).toMatch(isShortfall(reason) ? /\| Yes \|$/ : /\| No \|$/);
  }
});

test("a reason that nobody listed counts as a shortfall", () => {
  expect(["something_new", "no_model"].map(isShortfall)).toEqual([true, false]);
});

test("the manual defines each severity as the prompt does", () => {
  const manual = readFileSync("docs/reviews.md", "utf8");
  for (const [name, means] of Object.entries(severityMeanings)) {
    expect(manual).toContain(`| \`${name}\` | ${means} |`);
  }
});
