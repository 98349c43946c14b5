import { describe, expect, test } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { people, startGitHub } from "../../servers/github.ts";
import { startGitLab } from "../../servers/gitlab.ts";
import { createWorkspace } from "../../support/api.ts";
import { startServer } from "../../support/runtime.ts";
import { newWorkspace } from "../../support/workspace.ts";

const unhurried = { quietWindowMs: 86_400_000, quietWindowCapMs: 86_400_000 };
const files = (text) => ({ "a.js": `${text}\n` });

async function polled(start = startGitHub) {
  const api = await newWorkspace(unhurried);
  const { forge, repo } = await connectForge(api, { server: await start() });
  repo.silent = true;
  const poll = async (order = {}) => {
    const { changes } = await api.post("/projects/shop/poll", order);
    return changes.map(({ number, event, action }) => `${number} ${event ?? action}`);
  };
  return { api, forge, repo, poll };
}

describe.each([
  ["GitHub", startGitHub],
  ["GitLab", startGitLab],
])("on %s", (_name, start) => {
  test("the first poll is a baseline, and later ones tell each missed change once", async () => {
    const { api, repo, poll } = await polled(start);
    const [old, idle] = [await repo.openPull({ files: files(1) }), await repo.openIssue()];
    await old.comment("/assay review");
    expect(await poll()).toEqual(["1 record_baseline", "2 record_baseline"]);
    expect(await poll()).toEqual([]);
    expect((await api.get("/items")).data).toEqual([]);

    await old.push(files(2));
    const fresh = await repo.openPull({ files: files(3), draft: true });
    await idle.change("labeled", { labels: ["bug"] });
    expect(await poll()).toEqual(["1 pushed", "3 opened"]);
    expect(await poll()).toEqual([]);

    await fresh.ready();
    await old.comment("Looks odd");
    await old.comment("<!-- assay:summary -->", people.assay);
    await old.review("approved");
    await idle.edit({ body: "More" });
    await repo.check(fresh.head, "build");
    expect(await poll()).toEqual([
      "3 ready",
      "1 commented",
      "1 submitted",
      "2 edited",
      "3 check_changed",
    ]);

    await old.merge();
    await fresh.close();
    expect(await poll()).toEqual(["1 merged", "3 closed"]);
    await fresh.reopen();
    expect(await poll()).toEqual(["3 reopened"]);
  });

  test("what webhooks brought is not told again", async () => {
    const { repo, poll } = await polled(start);
    await poll();
    repo.silent = false;
    const pull = await repo.openPull({ files: files(1) });
    await pull.push(files(2));
    await pull.comment("Looks odd");
    await pull.review("approved");
    expect(await poll()).toEqual([]);
    await pull.merge();
    expect(await poll()).toEqual([]);
  });
});

test("a push or a merge that only a silent review has seen is still told", async () => {
  const { api, repo, poll } = await polled();
  await poll();
  const pull = await repo.openPull({ files: files(1) });
  await poll();

  await pull.push(files(2));
  const backfill = async () => {
    const { id } = await api.post("/backfills", { project: "shop" });
    await api.post(`/backfills/${id}/start`);
  };
  await backfill();
  await expect.poll(async () => (await api.get("/reviews")).data[0]?.version).toBe(pull.head);
  expect(await poll()).toEqual(["1 pushed"]);

  await pull.merge();
  await backfill();
  const requests = async () =>
    (await api.get("/events")).data.filter(({ name }) => name.includes("requested")).length;
  await expect.poll(requests).toBe(2);
  expect(await poll()).toEqual(["1 merged"]);
});

test("a preview suggests an action for each change, and stores nothing", async () => {
  const { api, forge, repo, poll } = await polled();
  const pull = await repo.openPull({ files: files(1) });
  expect(await poll({ preview: true })).toEqual(["1 record_baseline"]);
  expect(await poll()).toEqual(["1 record_baseline"]);

  await pull.close();
  await repo.openIssue();
  const { changes } = await api.post("/projects/shop/poll", { preview: true });
  expect(changes.map(({ action }) => action)).toEqual(["close", "review"]);
  expect((await api.get("/items")).data).toEqual([]);
  expect(await poll()).toEqual(["1 closed", "2 opened"]);
  expect(forge.seen(/^(?!GET)/)).toEqual([]);
});

test("a poll that fails halfway keeps what it found, and the next finds the rest", async () => {
  const { api, forge, repo, poll } = await polled();
  await poll();
  await repo.openPull({ files: files(1) });
  await repo.openPull({ files: files(2) });

  forge.fault(/pulls\/2$/, { status: 429, headers: { "retry-after": "30" } });
  const failed = await api.send("POST", "/projects/shop/poll", {});
  expect([failed.status, failed.body.retryAfterMs]).toEqual([429, 30_000]);
  expect(await poll()).toEqual(["2 opened"]);
  expect((await api.get("/items")).data).toHaveLength(2);
});

test("a flood of changes is taken a share at a time, and none is lost", async () => {
  const { api, repo, poll } = await polled();
  await poll();
  for (let count = 0; count < 30; count++) await repo.openIssue();
  expect((await api.post("/projects/shop/poll", { preview: true })).more).toBe(true);
  expect(await poll()).toHaveLength(25);
  expect(await poll()).toEqual([26, 27, 28, 29, 30].map((number) => `${number} opened`));
});

test("a baseline looks past a first page that holds no issue", async () => {
  const { forge, repo, poll } = await polled();
  const headers = { link: `<${forge.url}/issues?page=2>; rel="next"` };
  forge.fault(/GET .*\/issues$/, { status: 200, headers, body: [] });
  await repo.openIssue();
  await poll();
  expect(forge.seen(/GET .*\/issues$/)).toHaveLength(3);
});

test("issues that are turned off do not stop pull requests being polled", async () => {
  const { forge, repo, poll } = await polled();
  forge.fault(/GET .*\/issues$/, { status: 410, times: 9 });
  await poll();
  await repo.openPull({ files: files(1) });
  expect(await poll()).toEqual(["1 opened"]);
});

test("the sweep gets work reviewed with no webhook at all, and leaves alone a project that opts out", async () => {
  const server = await startServer();
  try {
    const api = await createWorkspace(server, { quietWindowMs: 0 });
    const { repo } = await connectForge(api);
    const { forge: unpolled } = await connectForge(api, { slug: "other", polling: false });
    repo.silent = true;
    await api.post("/projects/shop/poll");
    await repo.rename("acme/store");
    const pull = await repo.openPull({ files: files("<<<<<<< HEAD") });

    // Any change of a project's settings makes its poll due.
    await api.patch("/projects/shop", { lanes: 2 });
    await server.sweep();
    await expect
      .poll(async () => (await api.get("/reviews")).data)
      .toMatchObject([{ version: pull.head, sealedAt: expect.any(String) }]);
    expect(unpolled.requests).toEqual([]);
  } finally {
    await server.stop();
  }
});
