import { expect, test } from "vitest";
import { signWebhook } from "../../../servers/github.ts";
import {
  connectWithoutForge,
  headOf,
  post,
  pullPayload,
  signedPull,
  webhookSecret,
} from "../../../support/webhooks.ts";
import { newWorkspace } from "../../../support/workspace.ts";

async function connected() {
  const api = await newWorkspace();
  const url = await connectWithoutForge(api);
  const events = async () => (await api.get("/events")).data.reverse();
  return { api, url, events };
}

test("a wrong signature, a huge body and malformed JSON are refused, and store nothing", async () => {
  const { api, url } = await connected();
  const sign = (payload, secret = webhookSecret) => signWebhook(secret, "pull_request", payload);

  expect((await post(url, sign(pullPayload(1, 0), "another secret"))).status).toBe(401);
  expect((await post(url, { headers: {}, body: "{}" })).status).toBe(401);
  expect((await post(url, sign(" ".repeat(25 * 2 ** 20 + 1)))).status).toBe(413);
  expect((await post(url, sign('{"action": '))).status).toBe(400);
  const unnamed = await post(url, sign(pullPayload(1, 0, { head: { ref: "x" } })));
  expect(unnamed).toMatchObject({ status: 400 });
  expect(unnamed.body.detail).toContain("pull_request.head.sha");

  expect((await api.get("/items")).data).toEqual([]);
});

test("an event that Assay does not use gets a 2xx and a reason", async () => {
  const { url } = await connected();

  const starred = await post(url, signWebhook(webhookSecret, "star", { action: "created" }));
  const elsewhere = await post(url, signedPull(1, 0, { repositoryId: 2 }));

  expect(starred).toMatchObject({ status: 202, body: { reason: "event_not_used" } });
  expect(elsewhere).toMatchObject({ status: 202, body: { reason: "no_project" } });
});

test("one change delivered three times, once as a form, is one event", async () => {
  const { url, events } = await connected();
  const delivery = signedPull(1, 0);

  await Promise.all([post(url, delivery), post(url, delivery)]);
  await expect.poll(events).toHaveLength(1);
  await post(url, signWebhook(webhookSecret, "pull_request", pullPayload(1, 0), { form: true }));
  await post(url, signedPull(1, 1));

  await expect
    .poll(async () => (await events()).map(({ name }) => name))
    .toEqual(["opened", "pushed"]);
});

test("a push for an old head that arrives late leaves the item at the newer one", async () => {
  const { api, url, events } = await connected();

  for (const push of [0, 2, 1]) await post(url, signedPull(1, push));

  await expect
    .poll(async () => (await events()).map(({ reason }) => reason))
    .toEqual(["quiet_window", "quiet_window", "replaced"]);
  expect((await api.get("/items")).data).toMatchObject([{ head: headOf(1, 2), number: 1 }]);
});

test("an item says that it waits in its quiet window, and until when", async () => {
  const { api, url, events } = await connected();
  const { body } = await post(url, signedPull(1, 0));
  await expect.poll(events).toHaveLength(1);

  const {
    answers,
    events: [opened],
  } = await api.get(`/items/${body.itemIds[0]}/why`);

  expect(answers).toMatchObject([{ stage: "event", reason: "quiet_window" }]);
  expect(Date.parse(answers[0].until) - Date.parse(opened.createdAt)).toBe(120_000);
});
