import { expect, onTestFinished, test } from "vitest";
import { startFaultyServer } from "../faults/harness.ts";
import { startModelServer } from "../servers/model.ts";
import { answerReviews } from "../support/answers.ts";
import { createWorkspace } from "../support/api.ts";
import { uploadFiles } from "../support/archives.ts";

test("a scan outlives a crash, and stops spending once a call's cost is lost", async () => {
  const server = await startFaultyServer();
  const model = await startModelServer({ answer: () => ({ hang: true }) });
  onTestFinished(() => Promise.all([server.stop(), model.stop()]));

  const api = await createWorkspace(server);
  const definition = {
    title: "P",
    criteria: "Judge it.",
    kinds: ["file"],
    reads: { file: "required" },
  };
  await api.put("/practices/p", { definition });
  await api.post("/models", model.setting());
  await api.post("/projects", { slug: "shop" });
  const checkout = await uploadFiles(api, { "a.ts": "export {};\n" });
  const { scanId } = await api.post("/projects/shop/scans", { checkout });
  await expect.poll(() => model.requests.length).toBe(1);

  await server.crash();
  model.set({ answer: answerReviews() });
  await server.skip(30_000);
  await server.skip(5000);
  await expect.poll(async () => (await api.get(`/scans/${scanId}`)).endedAt).not.toBeNull();

  const { status, stopReason, practices } = await api.get(`/scans/${scanId}`);
  expect([status, stopReason, model.requests.length]).toEqual(["partial", "usage_unverifiable", 1]);
  expect(practices["files-hold-no-credentials"].outcomes).toEqual({ met: 1 });
});
