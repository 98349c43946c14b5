import { globSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { isDeepStrictEqual } from "node:util";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectForge } from "../servers/forge/connect.ts";
import { people } from "../servers/github.ts";
import { answerReviews } from "../support/answers.ts";
import { createWorkspace } from "../support/api.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { advanceRequirement } from "../support/filled.ts";
import { addReviewingModel } from "../support/flawed.ts";
import { startServer } from "../support/runtime.ts";
import { until } from "../support/until.ts";

const dataFolder = scratchFolder();
let server = null;

beforeAll(async () => {
  server = await startServer({ dataFolder });
});
afterAll(() => server.stop());

function bytesIfThere(path) {
  try {
    return readFileSync(path);
  } catch (error) {
    if (error.code === "ENOENT") return Buffer.alloc(0);
    throw error;
  }
}

/**
 * A copy of a running server's database, as it stood at one moment. An object that goes idle folds
 * its log into the main file and removes it, so its files count only once two readings agree.
 * A copy takes no lock that workerd could meet.
 */
async function openSnapshot(path) {
  const suffixes = ["", "-wal", "-journal"];
  const read = () => suffixes.map((suffix) => bytesIfThere(path + suffix));
  const files = await until(() => {
    const first = read();
    return isDeepStrictEqual(first, read()) && first;
  });

  const copy = join(scratchFolder(), "copy.sqlite");
  for (const [at, suffix] of suffixes.entries()) writeFileSync(copy + suffix, files[at]);
  return new DatabaseSync(copy, { readBigInts: true });
}

/** The places that hold a word: each table of D1 and of every object, and each shelf of blobs. */
async function placesHolding(word) {
  const places = [];
  for (const file of globSync("**/*.sqlite", { cwd: dataFolder })) {
    const db = await openSnapshot(join(dataFolder, file));
    for (const { name } of db
      .prepare("select name from sqlite_master where type = 'table'")
      .all()) {
      const values = db.prepare(`select * from "${name}"`).all().flatMap(Object.values);
      const text = values.map((value) =>
        value instanceof Uint8Array ? Buffer.from(value) : value,
      );
      if (text.join().includes(word)) places.push(name === "_cf_KV" ? "object" : name);
    }
    db.close();
  }

  const bucket = await server.miniflare.getR2Bucket("BLOBS");
  for (const { key } of (await bucket.list()).objects) {
    if ((await (await bucket.get(key))?.text())?.includes(word)) places.push(key.split("/")[1]);
  }
  return [...new Set(places)];
}

async function exported(api) {
  const file = join(scratchFolder(), "workspace.gz");
  await until(async () => (await assay(["workspace", "export", file], { api })).exitCode === 0);
  return gunzipSync(readFileSync(file)).toString();
}

test("an erased person's words and login are in no table, blob, object or export", async () => {
  const [word, login] = ["zanzibar", "quillfeather"];
  const person = { ...people.author, id: 7001, login };
  const api = await createWorkspace(server, { quietWindowMs: 0, feedbackMode: "automatic" });
  const { repo, connection, project } = await connectForge(api);
  const member = await api.member("admin", login);
  const link = { member: member.id, login, accountId: String(person.id) };
  await api.post(`/connections/${connection.id}/accounts`, link);
  await api.put("/review-scope", { people: [`@${login}`, people.reviewer.login] });

  // It quotes their code, in a change that takes several prompts, so its answers are remembered.
  const answer = answerReviews({ own: [{ quote: `${word}();` }] });
  const model = await addReviewingModel(api, answer, {
    contextTokens: 8192,
    maxOutputTokens: 2048,
  });
  onTestFinished(() => model.stop());
  const shipped = (await api.get("/practices?limit=200")).data.filter(({ enabled }) => enabled);
  for (const { practice } of shipped) await api.patch(`/practices/${practice}`, { enabled: false });
  const reads = { diff: "required", discussion: "optional", checkout: "required" };
  await api.put("/practices/own", { definition: { title: "Own", criteria: "Judge it.", reads } });
  const script = { source: 'export default () => ({ outcome: "met" });' };
  const said = { title: "Said", criteria: "Any.", reads: { description: "required" }, script };
  const reviewOn = { events: ["opened", "edited"] };
  await api.put("/practices/said", { definition: { ...said, reviewOn } });

  const list = async (path) => (await api.get(path)).data;
  const quiet = (occasions) =>
    until(async () => {
      const events = (await list("/events?limit=200")).filter(({ status }) => status);
      const taken =
        events.length >= occasions && events.every(({ status }) => status !== "waiting");
      return taken && (await list("/reviews")).every(({ endedAt }) => endedAt);
    });

  const filler = Array.from({ length: 900 }, (_, at) => `const value = "line ${at}";\n`).join("");
  const files = { "a.js": `${word}();\n`, "b.js": filler };
  const pull = await repo.openPull({ files, author: person, title: word, body: `Kept ${word}` });
  await quiet(1);
  await pull.edit({ body: `Edited ${word}` });
  await quiet(2);
  await pull.edit({ body: `Kept ${word}` });
  await quiet(3);
  await pull.review("approved", "Fine.");
  const note = await until(() => pull.notes[0]);
  await pull.reply(note, `/assay wrong ${word}`, person);
  const dispute = await until(async () => (await list("/disputes"))[0]);
  await api.post(`/disputes/${dispute.id}/exception`, {});

  const others = await repo.openPull({ files: { "c.js": "spared();\n" }, author: people.reviewer });
  await quiet(5);
  await others.comment(`Mind the ${word}`, person);
  await others.push({ "d.js": "more();\n" });
  await quiet(6);

  const runner = await api.agent("runner");
  await api.post("/projects", { slug: "plans" });
  const { id } = await advanceRequirement(api, runner, "plans", "search", "validating");
  const doorDigest = (await api.get(`/requirements/${id}`)).door.digest;
  await api.post(`/requirements/${id}/verdicts`, { decision: "refuse", reason: "No.", doorDigest });
  await member.post(`/requirements/${id}/retry`, { reason: `Retry ${word}` });
  await member.post(`/requirements/${id}/budget`, { tokens: 50_000_000, reason: `More ${word}` });
  await member.post(`/requirements/${id}/handoffs`, {});
  await runner.post("/projects/plans/claim");
  await member.post(`/requirements/${id}/withdraw`, { reason: `Drop ${word}` });
  await until(async () => (await list("/actions")).every(({ nextAt }) => nextAt === null));

  expect(await placesHolding(word)).toEqual(
    expect.arrayContaining(["sources", "checkouts", "item_events", "attempts", "handoffs"]),
  );
  expect(await exported(api)).toContain(word);
  expect(await placesHolding(api.id)).toContain("object");
  // An event rests in its item's inbox for a moment after it is acknowledged.
  await repo.openIssue({ author: person, body: word });
  const erasure = await api.post("/erasures", { member: member.id });

  expect(await placesHolding(word)).toEqual([]);
  expect(await placesHolding(login)).toEqual([]);
  expect(await exported(api)).not.toMatch(new RegExp(`${word}|${login}`));
  expect(erasure).toMatchObject({ status: "finished", itemsRemoved: 2 });
  expect(await placesHolding("spared()")).toContain("sources");
  expect(await api.get(`/requirements/${id}/replay`)).toMatchObject({ divergences: [] });
  expect((await list(`/items?project=${project.id}&kind=pull_request`)).length).toBe(1);
});

