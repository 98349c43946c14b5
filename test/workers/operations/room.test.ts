import { expect, onTestFinished, test } from "vitest";
import { dayMs } from "../../../core/platform/time.ts";
import { apiClient, createWorkspace } from "../../support/api.ts";
import { assay } from "../../support/cli.ts";
import { startServer } from "../../support/runtime.ts";
import { hearNotices } from "../models/setup.ts";

test("the date of filling is in the metrics, the doctor and one notice", async () => {
  const server = await startServer({ variables: { ASSAY_LOCATION_HINT: "weur" } });
  onTestFinished(server.stop);
  const api = await createWorkspace(server);
  const notices = await hearNotices(api);
  await server.sweep();
  const calm = await api.get("/storage");
  expect(calm).toMatchObject({ state: "ok", fillsAt: null });
  expect(calm.bytes).toBeGreaterThan(100_000);
  expect(calm.bytes + calm.freeBytes).toBe(1e10);

  // Half of the room has gone in five days.
  const bucket = await server.miniflare.getR2Bucket("BLOBS");
  const history = await (await bucket.get("deployment/room.json")).json();
  history.samples.unshift({ at: Date.now() - 5 * dayMs, freeBytes: 2 * calm.freeBytes });
  await bucket.put("deployment/room.json", JSON.stringify(history));
  await server.sweep();
  await server.sweep();

  await expect.poll(notices).toEqual(["storage_filling"]);
  expect(server.logs.filter((line) => line.includes("storage.filling"))).toHaveLength(1);
  const metrics = await apiClient(server.url, server.adminToken).get("/metrics");
  const gauge = (name) => Number(new RegExp(`^assay_${name} (\\d+)$`, "m").exec(metrics)[1]);
  expect(gauge("database_bytes") + gauge("database_free_bytes")).toBe(1e10);
  expect((gauge("database_full_timestamp_seconds") * 1000 - Date.now()) / dayMs).toBeCloseTo(5, 1);
  const { stdout, exitCode } = await assay(["doctor"], { api });
  expect(stdout).toMatch(/warning +storage +The database holds .* fills on \d{4}-\d\d-\d\d\./);
  expect(exitCode).toBe(0);
});
