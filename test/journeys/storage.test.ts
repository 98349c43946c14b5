import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, inject, test } from "vitest";
import { startFaultyServer } from "../faults/harness.ts";
import { people } from "../servers/github.ts";
import { apiClient, createWorkspace } from "../support/api.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { advanceRequirement, fillWorkspace } from "../support/filled.ts";
import { flawedFiles } from "../support/flawed.ts";
import { fullScans } from "../support/plans.ts";
import { readsOf, routesOf } from "../support/routes.ts";

const dayMs = 86_400_000;
let server = null;
let full = null;

// These follow one workspace through its life, since filling one is most of the cost.
beforeAll(async () => {
  server = await startFaultyServer();
  await server.control("recordStatements");
  full = await fillWorkspace(await createWorkspace(server));
  await server.settle();
});
afterAll(() => Promise.all([full.stop(), server.stop()]));

async function everyRow() {
  const db = await server.database();
  const tables =
    "select name from sqlite_master where type = 'table' and name not like '\\_cf%' escape '\\'";
  const names = (await db.prepare(tables).raw()).flat();
  const results = await db.batch(names.map((name) => db.prepare(`select * from "${name}"`)));
  return Object.fromEntries(names.map((name, index) => [name, results[index].results]));
}

const tablesHolding = async (text) =>
  Object.entries(await everyRow()).flatMap(([name, rows]) =>
    JSON.stringify(rows).includes(text) ? name : [],
  );

const blobs = async () => (await (await server.bucket()).list({ prefix: full.id })).objects;

async function verifies(api, number) {
  const folder = scratchFolder();
  const constat = await api.get(`/projects/${full.project.slug}/constats/${number}`);
  writeFileSync(join(folder, "constat.json"), JSON.stringify(constat));
  writeFileSync(join(folder, "keys.json"), JSON.stringify(await api.get("/keys")));
  return (
    (await assay(["verify", "constat.json", "--key", "keys.json"], { cwd: folder })).exitCode === 0
  );
}

test("no token or credential is stored, logged or exported in the clear", async () => {
  const secrets = [
    ...Object.values(full.tokens),
    full.forge.token,
    full.connection.webhookSecret,
    "test-model-key",
  ];
  const stored = JSON.stringify(await everyRow());

  expect(stored).toContain(full.id);
  expect(secrets.filter((secret) => (stored + server.logs.join()).includes(secret))).toEqual([]);
});

test("no request reads a whole table", async () => {
  const operator = apiClient(server.url, server.adminToken);
  const reads = readsOf(await routesOf(server), full);
  const replies = await Promise.all(reads.map(({ path }) => operator.send("GET", path)));
  const { statements } = await server.control("report");

  expect(reads.filter((_read, index) => replies[index].status >= 500)).toEqual([]);
  expect(statements.length).toBeGreaterThan(200);
  expect(fullScans(statements)).toEqual([]);
  expect(fullScans([["select * from reviews where version = ?", ["a"]]])).toHaveLength(1);
});

