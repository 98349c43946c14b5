import { atOnce } from "../../../core/platform/steps.ts";
import { composeDossier } from "../../../core/witness/door/dossier.ts";
import { Survey } from "../../../core/witness/evidence/survey.ts";
import { blankLook } from "../../../core/witness/look.ts";

const source = { reportedBy: "repository_code", via: "ci_artifact", name: "ci", url: null };
export const upload = {
  name: "report",
  kind: "report",
  detail: "",
  recordedFor: null,
  source,
  blob: null,
};

export const junit = (tests) => ({ kind: "junit", tests, faults: [] });
export const trial = (fields) => ({ passed: [], failed: [], broke: [], note: null, ...fields });
export const probe = (tests, fields) => ({
  ...junit(tests),
  kind: "assay_probe",
  before: null,
  mutants: [],
  coverage: [],
  unfinished: [],
  ...fields,
});
export const breakages = (outcomes) =>
  outcomes.map((outcome) => ({
    path: "src/cart.js",
    line: 5,
    change: "+",
    outcome: trial(outcome),
  }));

/** The dossier that follows from these reports, for an agent that claims everything. */
export function dossierOf({ checks = [], reports, atBase = [], changed = [], claims }) {
  const survey = new Survey(
    "head",
    checks.map((check) => ({ text: "It holds.", check })),
  );
  survey.changed = changed;
  for (const report of atBase) atOnce(survey.takeBaseReport("base", upload, report));
  for (const report of reports) atOnce(survey.takeReport(upload, report));

  const { ladder, evidence } = survey.conclude([]);
  const { testsPassed, failingTests, unread } = survey;
  const look = { ...blankLook(ladder), evidence, testsPassed, failingTests, unread };
  const attempt = {
    id: "att",
    head: "head",
    pullRequest: null,
    claims: claims ?? [{ kind: "tests_pass" }, { kind: "criteria_met" }],
  };
  return composeDossier(attempt, look, unread, [], 0);
}
