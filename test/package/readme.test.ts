import { join } from "node:path";
import { expect, test } from "vitest";
import { whenServing } from "../cli/operations/serving.ts";
import { blocksOf } from "../support/page.ts";
import { copyOfCheckout, run } from "./outside.ts";

test("the README's commands work in a fresh clone", { timeout: 900_000 }, async () => {
  const clone = await copyOfCheckout();
  const head = clone.commit("Note a thought", { "docs/thought.md": "A thought.\n" }).slice(0, 7);
  const [block] = blocksOf(join(clone.folder, "README.md"));
  const [start, review, demo, tests, ...others] = block.map((line) => line.split(" "));
  const launch = ([file, ...args], ...more) =>
    run(clone.folder, file, [...args, ...more], { reject: false });
  expect(others).toEqual([]);

  const server = await whenServing(launch(start, "--", "--port", "0"));
  await server.printed(/Next steps/);
  expect(server.adminToken).toBeDefined();
  expect(server.output()).toMatch(new RegExp(`Review of ${head}[^]*No problems`));
  await server.end();

  expect(await launch(review)).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining(head),
  });

  const shown = await whenServing(launch(demo));
  expect(shown.output()).toContain("/w/demo/door");
  await shown.end();

  // One folder of them: the whole suite runs in CI already.
  expect(await launch(tests, "--", "test/workers/workspaces")).toMatchObject({ exitCode: 0 });
});
