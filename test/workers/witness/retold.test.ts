import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { key, pageOf, sign, statementOf } from "../../core/witness/signed.ts";
import { breakages, dossierOf, probe, trial } from "../../core/witness/surveyed.ts";
import { assay, scratchFolder } from "../../support/cli.ts";

const overstated = "seen to fail without the change";
const truly = "passed, but passes without the change too (missed 2 of 3 breakages)";

/** A check that passes on the base, in the words that the first release stored and signed for it. */
function firstRelease(text = "") {
  const mutants = breakages([{ failed: [0] }, { passed: [0] }, { passed: [0] }]);
  const tests = [{ name: "discounts", status: "passed" }];
  const reports = [probe(tests, { before: trial({ passed: [0] }), mutants })];
  const dossier = dossierOf({ checks: ["discounts"], reports });

  const ladder = [
    { ...dossier.ladder[0], reading: "passed_proven", summary: `passed, and ${overstated}` },
  ];
  const detail = `Each check passed, and was ${overstated}.`;
  const claims = [{ kind: "criteria_met", text, standing: "supported", detail }];
  const statement = statementOf(dossier);
  Object.assign(statement.predicate, { ladder, claims });
  return { dossier: { ...dossier, ladder, claims }, statement };
}

test("a constat that overstated its rungs still verifies, and is printed from them", async () => {
  const cwd = scratchFolder();
  const { envelope } = sign(firstRelease().statement);
  writeFileSync(join(cwd, "constat.json"), JSON.stringify(envelope));
  writeFileSync(join(cwd, "key.json"), JSON.stringify(key));

  const { exitCode, stdout } = await assay(["verify", "constat.json", "--key", "key.json"], {
    cwd,
  });

  expect(exitCode).toBe(0);
  expect(stdout).toContain(truly);
  expect(stdout).toContain("criteria_met: not checked");
  expect(stdout).not.toContain(overstated);
});

test.each(["", "1", "All done."])(
  "the console shows it from its rungs, with the claim %j",
  (text) => {
    const page = pageOf(firstRelease(text).statement);

    expect(page).toContain(truly);
    expect(page).not.toMatch(/seen to fail|Supported/);
  },
);

test("a door that was stored with the overstatement is not signed with it", () => {
  expect(statementOf(firstRelease().dossier).predicate).toMatchObject({
    ladder: [{ reading: "passed_on_base", summary: truly }],
    claims: [{ standing: "not_checked" }],
  });
});

test("the console does not call a judge outside the harness when the record says otherwise", () => {
  const { statement } = firstRelease();
  statement.predicate.judge.personOutsideHarness = false;
  expect(pageOf(statement)).not.toContain("outside the harness");
});
