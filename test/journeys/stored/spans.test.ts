import { eq } from "drizzle-orm";
import { afterAll, beforeAll, expect, test } from "vitest";
import { commitAll, insertRows, openDatabase } from "../../../adapters/platform/database.ts";
import { loadObservations } from "../../../adapters/review/examine/observations.ts";
import { storePacks } from "../../../adapters/review/examine/packs.ts";
import { packsPerSpan, searchPacks } from "../../../adapters/review/examine/spans.ts";
import { observationPacks, packSpans, reviews } from "../../../adapters/review/examine/tables.ts";
import { writeCursor } from "../../../core/platform/api/shapes.ts";
import { startFaultyServer } from "../../faults/harness.ts";
import { createWorkspace } from "../../support/api.ts";
import { endedReview } from "../../support/until.ts";

const packCount = 20 * packsPerSpan + 30;
let [server, api, db, model] = [];
const stored = [];

/** Three packs share each moment, and their observations interleave. */
function observed(number, place, practice, outcome) {
  const moment = String(Math.floor(number / 3)).padStart(7, "0");
  const id = `obs_${moment}${place}${number % 3}`;
  return { ...model, id, practice, outcome, developerId: String(number % 3) };
}

function packOf(number) {
  return [
    observed(number, 1, "common", number % 400 === 7 ? "not_met" : "met"),
    observed(number, 2, "met", "does_not_apply"),
    ...(number < 4 ? [observed(number, 3, "retired", "met")] : []),
    observed(number, 9, "last", number === 900 ? "could_not_determine" : "does_not_apply"),
  ];
}

/** Only the blobs that are read are put. */
async function store(rows, isRead) {
  const blobs = new Map();
  const packs = await storePacks({ BLOBS: { put: (key, body) => blobs.set(key, body) } }, rows);
  const bucket = await server.bucket();
  for (const [key, body] of blobs) if (JSON.parse(body).some(isRead)) await bucket.put(key, body);
  await commitAll(db, insertRows(db, observationPacks, packs));
  stored.push(...rows);
}

const isRare = ({ practice, outcome }) =>
  practice === "retired" || outcome === "not_met" || outcome === "could_not_determine";

beforeAll(async () => {
  server = await startFaultyServer();
  api = await createWorkspace(server);
  db = openDatabase({ RECORDS: await server.database() });
  const plan = { kind: "document", key: "plan", title: "A plan", body: "Ship it." };
  const review = await endedReview(api, (await api.post("/items", plan)).reviewId);
  const env = { BLOBS: await server.bucket() };
  [model] = await loadObservations({ env, db }, [review.observations[0].id]);

  // Packs are taken only for a review that is open.
  const row = await db.select().from(reviews).where(eq(reviews.id, review.id)).get();
  await db.insert(reviews).values({ ...row, id: "rev_open", sealedAt: null, endedAt: null });
  model.reviewId = "rev_open";
  await db.delete(observationPacks);
  const rows = Array.from({ length: packCount }, (_, number) => packOf(number)).flat();
  await store(rows, (one) => isRare(one) || one.id < "obs_0000005");
});
afterAll(() => server.stop());

async function expectFullPages(filter, limit, before = "~") {
  const expected = stored
    .filter((one) => Object.entries(filter).every(([name, value]) => one[name] === value))
    .map(({ id }) => id)
    .filter((id) => id < before)
    .sort()
    .reverse();
  const ids = [];
  let cursor = writeCursor([before]);
  while (cursor) {
    const page = await api.get(
      `/observations?${new URLSearchParams({ ...filter, limit, cursor })}`,
    );
    ids.push(...page.data.map(({ id }) => id));
    cursor = page.next;
    if (cursor) expect(page.data, JSON.stringify(filter)).toHaveLength(limit);
    expect(cursor === null, JSON.stringify(filter)).toBe(ids.length === expected.length);
  }
  expect(ids).toEqual(expected);
}

async function expectEveryFilter() {
  for (const limit of [1, 2, 50]) {
    await expectFullPages({ outcome: "not_met" }, limit);
    await expectFullPages({ outcome: "could_not_determine" }, limit);
    await expectFullPages({ practice: "retired" }, limit);
    await expectFullPages({ practice: "common", outcome: "not_met" }, limit);
    await expectFullPages({ practice: "last", outcome: "met" }, limit);
    await expectFullPages({ practice: "unknown" }, limit);
    await expectFullPages({ outcome: "met" }, limit, "obs_000000422");
    await expectFullPages({ practice: "met" }, limit, "obs_000000422");
  }
  await expectFullPages({}, 4, "obs_000000422");
}

async function rowsRead(sought) {
  const search = { workspaceId: api.id, before: "~", count: 51, ...sought };
  return (await searchPacks(db, search).run()).meta.rows_read;
}

async function dailyPass() {
  await server.skip(2 * 86_400_000);
  await server.sweep();
  await server.sweep();
}

test("a page with a next is full however rare the filter, with spans or without", async () => {
  await expectEveryFilter();
  expect(await rowsRead({ practice: "retired" })).toBeGreaterThan(packCount);

  await dailyPass();

  expect(await db.$count(packSpans)).toBe(20);
  await expectEveryFilter();
});

test("a search reads only the spans that hold what it seeks, and no more than fill its page", async () => {
  expect(await rowsRead({ practice: "unknown" })).toBeLessThan(packsPerSpan);
  expect(await rowsRead({ practice: "retired" })).toBeLessThan(3 * packsPerSpan);
  expect(await rowsRead({ outcome: "could_not_determine" })).toBeLessThan(3 * packsPerSpan);
  expect(await rowsRead({ practice: "common" })).toBeLessThan(6 * packsPerSpan);
});

test("a pack that arrives late is found, and spans go with their packs", async () => {
  await store([observed(1500, 4, "retired", "not_met")], isRare);
  await expectFullPages({ practice: "retired" }, 2);

  await dailyPass();
  expect(await db.$count(packSpans)).toBe(20);
  await expectFullPages({ practice: "retired" }, 2);

  await db.delete(observationPacks);
  await dailyPass();
  expect(await db.$count(packSpans)).toBe(0);
});
