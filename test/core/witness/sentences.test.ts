import * as fc from "fast-check";
import { expect, test } from "vitest";
import { headline, publicationOf } from "../../../core/witness/door/publication.ts";
import { Ladder } from "../../../workers/witness/door/pages/ladder.tsx";
import { pageOf, statementOf } from "./signed.ts";
import { breakages, dossierOf, probe, trial } from "./surveyed.ts";

const outcome = fc.constantFrom("passed", "failed", "broke");
/** What really happened to one criterion's test. */
const history = fc.record({
  atHead: fc.constantFrom(
    "passed",
    "passed",
    "passed",
    "passed",
    "failed",
    "skipped",
    "absent",
    "unnamed",
  ),
  retried: fc.constantFrom(undefined, undefined, undefined, true),
  onBase: fc.option(outcome),
  broken: fc.array(outcome, { maxLength: 4 }),
});

function dossierFor(histories, claims) {
  const reports = histories.map(({ atHead, retried, onBase, broken }, index) => {
    const absent = atHead === "absent" || atHead === "unnamed";
    const tests = absent ? [] : [{ name: `check ${index}`, status: atHead, retried }];
    const mutants = breakages(broken.map((result) => ({ [result]: [0] })));
    return probe(tests, { before: onBase && trial({ [onBase]: [0] }), mutants });
  });
  const checks = histories.map(({ atHead }, index) =>
    atHead === "unnamed" ? null : `check ${index}`,
  );
  return dossierOf({ checks, reports, claims });
}

function truthOf({ atHead, retried, onBase, broken }) {
  const passed = atHead === "passed";
  const missed = broken.filter((result) => result === "passed").length;
  const noticed = broken.filter((result) => result === "failed").length;
  const telling = passed && !retried && onBase !== "passed";
  const proof = telling && (onBase === "failed" ? "base" : noticed > 0 && "breakage");
  return { passed, missed, noticed, proof, onBase: passed ? onBase : null };
}

/** Each phrase that Assay may say of a criterion, and exactly when it is true. */
const phrases = [
  [/\bpassed, /, ({ passed }) => passed],
  [/seen to fail without the change/, ({ proof }) => proof === "base"],
  [/seen to fail when a changed line is broken/, ({ proof }) => proof === "breakage"],
  [/passes without the change too/, ({ onBase }) => onBase === "passed"],
  [/unproven/, ({ passed, proof, onBase }) => passed && !proof && onBase !== "passed"],
];

function expectTold(text, truths) {
  for (const [phrase, holds] of phrases) {
    expect(phrase.test(text), `${phrase} in ${text}`).toBe(truths.some(holds));
  }
  const counts = truths
    .filter(({ passed, missed, noticed }) => passed && missed + noticed > 0)
    .map(({ missed, noticed }) => `missed ${missed} of ${missed + noticed}`);
  expect(new Set(text.match(/missed \d+ of \d+/g))).toEqual(new Set(counts));
}

const textOf = (html) => html.replaceAll(/<[^>]*>/g, " ");

const histories = fc.array(history, { minLength: 1, maxLength: 3 });

test("the door, the comment, the notice and the constat say what the rungs show, and no more", async () => {
  const property = fc.property(histories, (all) => {
    const dossier = dossierFor(all, []);
    const truths = all.map(truthOf);
    const comment = publicationOf(dossier, "REQ-1", "https://example.com/door");
    const statement = statementOf(dossier);
    const lineOf = (text, opening) => text.split("\n").find((line) => line.startsWith(opening));

    for (const [index, truth] of truths.entries()) {
      const criterion = dossier.ladder[index];
      const [, passed, before, , notices] = criterion.rungs.map(({ answer }) => answer);
      expect({ passed: passed === "yes", before, notices: notices === "yes" }).toEqual({
        passed: truth.passed,
        before: { failed: "yes", passed: "no" }[truth.onBase] ?? "not_known",
        notices: truth.passed && truth.noticed > 0,
      });
      expect(criterion.reading === "passed_proven").toBe(Boolean(truth.proof));

      const page = String(Ladder({ of: [criterion] }));
      expect(page.includes("Passed, and seen to fail")).toBe(Boolean(truth.proof));
      const sentences = [
        criterion.summary,
        textOf(page),
        lineOf(dossier.draftReason, `Criterion ${index + 1}:`),
        lineOf(comment, `| ${index + 1}. `),
        statement.predicate.ladder[index].summary,
      ];
      for (const sentence of sentences) expectTold(sentence, [truth]);
    }
    expectTold(headline(dossier), truths);
    expectTold(textOf(pageOf(statement)), truths);
  });
  await fc.assert(property, { numRuns: 300 });
});

test("criteria_met is supported only when each criterion that it names is proven", async () => {
  const property = fc.property(histories, fc.boolean(), (all, onlyFirst) => {
    const dossier = dossierFor(all, [
      { kind: "criteria_met", criteria: onlyFirst ? [1] : undefined },
    ]);
    const truths = all.map(truthOf);
    const claimed = onlyFirst ? truths.slice(0, 1) : truths;

    for (const [{ standing, detail }] of [dossier.claims, statementOf(dossier).predicate.claims]) {
      expect(standing === "supported").toBe(claimed.every(({ proof }) => proof));
      for (const [sentence, number] of detail.matchAll(/Criterion (\d+): [^.]+\./g)) {
        expectTold(sentence, [truths[number - 1]]);
      }
      expect(detail.replaceAll(/Criterion \d+: [^.]+\. ?/g, "")).toBe("");
    }
  });
  await fc.assert(property, { numRuns: 300 });
});

test("a test that passes on the base lends no proof to one beside it that did not build there", () => {
  const tests = ["old", "new"].map((name) => ({ name, group: "Cart", status: "passed" }));
  const readingWhen = (noticer) => {
    const mutants = breakages([{ failed: [noticer], passed: [1 - noticer] }]);
    const reports = [probe(tests, { before: trial({ passed: [0], broke: [1] }), mutants })];
    return dossierOf({ checks: ["Cart"], reports }).ladder[0].reading;
  };
  expect([readingWhen(0), readingWhen(1)]).toEqual(["passed_unproven", "passed_proven"]);
});
