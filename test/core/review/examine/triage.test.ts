import { expect, test } from "vitest";
import {
  kindsToCapture,
  triageByCapture,
  triageByRecord,
} from "../../../../core/review/examine/admission/triage.ts";
import { ignorePaths } from "../../../../core/review/examine/sources/capture.ts";
import { checksContract } from "../../../../core/review/examine/sources/contracts.ts";
import { fingerprintsFor } from "../../../../core/review/examine/sources/readiness.ts";
import { captureOf, lines, practiceOf } from "./capture.ts";

const files = { "web/app.ts": "try { run(); } catch {}\n", "api/main.go": lines(3) };
const person = (id) => ({ id, login: `user-${id}`, bot: false });

function fate(fields, capture = captureOf(files), reusable = null) {
  const selected = { practice: "p", definition: practiceOf(fields), reusable };
  const result =
    triageByRecord(selected, capture.record, null) ?? triageByCapture(selected, capture);
  return result?.reason ?? result?.admitted?.outcome ?? result?.status ?? "measured";
}

test.each([
  [{ paths: ["web/"] }, "measured"],
  [{ paths: ["docs/"] }, "does_not_apply"],
  [{ ignorePaths: ["*.ts", "*.go"] }, "does_not_apply"],
  [{ mentions: ["CATCH"] }, "measured"],
  [{ mentions: ["catch"], paths: ["api/"] }, "does_not_apply"],
  [{ minChangedLines: 4 }, "measured"],
  [{ minChangedLines: 5 }, "does_not_apply"],
  [{ labels: ["security"] }, "does_not_apply"],
  [{ states: ["merged"] }, "does_not_apply"],
  [{ baseRefs: ["release/*"] }, "does_not_apply"],
])("appliesWhen %j is decided before any call: %s", (appliesWhen, expected) => {
  expect(fate({ appliesWhen })).toBe(expected);
});

test("a file that could not be read never rules a practice out", () => {
  const capture = captureOf(files);
  Object.assign(capture.sources.diff.files[0], { hunks: [], unread: "no_patch" });
  expect(fate({ appliesWhen: { mentions: ["catch"] } }, capture)).toBe("measured");
  expect(fate({ appliesWhen: { paths: ["web/"] } }, capture)).toBe("source_incomplete");
  expect(fate({ reads: { diff: "complete" } }, capture)).toBe("source_incomplete");
  expect(fate({ reads: { diff: "complete" }, appliesWhen: { paths: ["api/"] } }, capture)).toBe(
    "measured",
  );
});

test("a change that came with no diff is withheld, and never ruled out by its paths", () => {
  const capture = captureOf(files, { diff: undefined });
  expect(fate({ appliesWhen: { paths: ["web/"] } }, capture)).toBe("source_not_offered");
});

test("a change of only lockfiles and ignored files costs no call", () => {
  const capture = captureOf({ "yarn.lock": lines(9), "private/a.ts": lines(2) });
  capture.sources.diff = ignorePaths(capture.sources.diff, ["private"]);
  expect(fate({}, capture)).toBe("does_not_apply");
});

test.each([
  [[], "required", "no_checks_reported"],
  [["passed", "pending"], "complete", "checks_pending"],
  [["awaiting_approval"], "required", "checks_awaiting_approval"],
  [["failed"], "required", "measured"],
  [["pending"], "optional", "measured"],
])("checks %j, read as %s: %s", (states, need, expected) => {
  const checks = checksContract.parse(states.map((state) => ({ name: state, state })));
  expect(fate({ reads: { checks: need } }, captureOf(files, { checks }))).toBe(expected);
});

test.each([
  ["assignee", { assignees: [person("1")] }, "measured"],
  ["assignee", { assignees: [person("1"), person("2")] }, "role_unclear"],
  ["merger", {}, "role_unclear"],
  ["author", { number: 7 }, "role_unclear"],
  ["author", { kind: "commit_range" }, "measured"],
])("a practice about the %s of %j: %s", (about, record, expected) => {
  expect(fate({ about }, captureOf(files, { record }))).toBe(expected);
});

test("an observation stays current until something that its practice reads changes", () => {
  const after = (fields, capture, more = {}) => {
    const readFingerprints = { ...fingerprintsFor(practiceOf(fields), captureOf(files)), ...more };
    return fate(fields, capture, { observationId: "obs", readFingerprints });
  };
  const retitled = captureOf(files, { record: { title: "Another", head: "b".repeat(40) } });
  const goEdited = captureOf({ ...files, "api/main.go": lines(4) });

  expect(after({}, retitled)).toBe("reused");
  expect(after({ script: { source: "x" } }, retitled)).toBe("reused");
  expect(after({ reads: { description: "required" } }, retitled)).toBe("measured");
  expect(after({}, goEdited)).toBe("measured");
  expect(after({ appliesWhen: { paths: ["web/"] } }, goEdited)).toBe("reused");
  expect(after({}, captureOf({ ...files, "go.sum": lines(2) }))).toBe("reused");
  expect(after({}, retitled, { checkout: "an earlier commit's" })).toBe("measured");
});

test("only what the practices read or depend on is captured", () => {
  const kinds = (fields) =>
    kindsToCapture([{ definition: practiceOf(fields) }], captureOf({}).record);
  expect(kinds({ reads: { commits: "required" } })).toEqual(["commits"]);
  expect(kinds({ reads: { commits: "required" }, appliesWhen: { paths: ["a"] } })).toEqual([
    "diff",
    "commits",
  ]);
});
