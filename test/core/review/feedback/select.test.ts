import { expect, test } from "vitest";
import { digestOf } from "../../../../core/platform/digest.ts";
import { modeOf } from "../../../../core/review/feedback/policy.ts";
import { selectOnWork } from "../../../../core/review/feedback/select.ts";
import { defaultReviewScope } from "../../../../core/review/practices/scope.ts";

const policy = {
  projectId: "shop",
  connected: true,
  workspaceMode: "automatic",
  modes: [],
  exceptions: [],
  practices: new Map([["tidy", { group: "style" }]]),
  optedOut: new Set(),
  scope: defaultReviewScope,
};
const work = { kind: "pull_request", number: 1, state: "open", draft: false, author: null };

const problem = (identity, severity = "minor", lineage = "new") => ({
  identity,
  severity,
  lineage,
  message: identity,
  citations: [{ source: "diff", quote: identity, path: `src/${identity}.ts` }],
});
const old = (identity, severity) => problem(identity, severity, "unchanged");
const observed = (problems, more) => ({
  id: "obs_2",
  practice: "tidy",
  outcome: problems.length ? "not_met" : "met",
  problems,
  absentProblems: [],
  coverage: { complete: true },
  reviewDigest: "r",
  readFingerprints: { diff: "2" },
  developerId: "7",
  developerLogin: "dev",
  ...more,
});
const said = (identity, more) => ({
  practice: "tidy",
  problem: identity,
  severity: "minor",
  status: "delivered",
  reason: null,
  basis: [],
  reviewDigest: "r",
  readDigest: digestOf({ diff: "1" }),
  fixedAt: null,
  resolvedAt: null,
  disputedAt: null,
  retractedAt: null,
  ...more,
});

function select(observation, pieces = [], more = {}) {
  const situation = { policy, work, observations: [observation], pieces, marks: [], ...more };
  const selection = selectOnWork(situation);
  const quiet = Object.fromEntries(selection.quiet.map((one) => [one.problem, one.reason]));
  return { ...selection, quiet, say: selection.say.map((found) => found.problem.identity) };
}

const five = ["a", "b", "c", "d", "e"];

test("the five worst are said, worst first, and never a trivial one", () => {
  const problems = [
    problem("t", "trivial"),
    ...five.map((name) => problem(name)),
    problem("z", "critical"),
  ];
  expect(select(observed(problems))).toMatchObject({
    say: ["z", "a", "b", "c", "d"],
    quiet: { e: "note_limit", t: "trivial" },
  });
});

test("unchanged work says nothing more, even after a note is dismissed", () => {
  const again = observed(["f", ...five].map((name) => old(name)));
  expect(
    select(
      again,
      five.map((name) => said(name)),
    ).say,
  ).toEqual([]);

  const dismissed = five.map((name) => said(name, { disputedAt: 1 }));
  expect(select(again, dismissed)).toMatchObject({
    say: [],
    quiet: { a: "disputed", f: "note_limit" },
  });
});

test("a place is won by a worse problem, by a new one after a dismissal, or after a fix", () => {
  const standing = five.map((name) => old(name));
  const pieces = five.map((name) => said(name));
  expect(select(observed([...standing, problem("z", "major")]), pieces).say).toEqual(["z"]);
  expect(select(observed([...standing, problem("n")]), pieces).say).toEqual([]);

  const resolved = [said("a", { resolvedAt: 1 }), ...pieces.slice(1)];
  expect(select(observed([...standing, problem("n")]), resolved).say).toEqual(["n"]);
  expect(select(observed([...standing.slice(1), old("f")]), pieces)).toMatchObject({
    say: ["f"],
    fixed: [{ problem: "a" }],
  });
});

test.each([
  ["part of the work went unread", { coverage: { complete: false } }],
  ["the work is unchanged", { readFingerprints: { diff: "1" } }],
  ["the practice has changed", { reviewDigest: "other" }],
  ["the review could not tell", { outcome: "could_not_determine" }],
])("a problem is not called fixed when %s", (_, doubt) => {
  expect(select(observed([], doubt), [said("a")]).fixed).toEqual([]);
  expect(select(observed([]), [said("a")]).fixed).toHaveLength(1);
});

