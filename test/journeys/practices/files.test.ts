import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assay, scratchFolder } from "../../support/cli.ts";
import { newWorkspace } from "../../support/workspace.ts";

test("practices go out as files and come back, and a pull never loses a local edit", async () => {
  const [from, to] = await Promise.all([newWorkspace(), newWorkspace()]);
  const own = await from.put("/practices/units", {
    definition: { title: "Units", criteria: "Name them." },
  });
  await from.patch("/practices/no-build-output", { enabled: false });

  const cwd = scratchFolder();
  const folder = join(cwd, ".assay/practices");
  await assay(["practices", "pull"], { api: from, cwd });
  expect(readdirSync(folder)).toEqual(["no-build-output.md", "units.md"]);

  const pushed = await assay(["practices", "push", "--json"], { api: to, cwd });
  expect(JSON.parse(pushed.stdout).map(({ change }) => change)).toEqual(["turned off", "added"]);
  expect((await to.get("/practices/units")).definition).toEqual(own.definition);

  const path = join(folder, "units.md");
  const edited = readFileSync(path, "utf8").replace("Name them.", "Always name them.");
  writeFileSync(path, edited);
  const refused = await assay(["practices", "pull"], { api: from, cwd });
  expect(refused.stderr).toMatch(/units\.md.*--force/);
  expect(readFileSync(path, "utf8")).toBe(edited);
});
