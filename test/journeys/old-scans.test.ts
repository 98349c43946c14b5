import { expect, onTestFinished, test } from "vitest";
import { scanLimits } from "../../core/platform/limits.ts";
import { dayMs } from "../../core/platform/time.ts";
import { startFaultyServer } from "../faults/harness.ts";
import { createWorkspace } from "../support/api.ts";
import { uploadFiles } from "../support/archives.ts";
import { endedReview } from "../support/until.ts";

test("retention removes old scans, but for what a kept scan reuses and what is marked", async () => {
  const server = await startFaultyServer();
  onTestFinished(server.stop);
  const api = await createWorkspace(server);
  await api.post("/projects", { slug: "shop" });
  const ids = [];
  for (let round = 0; round < scanLimits.inventoriesKept + 3; round++) {
    const checkout = await uploadFiles(api, {
      "same.js": "one();\n",
      "new.js": `two(${round});\n`,
    });
    const order = { checkout, practices: ["files-hold-no-credentials"] };
    ids.push((await api.post("/projects/shop/scans", order)).scanId);
    await endedReview(api, ids.at(-1));
  }
  const [reused, marked, forgotten, kept] = ids;
  const observed = async (id) => (await api.get(`/observations?review=${id}`)).data;
  const paths = async (id) => (await observed(id)).map(({ path }) => path);
  await api.put(`/observations/${(await observed(marked))[0].id}/mark`, { reason: "It is wrong." });

  await server.skip(399 * dayMs);
  await server.sweep();
  expect(await paths(forgotten)).toEqual(["new.js"]);

  await server.skip(2 * dayMs);
  await server.sweep();
  expect(await Promise.all([reused, marked, forgotten, kept].map(paths))).toEqual([
    ["same.js"],
    ["new.js"],
    [],
    ["new.js"],
  ]);
  expect(await api.send("GET", `/scans/${forgotten}`)).toMatchObject({
    status: 410,
    body: { code: "removed_by_retention" },
  });
}, 120_000);
