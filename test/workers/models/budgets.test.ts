import { expect, test } from "vitest";
import { promptSize } from "../../../core/models/size.ts";
import { trialPrompt } from "../../../core/models/trial.ts";
import { patchOf } from "../../core/review/examine/capture.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { reviewing } from "../review/examine/setup.ts";
import { hearNotices, withModel as withAnyModel } from "./setup.ts";

const withModel = (options, fields) => withAnyModel(options, { maxOutputTokens: 16, ...fields });

/** The size of the call that tries a model. */
const { likely, atMost } = promptSize(trialPrompt(16));
const bound = { inputTokens: atMost, outputTokens: 16 };
const boundUsd = (2 * atMost + 10 * 16) / 1e6;
const boundTokens = bound.inputTokens + bound.outputTokens;
const prices = { input: 2, output: 10 };

const budgetOf = async (api) => (await api.get("/budgets")).data[0];

test("a workspace starts with 50 million tokens a month and 20 reviews an item a day", async () => {
  const api = await newWorkspace();
  const usual = { monthlyTokens: 50_000_000, monthlyUsd: null, dailyReviewsPerItem: 20 };
  expect(await budgetOf(api)).toMatchObject(usual);

  await api.patch("/budget", { dailyReviewsPerItem: 3 });
  expect(await budgetOf(api)).toMatchObject({ ...usual, dailyReviewsPerItem: 3 });
});

test("a call is reserved at its upper bound, then settled at what was metered", async () => {
  const { promise: until, resolve } = Promise.withResolvers();
  const { api, provider, call } = await withModel({ until }, { prices });

  const calling = call();
  await expect
    .poll(() => budgetOf(api))
    .toMatchObject({ usedTokens: boundTokens, usedUsd: boundUsd });
  resolve();
  await calling;

  const { inputTokens, outputTokens } = provider.metered;
  const costUsd = (2 * inputTokens + 10 * outputTokens) / 1e6;
  expect(await budgetOf(api)).toMatchObject({ usedTokens: inputTokens + outputTokens });
  expect((await api.get("/usage?by=model")).data).toMatchObject([
    { key: "test-model", calls: 1, inputTokens, outputTokens, costUsd, unknownCalls: 0 },
  ]);
});

test("with no usage a finished call is estimated, a broken one stays at its bound, and a refused one is free", async () => {
  const { api, provider, call } = await withModel();
  const replies = [{ refuse: 429 }, { text: "Half", cut: true }, { text: "Fine.", usage: false }];
  provider.set({ answer: () => replies.shift() });
  await call();

  expect(await budgetOf(api)).toMatchObject({ usedTokens: boundTokens + likely + 2 });
  expect((await api.get("/usage")).data).toMatchObject([{ calls: 2, unknownCalls: 2 }]);
  expect((await api.get("/usage/calls")).data).toMatchObject([
    { state: "unknown", inputTokens: likely, outputTokens: 2 },
    { state: "unknown", ...bound },
    { state: "refused", inputTokens: 0 },
  ]);
});

test("calls at once never pass a budget, and the admin hears at 80% and at the end", async () => {
  const { api, provider, call } = await withModel({ usage: false, durationMs: 50 });
  // Each call uses nearly all of its bound.
  await api.patch("/models/test-model", { maxOutputTokens: 10_000 });
  const [most, used] = [atMost + 10_000, likely + 10_000];
  provider.set({ answer: () => "x".repeat(35_000) });
  await api.patch("/budget", { monthlyTokens: 4 * used + most + 10 });
  const notices = await hearNotices(api);

  const results = await Promise.all(Array.from({ length: 12 }, call));
  expect(results.filter(({ works }) => works)).toHaveLength(5);
  expect(results.find(({ works }) => !works)).toMatchObject({
    status: "budget",
    detail: expect.stringMatching(
      /^The workspace's budget of 51\d+ tokens a month has \d+ left, and a call may need 10\d+\.$/,
    ),
  });
  expect(provider.requests).toHaveLength(5);
  await expect.poll(notices).toEqual(["budget_exhausted", "budget_warning"]);

  await api.patch("/budget", { monthlyTokens: null });
  expect(await call()).toMatchObject({ works: true });
});

test("a budget that only reservations fill is waited for, not refused", async () => {
  const { api, provider, call } = await withModel({ durationMs: 50 });
  await api.patch("/budget", { monthlyTokens: boundTokens + 3 * likely });

  expect(await Promise.all([call(), call(), call()])).toMatchObject(Array(3).fill({ works: true }));
  expect(provider.load.peak).toBe(1);
});

test("a cap on money needs prices, and holds", async () => {
  const { api, call } = await withModel();
  const unpriced = await api.send("PATCH", "/budget", { monthlyUsd: 5 });
  expect(unpriced.body).toMatchObject({ code: "models_unpriced", models: ["test-model"] });

  await api.patch("/models/test-model", { prices });
  await api.patch("/budget", { monthlyUsd: boundUsd + 10e-6 });
  expect([await call(), await call()]).toMatchObject([{ works: true }, { status: "budget" }]);

  await api.patch("/budget", { monthlyUsd: 5 });
  await api.patch("/models/test-model", { prices: null });
  expect(await call()).toMatchObject({ detail: expect.stringContaining("has no prices") });
});

test("past its own budget a project's model work waits, and other work goes on", async () => {
  const { api, model, review } = await reviewing();
  await api.post("/projects", { slug: "shop" });
  await api.post("/projects", { slug: "blog" });
  await api.patch("/projects/shop/budget", { monthlyTokens: 100 });

  const change = { kind: "commit_range", key: "plan", title: "A plan", project: "shop" };
  const sources = { diff: patchOf({ "a.ts": "let a;\n" }) };
  await api.post("/items", { ...change, practices: ["p"], sources });
  await expect
    .poll(async () => (await api.get("/reviews")).data[0])
    .toMatchObject({ status: "queued", stopReason: "budget_exhausted" });
  expect(model.requests).toEqual([]);

  const other = await review({ "b.ts": "let b;\n" }, { project: "blog" });
  expect(other.status).toBe("complete");
  expect((await api.get("/usage?by=project")).data).toMatchObject([{ key: "blog", calls: 1 }]);
  expect((await api.get("/budgets")).data[1]).toMatchObject({ project: "shop", usedTokens: 0 });
});

test("a report's days must be in order, and at most a year", async () => {
  const api = await newWorkspace();
  for (const query of ["from=2027-02-01&to=2027-01-01", "from=2020-01-01", "to=2027-02-30"]) {
    expect((await api.send("GET", `/usage?${query}`)).status).toBe(400);
  }
});
