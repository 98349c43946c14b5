import { expect, test } from "vitest";
import { packagesOf } from "../../../cli/proof/packages.ts";
import { createRepository } from "../../support/git.ts";

function sorted(files, changed) {
  const { folder, write } = createRepository();
  write(files);
  const { packages, strays } = packagesOf(
    folder,
    changed.map((path) => ({ path })),
  );
  return { folders: packages.map((one) => one.folder), strays: strays.map(({ path }) => path) };
}

test("requirements make a Python project, except in a folder of tests", () => {
  const files = { "pyproject.toml": "", "tests/requirements.txt": "", "api/requirements.txt": "" };
  const changed = ["shop.py", "tests/test_shop.py", "api/app.py"];
  expect(sorted(files, changed).folders.sort()).toEqual(["", "api"]);
});

test("a test of types is left untried, since no run reaches it", () => {
  const files = { "package.json": JSON.stringify({ scripts: { test: "node --test" } }) };
  const typeTests = ["types/index.test-d.ts", "test-d/index.ts", "index.tst.ts"];
  expect(sorted(files, ["index.js", ...typeTests])).toEqual({ folders: [""], strays: typeTests });
});