test("someone who was left out of the review scope stays out after erasure, under no name", async () => {
  const api = await createWorkspace(server, { quietWindowMs: 0 });
  const { repo, connection } = await connectForge(api);
  const person = { ...people.author, id: 7002, login: "Wrenfield" };
  await api.put("/review-scope", { exceptPeople: ["wrenfield"] });
  const account = { connectionId: connection.id, accountId: "7002", login: person.login };

  await api.post("/erasures", { account });

  expect(await placesHolding("wrenfield")).toEqual([]);
  await repo.openPull({ files: { "a.js": "a();\n" }, author: person });
  await expect
    .poll(async () => (await api.get("/events")).data.map(({ reason }) => reason))
    .toContain("person_out_of_scope");
});

test("the login of a former assignee is found from their account, and goes", async () => {
  const api = await createWorkspace(server, { quietWindowMs: 0 });
  const { repo, connection } = await connectForge(api);
  const person = { ...people.author, id: 7003, login: "Quillon" };
  await api.put("/review-scope", { exceptPeople: ["quillon"] });
  const pull = await repo.openPull({ files: { "a.js": "a();\n" }, assignees: [person] });
  await expect.poll(async () => (await api.get("/events")).data).not.toEqual([]);
  await pull.change("edited", { assignees: [], title: "Nobody's" });
  await expect
    .poll(async () => (await api.get("/items")).data)
    .toContainEqual(expect.objectContaining({ title: "Nobody's" }));

  await api.post("/erasures", { account: { connectionId: connection.id, accountId: "7003" } });

  expect(await placesHolding("quillon")).toEqual([]);
});

test("an answer that a model gives after an erasure does not record the person again", async () => {
  const api = await createWorkspace(server, { quietWindowMs: 0 });
  const { repo, connection } = await connectForge(api);
  const released = Promise.withResolvers();
  const model = await addReviewingModel(api, (request) =>
    released.promise.then(() => answerReviews()(request)),
  );
  onTestFinished(() => model.stop());
  const definition = {
    title: "Owned",
    criteria: "Judge it.",
    severity: "major",
    kinds: ["pull_request"],
    about: "assignee",
  };
  await api.put("/practices/owned", { definition });
  const person = { ...people.author, id: 7004, login: "tamsworth" };
  await repo.openPull({ files: { "a.js": "a();\n" }, assignees: [person] });
  await until(() => JSON.stringify(model.requests).includes("Owned"));

  await api.post("/erasures", { account: { connectionId: connection.id, accountId: "7004" } });
  released.resolve();
  const ended = await until(async () =>
    (await api.get("/reviews")).data.find((one) => one.endedAt),
  );

  expect(await placesHolding("tamsworth")).toEqual([]);
  expect(ended).toMatchObject({ status: "cancelled", stopReason: "occasion_evidence_unavailable" });
});

test("erasing a supplied author spares a source that another's work shares", async () => {
  const api = await createWorkspace(server, { quietWindowMs: 0 });
  const script = { source: 'export default () => ({ outcome: "met" });' };
  const definition = { title: "Said", criteria: "Any.", kinds: ["document"], script };
  await api.put("/practices/said", {
    definition: { ...definition, reads: { description: "required" } },
  });
  const ended = ({ reviewId }) => api.get(`/reviews/${reviewId}?wait=30`);
  const supply = async (key, description) => {
    const work = { kind: "document", key, title: "Plan", author: { login: key } };
    return ended(await api.post("/items", { ...work, sources: { description } }));
  };
  await supply("marlowe", "A private xylograph");
  await supply("marlowe", "A common template");
  const { itemId } = await supply("other", "A common template");
  expect(await placesHolding("xylograph")).toContain("sources");

  await api.post("/erasures", { suppliedAuthor: "marlowe" });

  expect(await placesHolding("xylograph")).toEqual([]);
  const again = await ended(await api.post("/reviews", { item: itemId, force: true }));
  expect(again.observations).toContainEqual(expect.objectContaining({ practice: "said" }));
});
