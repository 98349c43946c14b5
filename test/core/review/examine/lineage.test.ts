import { expect, test } from "vitest";
import { traceLineage } from "../../../../core/review/examine/lineage.ts";

const problem = (identity, quote = "x", severity = "major") => ({
  identity,
  severity,
  message: "Wrong.",
  citations: [{ quote }],
});
const before = {
  problems: [problem("kept"), problem("moved"), problem("worse"), problem("fixed")],
  readFingerprints: { diff: "1" },
};
const now = {
  outcome: "not_met",
  problems: [
    problem("kept"),
    problem("moved", "y"),
    problem("worse", "x", "critical"),
    problem("fresh"),
  ],
  coverage: { complete: true },
  readFingerprints: { diff: "2" },
};

test("a problem is new, unchanged, updated or absent against the previous observation", () => {
  const { problems, absentProblems } = traceLineage(now, before);

  expect(problems.map(({ lineage }) => lineage)).toEqual([
    "unchanged",
    "updated",
    "updated",
    "new",
  ]);
  expect(absentProblems).toMatchObject([{ identity: "fixed", lineage: "absent" }]);
});

test.each([
  ["the work is unchanged", { readFingerprints: { diff: "1" } }],
  ["part of it went unread", { coverage: { complete: false } }],
  ["the review could not tell", { outcome: "could_not_determine" }],
])("no problem is absent when %s", (_name, change) => {
  expect(traceLineage({ ...now, ...change }, before).absentProblems).toEqual([]);
});
