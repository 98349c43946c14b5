import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { bundleWorker } from "../../cli/operations/server/bundle.ts";
import { cachedBuild, root } from "../../cli/platform/launch/build.js";
import { runSeeds } from "./run.ts";

const patience = 900_000;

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

test("every promise holds under faults, and calls between objects form no cycle", {
  timeout: patience,
}, async () => {
  const { failures, reports } = await runSeeds([1, 2, 3, 4, 5, 6, 7, 8]);

  expect(failures).toEqual([]);
  expect(new Set(reports.flatMap(({ injected }) => Object.keys(injected))).size).toBeGreaterThan(7);
  expect(reports.at(-1).injected.forgeWrite).toBeGreaterThan(0);
  const calls = new Set(reports.flatMap((report) => report.calls));
  expect([...calls].sort()).toEqual(["SANDBOXES>CALL_POOLS", "SANDBOXES>ITEMS"]);
});

test("the checks fail once the epoch fence and the readback are broken", {
  timeout: patience,
}, async () => {
  const entry = await sabotaged([
    [/(run\d*)\?\.epoch !== input\d*\.epoch(?= \|\| !expected)/, "!$1"],
    [/const comment\d* = own\d*\.find\(/, "$&() => false, "],
  ]);

  const { failures } = await runSeeds(
    Array.from({ length: 12 }, (_, index) => index + 1),
    { entry },
  );

  expect(failures.join("\n")).toMatch(/seed \d+: 2\. an old epoch is refused/);
  expect(failures.join("\n")).toMatch(/seed \d+: 5\. nothing is posted twice/);
});
