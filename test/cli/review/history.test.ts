import { expect, test } from "vitest";
import { token } from "../../core/review/practices/catalogue/examples.ts";
import { assay } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

test("a credential that is added and removed within the range is reported, marked -diff or not", async () => {
  const { folder, commit } = createRepository();
  const base = commit("Begin", { "a.js": "start();\n", ".gitattributes": "b.js -diff\n" });
  const leaky = `use("${token}");\n`;
  const first = commit("Call the API", { "a.js": `start();\n${leaky}` });
  const second = commit("Call it again", { "b.js": `again(${leaky}` });
  commit("Read the token from the environment", {
    "a.js": "start();\nuse(t);\n",
    "b.js": "b();\n",
  });

  const { stdout, exitCode } = await assay(["review", "--repo", folder, `${base}..HEAD`]);

  const said = stdout.replaceAll(/\s+/g, " ");
  expect(said).toContain(`commit ${first.slice(0, 7)}, at a.js:2. The line is gone`);
  expect(said).toContain(`commit ${second.slice(0, 7)}, at b.js:1.`);
  expect(stdout).not.toContain(token);
  expect(exitCode).toBe(1);
});
