import { expect, test } from "vitest";
import { workRecord } from "../../../../core/forges/record.ts";
import { reviewDigestOf, versionOf } from "../../../../core/review/practices/definition.ts";
import { isMarkedIntended } from "../../../../core/review/practices/intended.ts";
import { inEffect, resolvePractices, selects } from "../../../../core/review/practices/resolve.ts";
import { checkScope, resolveScope } from "../../../../core/review/practices/scope.ts";
import { writtenDefinition } from "../../../../core/review/practices/written.ts";

const define = (fields) => writtenDefinition.parse({ title: "T", criteria: "C", ...fields });
const person = (login) => ({ id: login, login, bot: login.endsWith("[bot]") });
const work = (fields) =>
  workRecord.parse({
    kind: "pull_request",
    title: "",
    updatedAt: 0,
    author: person("dev"),
    ...fields,
  });

test.each([
  [{}, {}, "pushed", true],
  [{}, {}, "merged", false],
  [{}, { draft: true }, "opened", false],
  [{ reviewOn: { drafts: true } }, { draft: true }, "opened", true],
  [{ reviewOn: { events: [] } }, { draft: true }, "requested", true],
  [{}, { kind: "issue" }, "requested", false],
  [{ reviewedBy: "nobody" }, {}, "requested", false],
])("%j on %j is selected by %s: %s", (definition, record, occasion, selected) => {
  expect(selects(define(definition), work(record), occasion)).toBe(selected);
});

test("the review digest follows only what can change an observation", () => {
  const digest = (fields) => reviewDigestOf(define(fields));
  for (const same of [{ guidance: "G" }, { group: "g" }, { reviewOn: { drafts: true } }]) {
    expect(digest(same)).toBe(digest({}));
  }
  for (const other of [
    { criteria: "D" },
    { severity: "major" },
    { appliesWhen: { paths: ["a"] } },
  ]) {
    expect(digest(other)).not.toBe(digest({}));
  }
});

const shipped = (id, startsOn = true) => [{ version: versionOf("p", id, define({})), startsOn }];
const choice = (fields) => ({
  practice: "p",
  projectId: null,
  enabled: null,
  version: null,
  ...fields,
});

test("a catalogue update reaches an adopted practice, and never overwrites an edit", () => {
  expect(resolvePractices(shipped("v2", false), [choice({ enabled: true })])).toMatchObject([
    { versionId: "v2", enabled: true, catalogueUpdated: false },
  ]);

  const edit = choice({ version: versionOf("p", "own", define({})), catalogueVersionId: "v1" });
  expect(resolvePractices(shipped("v1"), [edit])[0].catalogueUpdated).toBe(false);
  expect(resolvePractices(shipped("v2"), [edit])).toMatchObject([
    { versionId: "own", catalogueUpdated: true },
  ]);
});

test("a new catalogue practice under the slug of an own one leaves that on", () => {
  const own = choice({ version: versionOf("p", "own", define({})), catalogueVersionId: null });
  expect(resolvePractices(shipped("v1", false), [own])).toMatchObject([
    { versionId: "own", enabled: true },
  ]);
});

test("a request can name a practice that starts off, but not one that was turned off", () => {
  const named = (choices) => inEffect(resolvePractices(shipped("v1", false), choices), [], ["p"]);
  expect(named([])).toHaveLength(1);
  expect(named([choice({ enabled: false })])).toEqual([]);
});

test("ignoring a path makes earlier observations stale", () => {
  const digest = (paths) =>
    inEffect(resolvePractices(shipped("v1"), []), paths, [])[0].reviewDigest;
  expect(digest(["docs"])).not.toBe(digest([]));
});

test.each([
  [{}, {}, "event", "full"],
  [{}, { author: person("dependabot[bot]") }, "event", "no model: dependency_bot"],
  [{}, { author: person("renovate[bot]") }, "backfill", "no model: dependency_bot"],
  [{}, { author: person("coding-agent[bot]"), trusted: false }, "event", "full"],
  [{}, { trusted: false, fork: true }, "event", "no model: stranger"],
  [{}, { trusted: false, kind: "issue" }, "event", "no model: stranger"],
  [{}, { trusted: false, fork: true }, "request", "full"],
  [{ strangers: "skip" }, { trusted: false, fork: true }, "event", "stranger"],
  [{ reviewed: false }, {}, "request", "project_out_of_scope"],
  [{ people: ["@DEV"] }, {}, "event", "full"],
  [{ people: ["other"] }, {}, "request", "person_out_of_scope"],
  [{ people: ["dev"] }, { author: null }, "event", "person_out_of_scope"],
  [
    { exceptPeople: ["critic"] },
    { review: { id: "1", reviewer: person("critic"), verdict: "approved" } },
    "event",
    "person_out_of_scope",
  ],
])("under scope %j, %j by %s gets: %s", (scope, record, origin, expected) => {
  const { reason, modelWithheld } = checkScope(resolveScope(scope), work(record), origin);
  expect(reason ?? (modelWithheld ? `no model: ${modelWithheld.reason}` : "full")).toBe(expected);
});

test.each([
  ["a(); // assay: intended", "", true],
  ["a();", "  # assay: intended(q, p) since it is a demo", true],
  ["a(); // assay: intended(q)", "", false],
  ["a(); // assay: intended (it is a demo)", "", true],
  ["a();", "b(); // assay: intended", false],
  ["a();", "", false],
])("%j below %j is marked as intended: %s", (line, above, marked) => {
  expect(isMarkedIntended("p", line, above)).toBe(marked);
});
