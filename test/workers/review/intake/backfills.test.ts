import { expect, onTestFinished, test } from "vitest";
import { connectForge } from "../../../servers/forge/connect.ts";
import { addReviewingModel, flawedFiles } from "../../../support/flawed.ts";
import { newWorkspace } from "../../../support/workspace.ts";

test("a backfill is estimated first, can pause and resume, and gives no feedback", async () => {
  const api = await newWorkspace({ feedbackMode: "automatic" });
  const { forge, repo } = await connectForge(api);
  const model = await addReviewingModel(api, undefined, { prices: { input: 3, output: 15 } });
  onTestFinished(() => model.stop());
  repo.silent = true;
  for (let index = 0; index < 6; index++) await repo.openPull({ files: flawedFiles(index) });

  const planned = await api.post("/backfills", { project: "shop", limit: 5 });
  const path = `/backfills/${planned.id}`;
  expect(planned).toMatchObject({ status: "estimated", items: 5, reviewed: 0 });
  expect(planned.estimate.costUsd).toBeGreaterThan(0);
  expect((await api.send("POST", `${path}/pause`)).body.legalMoves).toEqual(["start", "cancel"]);
  expect(model.requests).toEqual([]);

  const paused = Promise.withResolvers();
  model.set({ until: paused.promise });
  await api.post(`${path}/start`);
  await api.post(`${path}/pause`);
  paused.resolve();
  const ended = async () => (await api.get("/reviews")).data.filter(({ endedAt }) => endedAt);
  await expect.poll(ended).toHaveLength(4);
  expect(await api.get(path)).toMatchObject({ status: "paused" });

  await api.post(`${path}/resume`);
  await expect.poll(() => api.get(path)).toMatchObject({ status: "complete", reviewed: 5 });
  expect((await ended()).map(({ origin }) => origin)).toEqual(Array(5).fill("backfill"));
  expect((await api.get("/observations?outcome=not_met")).data).toHaveLength(10);
  expect((await api.get("/feedback")).data).toEqual([]);
  expect(forge.seen(/^(POST|PATCH)/)).toEqual([]);
});

test.each([
  [{ cron: "every day" }, /cron/],
  [{ cron: "*/5 * * * *" }, /once an hour/],
  [{ cron: "0 6 31 2 *" }, /ever come/],
  [{ cron: "0 6 * * *", timezone: "Mars/Olympus" }, /Mars/],
])("the schedule %j is refused with its cause", async (timing, cause) => {
  const api = await newWorkspace();
  const { status, body } = await api.send("POST", "/schedules", { project: "shop", ...timing });

  expect(status).toBe(400);
  expect(body.detail).toMatch(cause);
});
