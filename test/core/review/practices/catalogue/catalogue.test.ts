import { describe, expect, test } from "vitest";
import { reviewLimits } from "../../../../../core/platform/limits.ts";
import { readAnswer } from "../../../../../core/review/examine/scripts/script.ts";
import {
  bundledScripts,
  catalogue,
  catalogueVersion,
} from "../../../../../core/review/practices/catalogue/catalogue.ts";
import { ciFindings } from "../../../../../core/review/practices/catalogue/groups/ci-findings.ts";
import { practiceKind } from "../../../../../core/review/practices/definition.ts";
import { writtenDefinition } from "../../../../../core/review/practices/written.ts";
import { codeExamples } from "./code-examples.ts";
import { added } from "./examples.ts";
import { peopleExamples } from "./people-examples.ts";

const examples = { ...codeExamples, ...peopleExamples };
const handsLeads = "input-stays-data";
const practices = catalogue().map(({ version, startsOn }) => ({
  ...version.definition,
  practice: version.practice,
  startsOn,
}));

async function run(practice, work) {
  const script = bundledScripts.get(catalogueVersion(practice).definition.script.bundled);
  return readAnswer(await script({ record: null, checkout: null, ...work }));
}

test("the catalogue has at least 36 valid, explained practices in fourteen groups", () => {
  expect(practices.length).toBeGreaterThanOrEqual(36);
  expect(new Set(practices.map(({ group }) => group)).size).toBe(14);
  for (const { version } of catalogue()) {
    expect(writtenDefinition.parse(version.definition)).toEqual(version.definition);
    expect(version.definition.guidance.length, version.practice).toBeGreaterThan(100);
  }
});

test("every kind of work has a practice that starts on and needs no model", () => {
  const covered = practices.filter(({ startsOn, script }) => startsOn && script);
  expect(new Set(covered.flatMap(({ kinds }) => kinds))).toEqual(new Set(practiceKind.options));
});

test("those that need a model and start on fit one call, with none about issues or reviewers", () => {
  const costly = practices.filter(
    ({ startsOn, script, practice }) => startsOn && (!script || practice === handsLeads),
  );
  expect(costly.length).toBeGreaterThanOrEqual(6);
  expect(costly.length).toBeLessThanOrEqual(reviewLimits.practicesPerCall);
  expect(
    costly.filter(({ kinds, about }) => kinds.includes("issue") || about === "reviewer"),
  ).toEqual([]);
});

test("every scripted practice has examples, and every bundled script a practice", () => {
  const scripted = practices.filter(({ script }) => script);
  expect(scripted.map(({ practice }) => practice).sort()).toEqual(
    [...Object.keys(examples), handsLeads, ...Object.keys(ciFindings)].sort(),
  );
  expect(new Set(scripted.map(({ script }) => script.bundled))).toEqual(
    new Set(bundledScripts.keys()),
  );
});

describe.each(Object.entries(examples))("%s", (practice, { fails, passes }) => {
  test.each(fails)("finds the one problem in failing example %#", async (work) => {
    const { candidate } = await run(practice, work);
    expect(candidate).toMatchObject({ outcome: "not_met", problems: [{ citations: [{}] }] });
  });

  test.each(passes)("finds none in passing example %#", async (work) => {
    expect((await run(practice, work)).candidate.problems).toEqual([]);
  });
});

test("only a change with a query or a sink is handed to the model", async () => {
  const query = added("a.py", 'db.execute("SELECT id FROM users WHERE name = " + name)');
  expect((await run(handsLeads, query)).leads).toMatchObject([{ citations: [{ startLine: 1 }] }]);

  const plain = added("a.js", "const found = pattern.exec(text);", "// eval(text)");
  expect((await run(handsLeads, plain)).candidate.outcome).toBe("does_not_apply");
});
