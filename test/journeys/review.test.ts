import { afterAll, beforeAll, expect, test } from "vitest";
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

const minuteMs = 60_000;
let server = null;

beforeAll(async () => {
  server = await startFaultyServer();
});
afterAll(() => server.stop());

async function busyPullRequest(answer) {
  const api = await createWorkspace(server, { feedbackMode: "automatic" });
  const { forge, repo } = await connectForge(api);
  const model = await addReviewingModel(api, answer);

  const pull = await repo.openPull({ files: flawedFiles() });
  for (let push = 1; push <= 20; push++) await pull.push(flawedFiles(push));
  return { api, forge, model, pull };
}

/** Lets time pass until every action has settled, then checks that all happened exactly once. */
async function expectOneReviewAndOneComment({ api, pull }) {
  const settled = async () => {
    await server.skip(20_000);
    const { data } = await api.get("/actions");
    return (
      data.length > 0 && data.every(({ status }) => ["published", "reconciled"].includes(status))
    );
  };
  await expect.poll(settled).toBe(true);
  await server.skip(15 * minuteMs);

  expect((await api.get("/reviews")).data).toMatchObject([
    { version: pull.head, status: "complete" },
  ]);
  expect(
    (await api.get("/events")).data.filter(({ status }) => status === "reviewed"),
  ).toHaveLength(21);
  expect(pull.comments).toHaveLength(1);
  expect(placesOf(pull.notes)).toEqual(flawedLines);
}

test("`opened` and 20 pushes give one review at the last head, and one comment", async () => {
  const work = await busyPullRequest();
  await server.skip(minuteMs);
  expect((await work.api.get("/reviews")).data).toEqual([]);

  await server.skip(minuteMs);

  await expectOneReviewAndOneComment(work);
});

test("that holds across kill -9 in the window, during a call, and between post and reply", async () => {
  const calling = Promise.withResolvers();
  let hangs = true;
  const work = await busyPullRequest((request) => {
    calling.resolve();
    return hangs ? { hang: true } : findsTheFlaw(request);
  });
  const post = work.forge.fault(/POST .*(comments|reviews)$/, { hold: "after" });
  let posted = false;
  post.reached.then(() => {
    posted = true;
  });

  await server.crash();
  await work.forge.deliveries.at(-1).resend();
  await server.pass(2 * minuteMs);

  await calling.promise;
  await server.crash();
  hangs = false;

  while (!posted) await server.pass(20_000);
  await server.crash();
  post.clear();

  await expectOneReviewAndOneComment(work);
});

test("the sweep restarts an item whose alarm was lost days ago", async () => {
  const api = await createWorkspace(server, { feedbackMode: "off" });
  const { repo } = await connectForge(api);
  await server.control("loseAlarms", { on: true });
  await repo.openPull({ files: flawedFiles() });
  await server.skip(3 * 24 * 60 * minuteMs);
  await server.control("loseAlarms", { on: false });
  await server.skip(minuteMs);
  expect((await api.get("/reviews")).data).toEqual([]);

  await server.sweep();

  await expect.poll(async () => (await api.get("/reviews")).data[0]?.sealedAt).toBeTruthy();
});

test("a forge or a model that is down delays a review, and loses nothing", async () => {
  const api = await createWorkspace(server, { quietWindowMs: 0, feedbackMode: "off" });
  const { forge, repo } = await connectForge(api);
  let modelIsDown = true;
  await addReviewingModel(api, (request) =>
    modelIsDown ? { refuse: 500 } : findsTheFlaw(request),
  );
  const review = async () => (await api.get("/reviews")).data[0];
  const outage = forge.fault(/GET/, { status: 502, times: Infinity });

  await repo.openPull({ files: flawedFiles() });
  for (let round = 0; round < 7; round++) await server.skip(5 * minuteMs);
  await expect.poll(review).toMatchObject({ status: "queued", endedAt: null });
  expect((await review()).epoch).toBeGreaterThan(6);

  outage.clear();
  const found = async () => (await api.get("/observations?outcome=not_met")).data;
  await expect
    .poll(() => server.skip(minuteMs).then(found))
    .toMatchObject([{ measuredBy: "script" }]);
  expect(await review()).toMatchObject({ sealedAt: null, endedAt: null });

  modelIsDown = false;
  await expect
    .poll(() => server.skip(5 * minuteMs).then(review))
    .toMatchObject({ status: "complete" });
  expect(await found()).toHaveLength(2);
});

