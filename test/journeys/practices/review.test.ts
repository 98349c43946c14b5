import { expect, onTestFinished, test } from "vitest";
import { token } from "../../core/review/practices/catalogue/examples.ts";
import { startModelServer } from "../../servers/model.ts";
import { assay } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

const ownPractice = `---
title: Wait by name
severity: major
---
A wait has a named duration.

## Script
\`\`\`js
export default ({ sources }) => ({
  outcome: "not_met",
  problems: [{ message: "Name it.", citations: [{ quote: "wait(5)" }] }],
});
\`\`\`
`;

test("staged work is judged by the repository's own practices, down to --fail-on", async () => {
  const { folder, write, git } = createRepository();
  write({
    "a.js": "wait(5);\ndebugger;\n",
    ".assay/practices/wait-by-name.md": ownPractice,
    ".assay/practices/no-debugger-statements.md": "---\nenabled: false\n---\n",
  });
  git("add", "a.js");
  write({ "a.js": `use("${token}");\n` });

  const flags = ["--staged", "--format", "json", "--fail-on", "critical"];
  const { stdout, exitCode } = await assay(["review", ...flags], { cwd: folder });

  expect(JSON.parse(stdout).observations.flatMap(({ problems }) => problems)).toMatchObject([
    {
      message: "Name it.",
      citations: [{ path: "a.js", startLine: 1, endLine: 1, quote: "wait(5);" }],
    },
  ]);
  expect(exitCode).toBe(0);
});

test("a model that cannot answer never reads as clean", async () => {
  const model = await startModelServer({ apiKey: "another" });
  onTestFinished(model.stop);
  const { folder, commit } = createRepository();
  commit("Add a", { "a.js": "one();\ntwo();\n" });

  const env = { ASSAY_MODEL_BASE_URL: model.setting().baseUrl, ASSAY_MODEL_NAME: "m" };
  const { stderr, exitCode } = await assay(["review", "--repo", folder], { env });

  expect(model.requests.length).toBeGreaterThan(0);
  expect(stderr).toContain("could not finish");
  expect(exitCode).toBe(2);
});