test("the operator reads gauges in Prometheus's format", async () => {
  const text = await apiClient(server.url, server.adminToken).get("/metrics");

  expect(text).toContain(`assay_requirements{workspace="${full.slug}",state="verified"} 1\n`);
  const { usedTokens } = (await full.get("/budgets")).data[0];
  expect(text).toContain(`assay_month_tokens{workspace="${full.slug}"} ${usedTokens}\n`);
  expect(text).toMatch(/^assay_pool_limit\{pool="\w+"\} \d+$/m);
  expect(
    text
      .trim()
      .split("\n")
      .filter((line) => !/^(# (HELP|TYPE) \w+ .+|\w+(\{.+\})? \d+)$/.test(line)),
  ).toEqual([]);
});

test("an event that its item cannot take is set aside for an admin, and those behind it go on", async () => {
  const address = { workspaceId: full.id, projectId: null, kind: "document", key: "-/broken" };
  const events = [
    { id: "a", name: "opened", data: { record: null } },
    { id: "b", name: "noted", data: null },
  ];
  await server.control("deliver", { address, events });

  const letters = async () => (await full.get("/dead-letters")).data;
  await expect.poll(() => server.pass(30_000).then(letters)).toMatchObject([{ event: "opened" }]);
  const [{ id, itemId }] = await letters();
  await expect
    .poll(async () => (await full.get(`/events?item=${itemId}`)).data)
    .toMatchObject([{ name: "noted" }]);

  await full.post(`/dead-letters/${id}/retry`);
  expect(await letters()).toEqual([]);
  await expect.poll(() => server.pass(30_000).then(letters)).toMatchObject([{ itemId }]);
});

test("an export opens whole in another deployment, where its constats verify and its chain goes on", async () => {
  const file = join(scratchFolder(), "workspace.gz");
  const other = inject("server");
  const there = apiClient(`${other.url}/v1/workspaces/${full.slug}`, other.adminToken);
  expect(await assay(["workspace", "export", file], { api: full })).toMatchObject({ exitCode: 0 });
  expect(gunzipSync(readFileSync(file)).toString()).not.toContain("encrypted_");

  expect((await assay(["workspace", "import", `${file}.cut`], { api: there })).stderr).toContain(
    "There is no file",
  );
  writeFileSync(`${file}.cut`, readFileSync(file).subarray(0, -200));
  expect((await assay(["workspace", "import", `${file}.cut`], { api: there })).stderr).toContain(
    "not a whole export",
  );
  expect((await there.send("GET", "")).status).toBe(404);
  expect(await assay(["workspace", "import", file], { api: there })).toMatchObject({ exitCode: 0 });

  for (const list of [
    "/reviews",
    "/observations",
    "/events",
    "/requirements",
    "/members",
    "/status",
  ]) {
    expect(await there.get(list)).toEqual(await full.get(list));
  }
  const runner = there.as((await there.post("/tokens", { kind: "runner" })).token);
  await advanceRequirement(there, runner, full.project.slug, "wishlists", "verified");
  expect([await verifies(there, 1), await verifies(there, 2)]).toEqual([true, true]);
  expect((await assay(["workspace", "import", file], { api: there })).stderr).toContain(
    "here already",
  );
});

test("a schedule starts a round when its time has come, and the next only after that", async () => {
  const round = {
    project: full.forgeProject.slug,
    covers: "open_pull_requests",
    cron: "0 * * * *",
  };
  const { id } = await full.post("/schedules", round);

  await server.skip(3 * 3_600_000);
  await server.sweep();
  await server.sweep();
  await full.delete(`/schedules/${id}`);

  const scheduled = async () =>
    (await full.get("/backfills")).data.filter(({ origin }) => origin === "schedule");
  await expect.poll(scheduled).toMatchObject([{ status: "complete", reviewed: 1 }]);
  expect((await full.get("/reviews")).data[0]).toMatchObject({ origin: "schedule" });
});

test("erasing a person removes their work's reviews and their name, and says why", async () => {
  const theirs = { ...people.author };
  const helper = { ...people.reviewer };
  await full.repo.openPull({ files: flawedFiles(1), author: helper, assignees: [theirs] });
  await full.pull.review("changes_requested", "Please bind the value.");
  await server.settle();
  const login = `\\"login\\":\\"${theirs.login}\\"`;
  expect(await tablesHolding(login)).toContain("items");

  // As when a note on the helper's work is about this person, and the helper disputes it.
  const db = await server.database();
  const [{ id: itemId }] = (await full.get("/items?kind=pull_request")).data;
  const [{ id: pieceId }] = (await full.get(`/feedback?item=${itemId}`)).data;
  await db.batch([
    db.prepare("update feedback set developer_id = ? where id = ?").bind(`${theirs.id}`, pieceId),
    db
      .prepare(`insert into disputes (id, workspace_id, project_id, item_id, feedback_id, practice,
          problem, quote, reason, account_id, login, created_at)
        select 'dsp_kept', workspace_id, project_id, item_id, id, practice, problem, 'their own words',
          'It is fine.', 'helper', 'helper', 0 from feedback where id = ?`)
      .bind(pieceId),
  ]);

  const erasure = await full.post("/erasures", { member: full.author.id });

  expect(erasure).toMatchObject({ status: "finished", itemsRemoved: 1 });
  expect(await tablesHolding(login)).toEqual([]);
  expect(await tablesHolding(`_login":"${theirs.login}"`)).toEqual([]);
  expect(await tablesHolding("dsp_kept")).toEqual(["disputes"]);
  expect(await tablesHolding("their own words")).toEqual([]);
  expect(await tablesHolding(full.ids.conversations)).toEqual([]);
  for (const path of [`/items/${full.ids.items}`, `/reviews/${full.ids.reviews}`]) {
    expect(await full.send("GET", path)).toMatchObject({
      status: 410,
      body: { code: "removed_by_erasure" },
    });
  }
  expect((await full.author.send("GET", "/me")).status).toBe(401);
  expect((await full.get("/items?kind=pull_request")).data).toMatchObject([
    { author: helper.login },
  ]);
});

test("retention removes old sources and closed work, and spares open work and constats", async () => {
  const closed = await full.repo.openPull({ files: flawedFiles(2), author: people.reviewer });
  await closed.close();
  await full.patch("/retention", { workDays: 40 });
  await server.settle();
  const [doomed, open] = (await full.get("/items?kind=pull_request")).data;

  await server.skip(29 * dayMs);
  await server.sweep();
  expect(await blobs()).not.toEqual([]);
  await server.skip(42 * dayMs);
  await server.sweep();

  const left = (await blobs()).map(({ key }) => key.split(".")[0]);
  expect(new Set(left)).toEqual(new Set([`${full.id}/records/${open.id}`]));
  expect((await full.send("GET", `/items/${doomed.id}`)).body.code).toBe("removed_by_retention");
  expect((await full.send("GET", `/items/${open.id}`)).status).toBe(200);
  expect((await everyRow()).occasions.filter(({ record }) => record)).toEqual([]);
  expect(await verifies(full, 1)).toBe(true);
});

test("deleting a workspace leaves nothing of it but the statement that it was deleted", async () => {
  await full.post("/items", {
    kind: "document",
    key: "a",
    title: "A",
    sources: { description: "B" },
  });
  await server.settle();
  expect((await full.send("DELETE", "?confirm=another")).status).toBe(400);

  const deletion = await full.delete(`?confirm=${full.slug}&reason=The+contract+ended`);

  expect(deletion).toMatchObject({ reason: "The contract ended", finishedAt: expect.any(String) });
  expect(await tablesHolding(full.id)).toEqual(["deletions"]);
  expect(await blobs()).toEqual([]);
  expect((await full.send("GET", "")).status).toBe(404);
});
