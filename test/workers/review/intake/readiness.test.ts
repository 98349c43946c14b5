import { expect, onTestFinished, test } from "vitest";
import { workLimits } from "../../../../core/platform/limits.ts";
import { patchOf } from "../../../core/review/examine/capture.ts";
import { connectForge } from "../../../servers/forge/connect.ts";
import { people } from "../../../servers/github.ts";
import { apiClient } from "../../../support/api.ts";
import { addReviewingModel, findsTheFlaw, flawedFiles } from "../../../support/flawed.ts";
import { endedReview } from "../../../support/until.ts";
import { newWorkspace } from "../../../support/workspace.ts";

async function project({ answer, quietWindowMs = 0 } = {}) {
  const api = await newWorkspace({ quietWindowMs, feedbackMode: "off" });
  const { forge, repo, project } = await connectForge(api);
  const model = answer && (await addReviewingModel(api, answer));
  onTestFinished(() => model?.stop());

  const reviews = async () => (await api.get("/reviews")).data;
  const newestEvent = async () => (await api.get("/events")).data[0];
  async function ended(count) {
    await expect
      .poll(async () => (await reviews()).filter(({ endedAt }) => endedAt).length)
      .toBe(count);
    return api.get(`/reviews/${(await reviews()).find(({ endedAt }) => endedAt).id}`);
  }
  return { api, forge, repo, project, model, reviews, newestEvent, ended };
}

const measured = ({ practices }) =>
  practices.filter(({ status }) => status === "done").map(({ practice }) => practice);

function heldModel() {
  const [called, released] = [Promise.withResolvers(), Promise.withResolvers()];
  async function answer(request) {
    called.resolve();
    await released.promise;
    return findsTheFlaw(request);
  }
  return { answer, called: called.promise, release: released.resolve };
}

test("an edit measures only what reads the description, and a milestone measures all", async () => {
  const { repo, reviews, ended } = await project();
  const pull = await repo.openPull({ files: flawedFiles() });
  const opened = await ended(1);
  const unanswered = opened.practices.filter(({ reason }) => reason === "no_model").length;
  expect(await reviews()).toMatchObject([{ found: { problems: 1, unanswered } }]);

  await pull.edit({ body: "Now it also says how the change was tested, and why." });
  const edited = await ended(2);
  await pull.change("reopened");
  const reopened = await ended(3);

  expect(measured(edited)).toEqual(["no-pasted-credentials"]);
  expect(measured(opened).length).toBeGreaterThan(6);
  expect(measured(reopened)).toEqual(measured(opened));
});

test("a request reuses what is unchanged unless forced, and never waits", async () => {
  const { api, repo, project: shop, ended } = await project({ quietWindowMs: 120_000 });
  const { number } = await repo.openPull({ files: flawedFiles() });

  const { itemId } = await api.post("/reviews", { project: shop.slug, pullRequest: number });
  const first = await ended(1);
  await api.post("/reviews", { item: itemId });
  const again = await ended(2);
  await api.post("/reviews", { item: itemId, force: true });
  const forced = await ended(3);

  expect(measured(again)).toEqual([]);
  expect(again.observations.map(({ id }) => id).sort()).toEqual(
    first.observations.map(({ id }) => id).sort(),
  );
  expect(measured(forced)).toEqual(measured(first));
});

test("a push during a review waits for it, then is reviewed, and the fixed problem is absent", async () => {
  const held = heldModel();
  const { api, repo, newestEvent, ended } = await project({ answer: held.answer });
  const pull = await repo.openPull({ files: flawedFiles() });
  await held.called;

  await pull.push({
    ...flawedFiles(1),
    "test/orders.test.js": 'test("finds an order", () => {});\n',
  });
  await expect.poll(newestEvent).toMatchObject({ name: "pushed", reason: "review_in_progress" });
  expect((await api.get("/observations")).data).toEqual([]);
  held.release();

  const { version, observations } = await ended(2);
  expect(version).toBe(pull.head);
  expect(observations.flatMap(({ problems }) => problems)).toMatchObject([
    { lineage: "unchanged" },
  ]);
  expect(observations.flatMap(({ absentProblems }) => absentProblems)).toMatchObject([
    { lineage: "absent" },
  ]);
});

test("the longest description is in its item's row once, while one version is reviewed and another waits", async () => {
  const held = heldModel();
  const { api, ended } = await project({ answer: held.answer });
  const supply = (character) =>
    api.post("/items", {
      kind: "commit_range",
      key: "long",
      title: "A long story",
      body: character.repeat(workLimits.bodyCharacters),
      sources: { diff: patchOf(flawedFiles()) },
    });

  await supply("長");
  await held.called;
  await supply("短");
  const operator = apiClient(`${api.server.url}/v1/exports/${api.slug}`, api.server.adminToken);
  const { data: rows } = await operator.get("/tables/items");
  held.release();

  // The local database takes rows that D1 refuses.
  expect(Buffer.byteLength(JSON.stringify(rows))).toBeLessThan(1_000_000);
  expect((await ended(2)).observations).not.toEqual([]);
});

test("a review that finds a newer head is replaced by a review of that head", async () => {
  const { forge, repo, reviews, ended } = await project();
  const capture = forge.fault(/^GET /, { hold: "before", times: Infinity });
  const pull = await repo.openPull({ files: flawedFiles() });
  await capture.reached;
  repo.silent = true;
  await pull.push(flawedFiles(1));
  capture.clear();

  await ended(2);

  expect(await reviews()).toMatchObject([
    { version: pull.head, endedAt: expect.any(String) },
    { status: "cancelled", stopReason: "replaced" },
  ]);
});