test("a push waits five minutes at most behind a review whose model stays silent", async () => {
  const api = await createWorkspace(server, { quietWindowMs: 0, feedbackMode: "off" });
  const { repo } = await connectForge(api);
  let silent = true;
  const model = await addReviewingModel(api, (request) =>
    silent ? { hang: true } : findsTheFlaw(request),
  );
  const reviews = async () => (await api.get("/reviews")).data;
  const pull = await repo.openPull({ files: flawedFiles() });
  const outdated = pull.head;
  await expect.poll(() => model.requests).toHaveLength(1);
  silent = false;

  await pull.push(flawedFiles(1));
  await expect
    .poll(async () => (await api.get("/events")).data)
    .toContainEqual(expect.objectContaining({ reason: "review_in_progress" }));
  await server.pass(2 * minuteMs);
  expect(await reviews()).toMatchObject([{ version: outdated, status: "running" }]);
  await server.pass(3 * minuteMs);

  await expect.poll(reviews).toMatchObject([
    { version: pull.head, status: "complete" },
    { version: outdated, status: "cancelled", stopReason: "replaced" },
    { version: outdated, status: "partial", found: { problems: 1 } },
  ]);
});

test("an event whose retained record is gone is withheld, and today's is not read in its place", async () => {
  const api = await createWorkspace(server, { feedbackMode: "off" });
  const { repo } = await connectForge(api);
  const model = await addReviewingModel(api);
  await repo.openPull({ files: flawedFiles() });
  await server.skip(5000);
  // As release 0.1.0 left a window, once retention had taken the record from its occasion.
  await (await server.database())
    .prepare(
      "update items set state = json_remove(state, '$.window.record') where workspace_id = ?",
    )
    .bind(api.id)
    .run();
  await server.crash();

  await server.skip(15 * minuteMs);

  await expect
    .poll(async () => (await api.get("/events")).data)
    .toContainEqual(
      expect.objectContaining({ status: "withheld", reason: "occasion_evidence_unavailable" }),
    );
  expect(model.requests).toEqual([]);
  expect((await api.get("/observations")).data).toEqual([]);
});

test("a review's calls are listed under its id, and go after 400 days", async () => {
  const api = await createWorkspace(server, { quietWindowMs: 0, feedbackMode: "off" });
  const { repo } = await connectForge(api);
  await addReviewingModel(api);
  await repo.openPull({ files: flawedFiles() });
  const complete = async () => (await api.get("/reviews?status=complete")).data;
  await expect.poll(complete).toHaveLength(1);
  const [{ id }] = await complete();
  async function callsAfter(days) {
    await server.skip(days * 24 * 60 * minuteMs);
    await server.sweep();
    return (await api.get(`/usage/calls?subject=${id}`)).data.map(({ callId }) => callId);
  }

  expect(await callsAfter(399)).toEqual([`${id}/1.1`, `${id}/1.1`]);
  expect(await callsAfter(2)).toEqual([]);
});

test("news of CI ends the long wait that follows failures to read its reports", async () => {
  const { forge, repo } = await connectForge(await createWorkspace(server));
  const pull = await repo.openPull({ files: flawedFiles() });
  const runs = /^GET .*actions\/runs$/;
  const outage = forge.fault(runs, { status: 502, times: Infinity });
  await repo.check(pull.head, "lint");
  for (const seconds of [5, 25, 45, 85, 165]) await server.skip(seconds * 1000);
  outage.clear();
  const asked = forge.seen(runs).length;
  await server.skip(30_000);
  expect(forge.seen(runs)).toHaveLength(asked);

  await repo.check(pull.head, "unit");
  await server.skip(5000);

  expect(forge.seen(runs).length).toBeGreaterThan(asked);
});
