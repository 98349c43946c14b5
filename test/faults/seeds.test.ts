import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { bundleWorker } from "../../cli/operations/server/bundle.ts";
import { cachedBuild, root } from "../../cli/platform/launch/build.js";
import { broken, neighbourPromises, promises } from "./promises.ts";
import { isAnswer } from "./pull-strand.ts";
import { runSeeds } from "./run.ts";
import { happenings } from "./tally.ts";

const patience = 900_000;
const seeds = [1, 2, 3, 4, 5, 6, 7, 8];

/** The harness's worker with some of the product's own code replaced. */
async function sabotaged(edits) {
  const { modulesRoot } = await bundleWorker("test/faults/worker/entry.ts");
  const folder = await cachedBuild(
    "sabotaged",
    [relative(root, modulesRoot), "test/faults"],
    async (draft) => {
      cpSync(modulesRoot, draft, { recursive: true });
      let code = readFileSync(join(draft, "worker.js"), "utf8");
      for (const [sound, broken] of edits) {
        expect(sound.test(code), `the worker holds ${sound}`).toBe(true);
        code = code.replace(sound, broken);
      }
      writeFileSync(join(draft, "worker.js"), code);
    },
  );
  return relative(root, join(folder, "worker.js"));
}

describe("under faults", () => {
  let run = null;
  beforeAll(async () => {
    run = await runSeeds(seeds);
  }, patience);

  test("every promise holds, and calls between objects form no cycle", () => {
    expect(run.failures).toEqual([]);
    expect(new Set(run.injected).size).toBeGreaterThan(12);
    expect(run.injected).toContain("forgeWrite");
    const calls = new Set(run.reports.flatMap((report) => report.calls));
    expect([...calls].sort()).toEqual(["SANDBOXES>CALL_POOLS", "SANDBOXES>ITEMS"]);
  });

  test.each(["a proof at a criterion", "a reply on the work", "a green gate", "a merge"])(
    "every seed comes to %s",
    (what) => expect(run.records.filter(happenings[what])).toHaveLength(seeds.length),
  );

  const inStory = (seen, changes) => ({ story: { ...seen.story, ...changes } });
  const allStatuses = (changes) => (seen) => ({
    statuses: seen.statuses.map((status) => ({ ...status, ...changes })),
  });
  const allSound = (seen) => {
    const sound = [...seen.story.versions].map(([head, one]) => [head, { ...one, flawed: false }]);
    return inStory(seen, { versions: new Map(sound) });
  };
  const withoutComments = (isGone) => (seen) => {
    const { comments, notes } = seen.story.pull;
    const kept = (all) => all.filter((comment) => !isGone(comment));
    return inStory(seen, {
      pull: { ...seen.story.pull, comments: kept(comments), notes: kept(notes) },
    });
  };

  test.each([
    ["11. the gate passes", "a status before its verdict", allStatuses({ at: 0 })],
    ["11. no status is left pending", "a last status pending", allStatuses({ state: "pending" })],
    ["11. a proof's observation", "no proof sent", (seen) => inStory(seen, { sent: [] })],
    ["11. the review's check ends green", "a red check on sound work", allSound],
    ["11. a constat", "another key", () => ({ keys: [] })],
    ["12. all work ends", "a story that did not end", () => ({ ended: false })],
    ["12. every command is answered", "no answers", withoutComments(isAnswer)],
    ["12. what was found is posted", "no notes", withoutComments(({ path }) => path)],
    ["12. nothing is tried again", "requests after the end", () => ({ restsFrom: 0 })],
    [
      "12. only what was lost",
      "a task set aside for a bug",
      (seen) => inStory(seen, { setAside: [{ error: "TypeError" }] }),
    ],
  ])("the check '%s' fails on records with %s", (promise, _, change) => {
    const found = run.records.flatMap((seen) => broken(promises, { ...seen, ...change(seen) }));
    expect(found.join("\n")).toContain(promise);
  });

  test.each([
    ["12. another workspace is served", { answersByRound: Array(10).fill(0) }],
    ["12. what can never work is given up", { doomedReviews: [{ status: "queued" }] }],
    ["12. what can never work is given up", { restsFrom: 0 }],
  ])("the check '%s' fails on %j", (promise, change) => {
    expect(broken(neighbourPromises, { ...run.neighbours, ...change }).join()).toContain(promise);
  });
});

test("the checks fail once the fence, the readbacks, the statuses and the ladder are broken", {
  timeout: patience,
}, async () => {
  const entry = await sabotaged([
    [/(run\d*)\?\.epoch !== input\d*\.epoch(?= \|\| !expected)/, "!$1"],
    [/const comment\d* = own\d*\.find\(/, "$&() => false, "],
    [/const found\d* = listed\d*\.own\.some\(/, "$&() => false, "],
    [/"pending"(?=, "is waiting for its evidence")/, '"success"'],
    [/"pending"(?=, title: `The review has not ended)/, '"success"'],
    [/breakagesNoticed\((failed\d*),/, "breakagesNoticed($1 - 1,"],
  ]);

  const failures = (await runSeeds(seeds, { entry })).failures.join("\n");

  for (const promise of [
    "2. an old epoch is refused",
    "5. nothing is posted twice",
    "5. no command is answered twice",
    "5. no status is written twice",
    "11. the gate passes or fails only on a verdict",
    "11. the review's check passes only",
    "11. a criterion's sentence follows",
    "11. a constat is signed, and holds what its judge saw",
  ]) {
    expect.soft(failures).toContain(`: ${promise}`);
  }
});
