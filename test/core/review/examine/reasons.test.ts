import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  isShortfall,
  unexaminedReasons,
  withholdingReasons,
} from "../../../../core/review/examine/admission/reasons.ts";
import { severityMeanings } from "../../../../core/review/examine/observation.ts";

test("the manual gives every reason, in the product's own words", () => {
  const manual = readFileSync("docs/reviews.md", "utf8");
  const missing = [...withholdingReasons, ...unexaminedReasons].filter(
    ({ reason, sentence }) => !manual.includes(`\`${reason}\``) || !manual.includes(sentence),
  );
  expect(missing).toEqual([]);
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