test("a fixed problem that comes back reopens its note, and gets no second one", () => {
  const selection = select(observed([problem("a")]), [said("a", { fixedAt: 1 })]);
  expect(selection).toMatchObject({ say: [], keep: [{ piece: { problem: "a" } }] });
});

test.each([
  ["draft", { work: { ...work, draft: true } }],
  ["closed", { work: { ...work, state: "merged" } }],
  ["no_place_on_work", { work: { ...work, kind: "commit_range" } }],
  ["mode_off", { policy: { ...policy, workspaceMode: "off" } }],
  ["out_of_scope", { policy: { ...policy, scope: { ...policy.scope, exceptPeople: ["dev"] } } }],
  ["developer_preference", { policy: { ...policy, optedOut: new Set(["7"]) } }],
  ["marked_incorrect", { marks: [{ practice: "tidy", problems: ["a"] }] }],
  [
    "standing_exception",
    { policy: { ...policy, exceptions: [{ practice: "tidy", paths: "src" }] } },
  ],
])("a problem stays off the work with the reason %s", (reason, situation) => {
  expect(select(observed([problem("a")]), [], situation)).toMatchObject({
    say: [],
    quiet: { a: reason },
  });
});

test("a proposal stands while its problem does, and goes when it is fixed or changes", () => {
  const gated = { policy: { ...policy, workspaceMode: "approve_first" } };
  const waiting = [said("a", { status: "awaiting_approval" })];
  expect(select(observed([old("a")]), waiting, gated)).toMatchObject({ say: [], keep: [{}] });
  expect(select(observed([problem("a", "minor", "updated")]), waiting, gated).say).toEqual(["a"]);
  expect(select(observed([]), waiting, gated).drop).toMatchObject([{ reason: "fixed" }]);
});

test("a mode comes from the practice, its group, then the workspace, and a project's come first", () => {
  const chain = [
    { projectId: "shop", level: "practice", name: "tidy", mode: "off" },
    { projectId: "shop", level: "group", name: "style", mode: "approve_first" },
    { projectId: "shop", level: "project", name: "", mode: "automatic" },
    { projectId: "", level: "practice", name: "tidy", mode: "off" },
    { projectId: "", level: "group", name: "style", mode: "approve_first" },
  ];
  const elsewhere = { projectId: "other", level: "project", name: "", mode: "off" };
  for (let start = 0; start <= chain.length; start++) {
    const modes = [elsewhere, ...chain.slice(start).reverse()];
    expect(modeOf({ ...policy, modes }, "tidy")).toBe(chain[start]?.mode ?? "automatic");
  }
});

const twin = (identity) => ({ ...problem(identity), message: "A debugger is left in." });
const naming = (...identities) => ({ repeats: identities.map((identity) => ({ identity })) });

test("a repeated problem takes one of the five places, and later twins join its note", () => {
  const twins = ["t1", "t2", "t3"].map(twin);
  expect(select(observed([...twins, ...five.map((name) => problem(name))]))).toMatchObject({
    say: ["t1", "a", "b", "c", "d"],
    quiet: { t2: "repeated", t3: "repeated", e: "note_limit" },
  });
  expect(select(observed(twins), [said("t2")])).toMatchObject({
    say: [],
    keep: [{ repeats: [{ identity: "t1" }, { identity: "t3" }] }],
  });
});

test("when the place that a note sits on is fixed, the next place gets the note", () => {
  const pieces = [said("t1", { location: naming("t2", "t3") })];
  expect(select(observed(["t2", "t3"].map(twin)), pieces)).toMatchObject({
    say: ["t2"],
    fixed: [{ problem: "t1" }],
  });
});

test("a dispute covers the places that its note named, and no place that came later", () => {
  const pieces = [said("t1", { disputedAt: 1, location: naming("t2") })];
  for (const standing of [["t1", "t2"], ["t2"]]) {
    expect(select(observed([...standing, "t3"].map(twin)), pieces)).toMatchObject({
      say: ["t3"],
      quiet: { t2: "disputed" },
    });
  }
});
