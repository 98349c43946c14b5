import { expect, onTestFinished, test } from "vitest";
import { startFaultyServer } from "../../faults/harness.ts";
import { createWorkspace } from "../../support/api.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { newProvider, withModel } from "../models/setup.ts";

const times = (count, call) => Promise.all(Array.from({ length: count }, call));

test("50 calls at once to a provider that takes 4 all finish, with no retry storm", async () => {
  const { api, provider, call } = await withModel({ limit: 4, durationMs: 250 });

  expect(await times(50, call)).toMatchObject(Array(50).fill({ works: true }));
  expect(provider.load.peak).toBe(4);
  expect(provider.load.refused).toBeLessThanOrEqual(15);

  const { history, inFlight } = await api.get("/pools/test-model");
  const sum = (name) => history.reduce((total, point) => total + point[name], 0);
  expect([inFlight, sum("served"), sum("refused")]).toEqual([0, 50, provider.load.refused]);
  expect((await api.get("/usage")).data).toMatchObject([{ calls: 50, ...provider.metered }]);
});

test("an endpoint and key are one pool across workspaces, and another key steers only its own", async () => {
  const { api, provider, call } = await withModel({ apiKey: "" }, { apiKey: "shared" });
  const [neighbour, stranger] = [await newWorkspace(), await newWorkspace()];
  await neighbour.post("/models", provider.setting({ apiKey: "shared", protocol: "anthropic" }));
  await stranger.post("/models", provider.setting({ apiKey: "spent" }));
  provider.set({ answer: ({ apiKey }) => (apiKey === "spent" ? { refuse: 402 } : "Fine.") });

  expect(await stranger.post("/models/test-model/try")).toMatchObject({ status: "quota" });
  await neighbour.patch("/pools/test-model", { maximum: 1 });
  await call();

  const pool = await api.get("/pools/test-model");
  expect(pool).toMatchObject({ stops: [], maximum: null });
  expect(await neighbour.get(`/pools/${pool.id}`)).toMatchObject({ history: pool.history });
  expect((await stranger.send("GET", `/pools/${pool.id}`)).status).toBe(404);
});

test("an admin's maximum holds, shows the rest as waiting, and outlasts a new key", async () => {
  const { promise: until, resolve } = Promise.withResolvers();
  const { api, provider, call } = await withModel({ apiKey: "", until });
  await api.patch("/pools/test-model", { maximum: 2 });
  await api.patch("/models/test-model", { apiKey: "new" });

  const calls = times(6, call);
  await expect
    .poll(() => api.get("/pools/test-model"))
    .toMatchObject({ maximum: 2, inFlight: 2, waiting: { interactive: 0, batch: 4 } });
  await expect.poll(() => provider.load.inFlight).toBe(2);
  resolve();
  await calls;
  expect(provider.load.peak).toBe(2);
});

test("after kill -9 the limit is remembered, and a lost call frees its permit and keeps its bound", async () => {
  const [server, provider] = [await startFaultyServer(), await newProvider({ limit: 1 })];
  onTestFinished(server.stop);
  const api = await createWorkspace(server);
  await api.post("/models", provider.setting());
  const call = () => api.post("/models/test-model/try");
  const pool = () => api.get("/pools/test-model");

  provider.set({ hang: true });
  for (const _each of [1, 2]) call().catch(() => {});
  await expect.poll(pool).toMatchObject({ limit: 1, inFlight: 1, waiting: { batch: 1 } });
  // A pool saves twice a second.
  await new Promise((resolve) => setTimeout(resolve, 1500));
  await server.crash();
  expect(await pool()).toMatchObject({ limit: 1 });

  provider.set({ hang: false });
  await server.skip(32 * 60_000);
  expect(await call()).toMatchObject({ works: true });
  await server.sweep();
  const { data } = await api.get("/usage/calls");
  const states = data.map(({ state }) => state).filter((state) => state !== "refused");
  expect(states).toEqual(["metered", "unknown"]);
  expect(data.find(({ state }) => state === "unknown").outputTokens).toBe(16);
});
