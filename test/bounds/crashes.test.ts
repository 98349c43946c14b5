import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { newAdminToken, newSecrets } from "../../cli/operations/server/secrets.ts";
import { workAddress, workEvent, workRecord } from "../../core/forges/record.ts";
import { patchOf } from "../core/review/examine/capture.ts";
import { startModelServer } from "../servers/model.ts";
import { answerReviews } from "../support/answers.ts";
import { apiClient, createWorkspace } from "../support/api.ts";
import { startServer } from "../support/runtime.ts";

/** A server with one workspace and a planted fault, which can be killed and started again. */
async function faulty(fault, answer = answerReviews()) {
  const dataFolder = mkdtempSync(join(tmpdir(), "assay-crashes-"));
  const adminToken = newAdminToken();
  const secrets = newSecrets(adminToken);
  const runs = [];
  const start = (FAULT) =>
    startServer({
      dataFolder,
      entry: "test/bounds/worker.ts",
      variables: { ...secrets, FAULT },
      onLog: (line) => line.includes("test.run") && runs.push(JSON.parse(line)),
    });

  let server = await start(fault);
  const model = await startModelServer({ answer });
  onTestFinished(async () => {
    await Promise.all([server.stop(), model.stop()]);
    rmSync(dataFolder, { recursive: true });
  });
  const first = await createWorkspace({ ...server, adminToken }, { quietWindowMs: 0 });
  await first.post("/models", model.setting());
  await first.put("/practices/p", { definition: { title: "P", criteria: "Judge it." } });

  const api = () => apiClient(`${server.url}/v1/workspaces/${first.slug}`, adminToken);
  const ofType = (type) => runs.filter((run) => run.type === type);
  return {
    api,
    model,
    runs: (type) => ofType(type).length,
    letters: async () => (await api().get("/dead-letters")).data,
    submit: () =>
      api().post("/items", {
        kind: "commit_range",
        key: "change",
        title: "A change",
        practices: ["p"],
        sources: { diff: patchOf({ "a.ts": "a\n" }) },
      }),
    async edit(title) {
      const to = workAddress({ workspaceId: first.id, projectId: null }, "document", "notes");
      const record = workRecord.parse({ kind: "document", title, updatedAt: Date.now() });
      const letter = { id: title, to, event: workEvent("edited", { record }) };
      const queue = await server.miniflare.getQueueProducer("ITEM_EVENTS", "assay");
      await queue.send({ fromItemId: "itm_sender", letter });
    },
    async restart(next = fault) {
      await server.stop();
      server = await start(next);
    },
    /** Sends a task again now, as its item would after a quarter of a minute. */
    async resend(type) {
      const { payload } = ofType(type)[0];
      const key = `${payload.reviewId}:${payload.epoch}:${payload.call?.id ?? ""}`;
      const task = { type, key, payload, workspaceId: first.id, sandbox: `${payload.reviewId}/0` };
      await (await server.miniflare.getQueueProducer("RUNS", "assay")).send(task);
    },
  };
}

test("work that freezes the server twice ends with its reason, across restarts", async () => {
  const site = await faulty("freeze");
  site.submit().catch(() => null);
  for (const count of [1, 2]) {
    await expect.poll(() => site.runs("capture")).toBe(count);
    await site.restart();
    // A frozen server may never confirm it.
    site.resend("capture").catch(() => null);
  }

  await expect
    .poll(site.letters)
    .toMatchObject([{ event: "task_set_aside", error: expect.stringContaining("server stopped") }]);
  await expect
    .poll(async () => (await site.api().get("/reviews")).data)
    .toMatchObject([{ stopReason: "input_set_aside" }]);
  expect(site.runs("capture")).toBe(2);
});

test("a task that throws twice is set aside with its error, and runs again when an admin says so", async () => {
  const site = await faulty("overflow");
  await site.submit();
  await expect.poll(() => site.runs("capture")).toBe(1);
  await expect.poll(() => site.resend("capture").then(site.letters)).toHaveLength(1);

  const [letter] = await site.letters();
  expect(letter.error).toContain("RangeError");
  expect(site.runs("capture")).toBe(2);
  await site.api().post(`/dead-letters/${letter.id}/retry`);
  await expect.poll(() => site.runs("capture")).toBeGreaterThan(2);
});

test("an outage is no crash", async () => {
  const site = await faulty("outage");
  await site.submit();
  await expect.poll(() => site.runs("capture")).toBe(1);
  await expect
    .poll(() => site.resend("capture").then(() => site.runs("capture")))
    .toBeGreaterThan(4);
  expect(await site.letters()).toEqual([]);
});

test("a server that stops while a task waits for its model is no crash of that task's", async () => {
  const site = await faulty("none", () => ({ hang: true }));
  const { reviewId } = await site.submit();
  for (const count of [1, 2]) {
    await expect.poll(() => site.model.requests.length).toBe(count);
    await sleep(2000);
    if (count === 2) site.model.set({ answer: answerReviews() });
    await site.restart();
    await site.resend("call");
  }

  await expect
    .poll(async () => (await site.api().get(`/reviews/${reviewId}`)).observations)
    .toHaveLength(1);
  expect(await site.letters()).toEqual([]);
});

test("an event that freezes its item twice is set aside, and the item goes on", async () => {
  const site = await faulty("inbox");
  site.edit("Poison").catch(() => null);
  for (const count of [1, 2]) {
    await expect.poll(() => site.runs("absorb")).toBe(count);
    await site.restart();
    site.edit(`Edit ${count}`).catch(() => null);
  }

  await expect.poll(site.letters).toMatchObject([{ event: "edited" }]);
  await expect
    .poll(async () => (await site.api().get("/items")).data)
    .toMatchObject([{ title: "Edit 2" }]);
  expect(site.runs("absorb")).toBe(2);
});

test("a timed step that freezes its item twice is set aside, and the item goes on", async () => {
  const site = await faulty("advance");
  for (const count of [1, 2]) {
    site.edit(`Edit ${count}`).catch(() => null);
    await expect.poll(() => site.runs("advance")).toBe(count);
    // The last edit would earn the step a new try, so the fault is gone by then.
    await site.restart(count === 1 ? "advance" : "none");
  }

  await site.edit("Edit 3");
  await expect.poll(site.letters).toMatchObject([{ event: "timed_step" }]);
  await expect
    .poll(async () => (await site.api().get("/items")).data)
    .toMatchObject([{ title: "Edit 3" }]);
});
