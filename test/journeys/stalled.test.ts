import { expect, onTestFinished, test } from "vitest";
import { startFaultyServer } from "../faults/harness.ts";
import { connectForge } from "../servers/forge/connect.ts";
import { createWorkspace } from "../support/api.ts";
import {
  addReviewingModel,
  findsTheFlaw,
  flawedFiles,
  flawedLines,
  placesOf,
} from "../support/flawed.ts";

test("a script's problem is posted while a model is silent, and its calls are paid for once", async () => {
  const server = await startFaultyServer();
  onTestFinished(() => server.stop());
  const api = await createWorkspace(server, { quietWindowMs: 0, feedbackMode: "automatic" });
  const { repo } = await connectForge(api);
  const silence = Promise.withResolvers();
  const model = await addReviewingModel(api, (asked) =>
    silence.promise.then(() => findsTheFlaw(asked)),
  );
  onTestFinished(() => model.stop());
  const pull = await repo.openPull({ files: flawedFiles() });
  await expect.poll(() => model.requests.length).toBeGreaterThan(0);

  await server.pass(4 * 60_000);
  await expect.poll(() => placesOf(pull.notes)).toEqual(["test/orders.test.js:3"]);

  silence.resolve();
  await expect.poll(() => placesOf(pull.notes)).toEqual(flawedLines);
  await expect
    .poll(async () => (await api.get("/reviews")).data.map(({ status }) => status))
    .toEqual(["complete", "partial"]);
  const prompts = model.requests.map(({ prompt }) => prompt);
  expect(prompts).toHaveLength(new Set(prompts).size);
});
