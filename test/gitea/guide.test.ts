import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { launch, openTab, pictures } from "../browser/chromium.ts";
import { commandsOf, openTerminal } from "../support/page.ts";
import { before, change } from "../support/sample.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";
import { registerRunner } from "./runner.ts";

const gitea = await startGitea();
afterAll(() => gitea.stop());

async function keepPicture(address, commentId) {
  const browser = await launch();
  onTestFinished(() => browser.close());
  const { page } = await openTab(browser, { deviceScaleFactor: 1.5 });
  await page.goto(address);
  const path = join(pictures, "pull-request.png");
  await page.locator(`#issuecomment-${commentId} .comment-container`).screenshot({ path });
}

test("the guide to reviewing every pull request ends in the comment that it previewed", async () => {
  const { path, clone, api } = await createGiteaRepository(gitea, "shop", before);
  const nextJob = await registerRunner(gitea, path);
  const title = "Ship large orders for free";
  clone.git("switch", "--create", "offers");
  clone.commit(title, change);

  const { type } = openTerminal({ cwd: clone.folder });
  const values = { ASSAY_SOURCE: "https://example.com/assay.git" };
  const [preview, ...steps] = commandsOf("docs/guides/pull-requests.md", values);
  const findings = /src\/rates\.js:3.*No test notices a break.*src\/shipping\.js:2/s;
  expect((await type(preview)).output).toMatch(findings);
  for (const step of steps) {
    expect(await type(step, [[/Add .*\?/, "n"]]), step).toMatchObject({ exitCode: 0 });
  }

  await expect.poll(async () => (await api.send("GET", "/branches/offers")).status).toBe(200);
  const pull = await api.post("/pulls", { head: "offers", base: "main", title });
  const tests = await nextJob();
  for (const start of tests.starts) await start();
  await tests.end();
  await (await nextJob()).starts.at(-1)();

  const [comment] = await api.get(`/issues/${pull.number}/comments`);
  expect(comment.body).toMatch(findings);
  expect(comment.body).toMatch(/\d+ practices need a model, and none is set/);
  if (pictures) await keepPicture(`${gitea.url}/${path}/pulls/${pull.number}`, comment.id);
}, 300_000);
