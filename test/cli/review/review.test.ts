import { expect, onTestFinished, test } from "vitest";
import { token } from "../../core/review/practices/catalogue/examples.ts";
import { startModelServer } from "../../servers/model.ts";
import { assay } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

test("the latest commit is reviewed with no set-up, and what went unexamined is named", async () => {
  const model = await startModelServer();
  onTestFinished(model.stop);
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

test("--summary says what it can quote, and with no model lists the commits", async () => {
  const points = [
    { text: "It starts the shop.", citations: [{ path: "a.js", quote: "startShop(port);" }] },
    { text: "It is invented.", citations: [{ path: "a.js", quote: "stopShop();" }] },
  ];
  const model = await startModelServer({ answer: () => ({ json: { points } }) });
  onTestFinished(model.stop);
  const { folder, commit } = createRepository();
  commit("Open the shop", { "a.js": "startShop(port);\n" });
  const review = (env) => assay(["review", "--summary", "--repo", folder], { env });

  const { baseUrl, apiKey } = model.setting();
  const env = { ASSAY_MODEL_BASE_URL: baseUrl, ASSAY_MODEL_NAME: "m", ASSAY_MODEL_API_KEY: apiKey };
  expect((await review(env)).stdout).toContain(
    "Summary:\n  - It starts the shop. (a.js:1)\n  1 file changed in 1 commit, +1 −0.\n  Left out as unproved: 1 statement.",
  );
  expect((await review({})).stdout).toContain("Summary:\n  - Open the shop\n");
});
