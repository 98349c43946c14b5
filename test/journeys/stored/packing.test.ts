import { join } from "node:path";
import { beforeAll, expect, onTestFinished, test } from "vitest";
import { openDatabase, read as readOnce } from "../../../adapters/platform/database.ts";
import { correctionsReading } from "../../../adapters/review/feedback/recall.ts";
import { lifeSettings, liveThrough } from "../../bench/capacity/life.ts";
import { startFaultyServer } from "../../faults/harness.ts";
import { people } from "../../servers/github.ts";
import { apiClient, createWorkspace } from "../../support/api.ts";
import { assay, scratchFolder } from "../../support/cli.ts";
import { fillWorkspace } from "../../support/filled.ts";
import { flawedFiles } from "../../support/flawed.ts";
import { startServer } from "../../support/runtime.ts";
import { endedReview, until } from "../../support/until.ts";
import { release, releasedServer } from "./release.ts";

// One workspace goes through these tests in order.
let server = null;
let full = null;
let replies = null;
const oldArchive = join(scratchFolder(), "old.gz");

async function everyPage(api, path) {
  const all = [];
  for (let cursor = ""; cursor !== null; ) {
    const page = await api.get(`${path}${cursor && `&cursor=${cursor}`}`);
    all.push(...page.data);
    cursor = page.next;
  }
  return all;
}

async function readEverything(api, author) {
  const { items, reviews, connections } = full.ids;
  const lists = [
    "/reviews?limit=100",
    "/marks?limit=100",
    "/events?limit=100",
    `/connections/${connections}/deliveries?limit=7`,
    "/observations?limit=13",
    "/observations?limit=9&outcome=met",
    "/observations?limit=2&outcome=not_met",
    "/observations?limit=3&practice=no-focused-tests",
    "/observations?limit=5&practice=no-pasted-credentials&outcome=met",
    `/observations?limit=1&item=${items}`,
    `/observations?limit=4&review=${reviews}`,
  ];
  const read = {};
  for (const path of lists) read[path] = await everyPage(api, path);
  const sealed = read[lists[0]].slice(-6);
  const paths = [
    ...sealed.map(({ id }) => `/reviews/${id}`),
    ...read["/marks?limit=100"].map(({ observationId }) => `/observations/${observationId}`),
  ];
  for (const path of paths) read[path] = await api.get(path);
  read.sarif = await api.get(`/reviews/${reviews}/sarif`);
  read.standing = await author.get("/me/practices");
  return read;
}

async function stored(of = server) {
  const db = await of.database();
  const { objects } = await (await of.bucket()).list({ prefix: `${full.id}/records/` });
  const counts = await db
    .prepare(`select (select count(*) from observation_packs) as packs,
      (select count(*) from observations where path = '' and outcome in ('met', 'does_not_apply')) as quietRows,
      (select count(*) from reviews where kind = 'review' and practices like '[%') as plainReviews`)
    .first();
  return { ...counts, blobs: objects.filter(({ key }) => !key.includes(".events.")).length };
}

beforeAll(async () => {
  server = await startFaultyServer({ startFirst: await releasedServer() });
  full = await fillWorkspace(await createWorkspace(server));
  const { observations } = await full.get(`/reviews/${full.ids.reviews}`);
  const met = observations.find(({ outcome }) => outcome === "met");
  await full.put(`/observations/${met.id}/mark`, { reason: "It was not met." });
  for (let number = 0; number < 30; number++) {
    const plan = { kind: "document", key: `plan-${number}`, title: "A plan", body: "Ship it." };
    await endedReview(full, (await full.post("/items", plan)).reviewId);
  }
  await full.patch("", lifeSettings);
  const pull = await full.repo.openPull({ files: flawedFiles(9) });
  await server.skip(600_000);
  await pull.reply(await until(() => pull.notes[0]), "/assay wrong It is meant.", people.author);
  await server.skip(600_000);
  await until(async () => (await full.get("/disputes")).data[0]);
  await full.put(`/observations/${full.ids.observations}/mark`, { reason: "It is no problem." });
  await liveThrough(server, full, 1);
  // Past the end of the attempt's lease, which would otherwise add an event at some later moment.
  await server.skip(3_600_000);
  await until(async () =>
    (await full.get(`/connections/${full.ids.connections}/deliveries`)).data[0].name.endsWith(
      "closed",
    ),
  );
  await server.skip(60_000);

  replies = await readEverything(full, full.author);
  await assay(["workspace", "export", oldArchive], { api: full, reject: true });
  await server.crash();
  return async () => {
    full.stop();
    await server.stop();
  };
}, 300_000);