test("a cancelled review stays cancelled, whatever its run then sends", async () => {
  const held = heldModel();
  const { api, repo, model, reviews } = await project({ answer: held.answer });
  await repo.openPull({ files: flawedFiles() });
  await held.called;
  const [{ id }] = await reviews();

  await api.post(`/reviews/${id}/cancel`);
  held.release();
  await expect.poll(() => model.requests.every(({ endedAt }) => endedAt)).toBe(true);

  expect(await api.get(`/reviews/${id}`)).toMatchObject({ status: "cancelled", observations: [] });
  expect((await api.send("POST", `/reviews/${id}/cancel`)).body.code).toBe("review_ended");
});

test("a practice that needs the checks waits for them, and they are found by head commit", async () => {
  const { api, repo, ended } = await project();
  const script = "export default () => ({ outcome: 'met', summary: 'Green.' });";
  const definition = { title: "Green", criteria: "CI passes.", reads: { checks: "required" } };
  await api.put("/practices/green", { definition: { ...definition, script: { source: script } } });
  const entry = ({ practices }) => practices.find(({ practice }) => practice === "green");

  const pull = await repo.openPull({ files: flawedFiles(), fork: true });
  expect(entry(await ended(1))).toMatchObject({ status: "withheld", reason: "no_checks_reported" });
  await repo.check(pull.head, "ci");

  expect(entry(await ended(2))).toMatchObject({ status: "done" });
});

test("`/assay review` works for someone with write access, and for no stranger or bot", async () => {
  const { api, repo, newestEvent, reviews, ended } = await project({ quietWindowMs: 120_000 });
  const pull = await repo.openPull({ files: flawedFiles() });

  await pull.comment("/assay review", people.otherBot);
  await pull.comment("/assay review", people.stranger);
  await expect
    .poll(newestEvent)
    .toMatchObject({ name: "request_refused", data: { reason: "cannot_write" } });
  expect(await reviews()).toEqual([]);
  await pull.comment("/assay review", people.reviewer);

  expect(await ended(1)).toMatchObject({ origin: "request" });
  expect((await api.get("/events")).data.filter(({ name }) => name === "requested")).toHaveLength(
    1,
  );
});

test("past the day's reviews, scripts go on, the model waits, and closing drops the wait", async () => {
  const { api, repo, model, reviews, ended } = await project({ answer: findsTheFlaw });
  await api.patch("/budget", { dailyReviewsPerItem: 1 });
  const pull = await repo.openPull({ files: flawedFiles() });
  await ended(1);
  const calls = model.requests.length;

  await pull.push(flawedFiles(1));
  const scripted = await ended(2);
  expect(scripted).toMatchObject({ status: "partial", stopReason: "daily_review_cap" });
  expect(measured(scripted)).not.toEqual([]);
  await expect.poll(reviews).toHaveLength(3);
  const [waiting] = await reviews();
  expect(waiting).toMatchObject({ status: "queued", stopReason: "daily_review_cap" });

  await pull.close();
  expect(await endedReview(api, waiting.id)).toMatchObject({
    stopReason: "work_closed",
  });
  expect(model.requests).toHaveLength(calls);
});

test("requests for one item are limited by the hour", async () => {
  const api = await newWorkspace();
  const document = { kind: "document", key: "plan", title: "The plan", body: "Ship it." };
  const send = () => api.send("POST", "/items", document);

  const replies = await Promise.all(Array.from({ length: 21 }, send));

  const refused = replies.filter(({ status }) => status !== 202);
  expect(refused).toMatchObject([{ status: 429, body: { code: "rate_limited" } }]);
  expect(Number(refused[0].headers.get("retry-after"))).toBeGreaterThan(3000);
});

test("a pasted credential is reported, and is in no table", async () => {
  const { api, repo, ended } = await project();
  const token = ["ghp", "R8kQ2vLx81mZpT4nWc7Ys0HdJf5Ub3Ae9GiO"].join("_");
  await repo.openPull({ files: flawedFiles(), title: `Use ${token}`, body: `Run:\r\n${token}` });
  const review = await ended(1);
  const supplied = { kind: "document", key: "notes", title: token, sources: { description: "Hi" } };
  await endedReview(api, (await api.post("/items", supplied)).reviewId);

  const { problems } = review.observations.find((one) => one.practice === "no-pasted-credentials");
  expect(
    problems.map(({ citations: [{ path, startLine }] }) => `${path}:${startLine}`).sort(),
  ).toEqual(["description:2", "title:1"]);

  const { url, adminToken } = api.server;
  const operator = apiClient(`${url}/v1/exports/${api.slug}`, adminToken);
  const tables = ["items", "occasions", "event_bundles", "reviews", "observation_packs"];
  const stored = JSON.stringify(
    await Promise.all(tables.map((name) => operator.get(`/tables/${name}`))),
  );
  expect(stored).toContain("Use [masked:github_token]");
  expect(stored + JSON.stringify(review.observations)).not.toContain(token);
});

test("a description too long for a row is cut, and a credential past the cut is still reported", async () => {
  const { api, repo, ended } = await project();
  const token = ["ghp", "R8kQ2vLx81mZpT4nWc7Ys0HdJf5Ub3Ae9GiO"].join("_");
  const log = `${"журнал ".repeat(100)}\n`.repeat(2000);
  await repo.openPull({ files: flawedFiles(), body: `${log}${token}` });

  const { observations } = await ended(1);
  const { problems, coverage } = observations.find(
    (one) => one.practice === "no-pasted-credentials",
  );
  expect(coverage.complete).toBe(false);
  expect(problems.map(({ citations: [{ quote }] }) => quote)).toEqual([
    "[Assay cut this text here.] [Its line 2001 held [masked:github_token].]",
  ]);
  expect((await api.get("/dead-letters")).data).toEqual([]);
});
