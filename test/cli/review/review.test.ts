import { expect, onTestFinished, test } from "vitest";
import { token } from "../../core/catalogue/examples.ts";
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

async function startModel(options) {
  const model = await startModelServer(options);
  onTestFinished(model.stop);
  return model;
}

test("the latest commit is reviewed with no set-up, and what went unexamined is named", async () => {
  const model = await startModel();
  const { folder, commit } = createRepository();
  const head = commit("Add \u001b[31muploads", {
    "src/né w.js": `start();\ndebugger;\ndebugger; // assay: intended\nuse("${token}");\n`,
    "logo.png": Buffer.from([137, 80, 0, 1]),
    "package-lock.json": "{}\n",
  });

  const env = { OPENAI_API_KEY: "test-model-key", OPENAI_BASE_URL: model.setting().baseUrl };
  const { stdout, exitCode } = await assay(["review", "--repo", folder], { env });

  expect(stdout).toContain(`Review of ${head.slice(0, 7)}`);
  expect(stdout).toMatch(/né w\.js:4 {2}critical[\s\S]*né w\.js:2 {2}major {2}no-debugger/);
  expect(stdout).toContain("2 problems");
  expect(stdout).toMatch(/Not examined:[\s\S]*No model is set.*\n.*test-new-behaviour/);
  expect(stdout).toMatch(/Not examined:[\s\S]*logo\.png/);
  expect(stdout).not.toContain(token);
  expect(stdout).not.toContain("\u001b");
  expect(model.requests).toEqual([]);
  expect(exitCode).toBe(1);
});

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
  const model = await startModel({ apiKey: "another" });
  const { folder, commit } = createRepository();
  commit("Add a", { "a.js": "one();\ntwo();\n" });

  const env = { ASSAY_MODEL_BASE_URL: model.setting().baseUrl, ASSAY_MODEL_NAME: "m" };
  const { stderr, exitCode } = await assay(["review", "--repo", folder], { env });

  expect(model.requests.length).toBeGreaterThan(0);
  expect(stderr).toContain("could not finish");
  expect(exitCode).toBe(2);
});
