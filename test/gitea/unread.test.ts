import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { lines } from "../core/review/examine/capture.ts";
import { assay } from "../support/cli.ts";
import { reviewing } from "../workers/review/examine/setup.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

const source = `export default ({ sources }) => ({
  outcome: "met",
  summary: sources.diff.files.find(({ path }) => path === "a.js").text.split("\\n")[0],
});`;

test("whole files, the base's attributes and links are read from a real Gitea", async () => {
  const { api, reviewNumber } = await reviewing({ first: { script: { source } } }, null);
  const base = { "a.js": lines(40), ".gitattributes": "lib/** linguist-vendored\n" };
  const { path, commit, clone, api: repo } = await createGiteaRepository(gitea, "unread", base);
  const env = { ASSAY_FORGE_TOKEN: gitea.tokens.assay };
  expect((await assay(["connect", `${gitea.url}/${path}`], { api, env })).exitCode).toBe(0);

  symlinkSync("a.js", join(clone.folder, "link.js"));
  await commit("topic", {
    ".gitattributes": `${base[".gitattributes"]}a.js -diff\n`,
    "a.js": `${lines(40)}debugger;\n`,
    "app/vendor/b.js": "debugger;\n",
    "lib/c.js": "debugger;\n",
  });
  await repo.post("/pulls", { head: "topic", base: "main", title: "Change" });

  const { of, unexamined } = await reviewNumber(1);
  expect(of.first.summary).toBe("line 1;");
  const places = of["no-debugger-statements"].problems.map(({ citations }) => citations[0].path);
  expect(places).toEqual(["a.js", "app/vendor/b.js"]);
  expect(unexamined).toEqual([
    { path: "lib/c.js", reason: "generated" },
    { path: "link.js", reason: "link" },
  ]);
});
