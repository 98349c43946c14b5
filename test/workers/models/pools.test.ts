import { expect, test } from "vitest";
import { newWorkspace } from "../../support/workspace.ts";
import { withModel } from "./setup.ts";

const times = (count, call) => Promise.all(Array.from({ length: count }, call));

// How many are refused follows the speed of the machine, so the pool's simulation bounds that.
test("50 calls at once to a provider that takes 4 all finish, and each is counted once", async () => {
  const { promise: until, resolve: full } = Promise.withResolvers();
  const { api, provider, call } = await withModel({ limit: 4, durationMs: 150, until });
  const calls = times(50, call);
  await expect.poll(() => provider.load.inFlight).toBe(4);
  full();

  expect(await calls).toMatchObject(Array(50).fill({ works: true }));
  expect(provider.load.peak).toBe(4);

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
