import { expect, onTestFinished, test } from "vitest";
import { readDispute } from "../../../../core/review/feedback/dispute.ts";
import { verdictOrder } from "../../../../core/witness/verdict.ts";
import { githubToken } from "../../../core/review/examine/capture.ts";
import { startModelServer } from "../../../servers/model.ts";
import { signedIn } from "../../console/visitor.ts";
import { newBoard } from "../../ledger/board.ts";

const masked = "[masked:github_token]";

test("a conversation's title holds no token, nor the part of one that fits", async () => {
  const { api } = await newBoard();
  const model = await startModelServer();
  onTestFinished(model.stop);
  await api.post("/models", model.setting());
  const browser = await signedIn(api, (await api.get("/me")).id);

  const opening = "Why does the deploy fail, although the token is set to";
  await browser.post(`/w/${api.slug}/me`, "ask", { question: `${opening} ${githubToken}?` });
  await api.post("/conversations", { title: githubToken });

  const titles = (await api.get("/conversations")).data.map(({ title }) => title);
  expect(titles.sort()).toEqual([`${opening} ${masked}?`, masked]);
});

test("a requirement keeps an example password, and no token", async () => {
  const { api, approved, read } = await newBoard();
  const example = 'Refuse password = "hunter2hunter2"';
  const made = await approved({
    title: `Rotate ${githubToken}`,
    objective: `${example}, and stop using ${githubToken}`,
  });

  expect((await read(made)).objective).toBe(`${example}, and stop using ${masked}`);
  for (const path of ["/requirements", "/items", "/events"]) {
    expect(JSON.stringify(await api.get(path))).not.toContain(githubToken);
  }
});

test("the reason for a dispute or a verdict holds no token", () => {
  expect(readDispute(`/assay wrong ${githubToken}`).reason).toBe(masked);
  const order = { decision: "accept", reason: githubToken, doorDigest: "d" };
  expect(verdictOrder.parse(order).reason).toBe(masked);
});