test(`what ${release} stored reads the same before, during and after packing, through a kill`, async () => {
  const before = await stored();
  expect(before).toMatchObject({ packs: 0, blobs: 0 });
  expect(before.quietRows).toBeGreaterThan(60);
  const unpacked = await readEverything(full, full.author);
  const { sarif, ...released } = replies;
  expect(unpacked).toMatchObject(released);
  expect(unpacked.sarif.runs[0].results).toMatchObject(sarif.runs[0].results);
  replies = unpacked;

  // Slow calls leave time to kill it between the second step's blobs and its batch.
  await server.control("trips", { delayMs: 500 });
  const cutOff = server.sweep().catch(() => {});
  await until(async () => {
    const { packs, blobs } = await stored();
    return packs > 0 && blobs > packs;
  });
  await server.crash();
  await cutOff;
  const halfway = await stored();
  expect(halfway.quietRows).toBeGreaterThan(0);
  expect(halfway.quietRows).toBeLessThan(before.quietRows);
  expect(await readEverything(full, full.author)).toEqual(replies);

  await Promise.all([server.sweep(), server.sweep()]);
  expect(await stored()).toMatchObject({ quietRows: 0, plainReviews: 0 });
  expect(await readEverything(full, full.author)).toEqual(replies);
}, 120_000);

test("a dispute and a mark from before are still recalled, with their quotes", async () => {
  const db = openDatabase({ RECORDS: await server.database() });
  const recalled = await readOnce(db, correctionsReading(db, full.id, full.forgeProject.id));

  expect(recalled.map(({ reason }) => reason)).toEqual(
    expect.arrayContaining(["It is meant.", "It is no problem."]),
  );
  expect(recalled.filter(({ quote }) => !quote)).toEqual([]);
});

test("an archive from before packing and one from after both import whole", async () => {
  const newArchive = join(scratchFolder(), "new.gz");
  await assay(["workspace", "export", newArchive], { api: full, reject: true });

  for (const archive of [oldArchive, newArchive]) {
    const other = await startServer();
    onTestFinished(other.stop);
    const base = `${other.url}/v1/workspaces/${full.slug}`;
    const api = { ...apiClient(base, other.adminToken), slug: full.slug, server: other };
    await assay(["workspace", "import", archive], { api, reject: true });
    const { token } = await api.post("/tokens", { kind: "member", member: full.author.id });
    await other.sweep();

    const { sarif, ...expected } = replies;
    expect(await readEverything(api, api.as(token))).toMatchObject(expected);
    const database = () => other.miniflare.getD1Database("RECORDS");
    const bucket = () => other.miniflare.getR2Bucket("BLOBS");
    expect(await stored({ database, bucket })).toMatchObject({ quietRows: 0, plainReviews: 0 });
  }
}, 120_000);

test("a packed answer is reused, and retention takes only the blobs that no pack names", async () => {
  const [plan] = (await full.get("/items?kind=document")).data;
  const [first] = (await full.get(`/observations?item=${plan.id}`)).data;
  const { reviewId } = await full.post("/reviews", { item: plan.id, practices: [first.practice] });
  const again = await endedReview(full, reviewId);
  expect(again.practices).toMatchObject([{ status: "reused", observationId: first.id }]);

  const before = await stored();
  expect(before.blobs).toBeGreaterThan(before.packs);
  await server.skip(40 * 86_400_000);
  await server.sweep();
  expect(await stored()).toMatchObject({ packs: before.packs, blobs: before.packs });
  expect(await everyPage(full, "/observations?limit=13")).toEqual(
    replies["/observations?limit=13"],
  );
}, 60_000);

test("erasure and retention take packs with their blobs and marks", async () => {
  const before = await stored();
  await full.post("/erasures", { member: full.author.id });
  await until(async () => {
    await server.sweep();
    return (await full.get("/erasures")).data[0].finishedAt;
  });
  const erased = await stored();
  expect(erased.packs).toBeLessThan(before.packs);
  expect(erased.blobs).toBe(erased.packs);
  expect((await full.get("/marks")).data).toEqual([]);

  await full.patch("/retention", { workDays: 1 });
  await server.skip(2 * 86_400_000);
  await server.sweep();
  expect(await stored()).toMatchObject({ packs: 0, blobs: 0 });
}, 60_000);
