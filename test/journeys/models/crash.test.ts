import { expect, onTestFinished, test } from "vitest";
import { startFaultyServer } from "../../faults/harness.ts";
import { createWorkspace } from "../../support/api.ts";
import { newProvider } from "../../workers/models/setup.ts";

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
  expect(data.find(({ state }) => state === "unknown").outputTokens).toBe(25_000);
});
