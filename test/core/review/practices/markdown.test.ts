import * as fc from "fast-check";
import { expect, test } from "vitest";
import {
  catalogue,
  catalogueVersion,
} from "../../../../core/review/practices/catalogue/catalogue.ts";
import { readPracticeFile, writePracticeFile } from "../../../../core/review/practices/markdown.ts";
import { writtenDefinition } from "../../../../core/review/practices/written.ts";

const file = `---
title: Name the unit
appliesWhen:
  paths: ["*.ts"]
---

## Criteria

A duration's name ends in its unit.

## Guidance

Seconds pass for milliseconds.
`;

test("every catalogue practice comes back from its file as it went in", () => {
  for (const { version, startsOn } of catalogue()) {
    const text = writePracticeFile(version.definition, startsOn);
    expect(text).toContain("## Criteria");
    expect(readPracticeFile(text)).toEqual({ definition: version.definition, enabled: startsOn });
  }
});

test("any prose and any script survive the round trip", async () => {
  const piece = fc.constantFrom("## Guidance", "```", "---", "\n", "\r\n", "# A", "é", " ", "a: b");
  const text = fc.array(piece).map((pieces) => `a${pieces.join("")}`);
  await fc.assert(
    fc.property(text, text, text, (criteria, guidance, source) => {
      const definition = writtenDefinition.parse({
        title: "T",
        criteria,
        guidance,
        script: { source },
      });
      expect(readPracticeFile(writePracticeFile(definition, true)).definition).toEqual(definition);
    }),
    { numRuns: 50 },
  );
});

test.each([
  ["with a byte order mark and CRLF", `\uFEFF${file.replaceAll("\n", "\r\n")}`],
  ["with blank lines above and spaces after the dashes", `\n\n${file.replaceAll("---", "--- ")}`],
  ["with one value for a list", file.replace('["*.ts"]', '"*.ts"\nreads: diff')],
  ["with other headings", file.replace("## Criteria", "### criteria:")],
  ["with the criteria under no heading", file.replace("## Criteria", "")],
  [
    "with its title as a heading",
    file.replace(/title.*\n/, "").replace("## C", "# Name the unit\n## C"),
  ],
])("a file %s reads the same", (_how, variant) => {
  expect(readPracticeFile(variant)).toEqual(readPracticeFile(file));
  expect(readPracticeFile(variant).definition.appliesWhen.paths).toEqual(["*.ts"]);
});

test.each([
  ["", /empty/],
  ["---\ntitle: A\n", /no closing/],
  [file.replace("*.ts", "!*.ts"), /cannot be negated/],
  [file.replace("title", "titel"), /titel/],
  [file.replace('["*.ts"]', "[*.ts]"), /in quotes/],
  [file.replace("title:", "title: B\ntitle:"), /unique.*line 3/],
  [file.replace("title:", "enabled: maybe\ntitle:"), /enabled/],
  [file.replace("title:", "kinds: [issue]\nreads: {diff: required}\ntitle:"), /issue has no diff/],
  [file.replace("title:", "reviewedBy: people\ntitle:"), /why this takes a person/],
  [`${file}\n## Criteria\nMore.`, /two Criteria/],
  [`${file}\n## Script\nreturn 1`, /one fenced block/],
])("a faulty file says what is wrong (%#)", (text, message) => {
  expect(readPracticeFile(text).fault).toMatch(message);
});

test("a file with no criteria changes only what it names", () => {
  const { definition } = catalogueVersion("no-focused-tests");
  expect(readPracticeFile("---\nenabled: false\n---", definition)).toEqual({
    definition: null,
    enabled: false,
  });
  expect(readPracticeFile("---\nseverity: trivial\n---\n", definition).definition).toEqual({
    ...definition,
    severity: "trivial",
  });
});

test("naming one condition of a catalogue practice keeps its others", () => {
  const { definition } = catalogueVersion("test-new-behaviour");
  const read = readPracticeFile("---\nappliesWhen: {ignorePaths: legacy}\n---\n", definition);
  expect(read.definition.appliesWhen).toEqual({
    ...definition.appliesWhen,
    ignorePaths: ["legacy"],
  });
});
