import { afterAll, beforeAll, expect, test } from "vitest";
import { people } from "../../../servers/forge/repository.ts";
import { startModelServer } from "../../../servers/model.ts";
import { flaws, newTeam } from "./team.ts";

const team = await newTeam("approve_first");
const model = await startModelServer();
const developer = await team.memberFor(people.author);
beforeAll(async () => {
  await team.api.post("/models", model.setting());
  await team.open(flaws("major my own leak"));
  await team.open(flaws("major a colleague's race"), { author: people.reviewer });
});
afterAll(() => model.stop());

async function ask(question, answer, turns) {
  model.set({ answer });
  turns ??= `/conversations/${(await developer.post("/conversations", {})).id}/turns`;
  return { turns, turn: `${turns}/${(await developer.post(turns, { question })).id}` };
}

async function heard(turn) {
  const events = [...(await developer.get(`${turn}/stream`)).matchAll(/^data: (.*)$/gm)];
  const data = events.map(([, json]) => JSON.parse(json));
  return { end: data.pop(), text: data.map(({ text }) => text).join("") };
}

test("an answer streams from the developer's own context, and is closed to every other member", async () => {
  const { turns, turn } = await ask("Why is my secret worry a problem?", () => "It stays open.");
  expect(await heard(turn)).toMatchObject({ text: "It stays open.", end: { status: "complete" } });
  expect(model.requests.at(-1).prompt).toContain("my own leak");
  expect(model.requests.at(-1).prompt).not.toContain("colleague");
  expect((await developer.get(turn)).usage).toMatchObject({ calls: 1 });

  await heard((await ask("And then?", () => "Close it.", turns)).turn);
  expect(model.requests.at(-1).prompt).toMatch(/secret worry.*It stays open.*And then/s);

  for (const other of [team.api, await team.memberFor(people.reviewer)]) {
    const replies = await Promise.all([
      ...[turns, turn, `${turn}/stream`].map((path) => other.send("GET", path)),
      ...[`${turn}/stop`, `${turn}/resume`].map((path) => other.send("POST", path)),
      other.send("POST", turns, { question: "Mine now?" }),
      other.send("DELETE", turns.replace("/turns", "")),
    ]);
    expect(replies.map(({ status }) => status)).toEqual(Array(7).fill(404));
    expect((await other.get("/conversations")).data).toEqual([]);
  }
  for (const path of ["/items", "/events", "/audit"]) {
    expect(JSON.stringify(await team.api.get(path))).not.toMatch(/secret worry|cnv_/);
  }

  await developer.delete(turns.replace("/turns", ""));
  expect((await developer.send("GET", turn)).status).toBe(404);
});

test("one turn runs at a time, and a stopped one keeps its words and resumes from them", async () => {
  const { turns, turn } = await ask("Tell me all.", () => ({ text: "First half, ", hang: true }));
  const headers = { authorization: `Bearer ${developer.token}` };
  const stream = (await fetch(`${developer.base}${turn}/stream`, { headers })).body;
  let seen = "";
  for await (const text of stream.pipeThrough(new TextDecoderStream())) {
    seen += text;
    if (seen.includes(", ")) break;
  }

  expect((await developer.send("POST", turns, { question: "More?" })).body.code).toBe(
    "turn_in_progress",
  );
  expect(await developer.post(`${turn}/stop`)).toMatchObject({
    status: "stopped",
    answer: "First half, ",
  });

  model.set({ answer: () => "second half." });
  await developer.post(`${turn}/resume`);
  expect(await heard(turn)).toMatchObject({ text: "First half, second half.", end: { epoch: 2 } });
  expect((await developer.get(turn)).usage.calls).toBe(2);
  expect((await developer.send("POST", `${turn}/resume`)).body.code).toBe("turn_not_resumable");
});

test("a repository is loaded only on request, and only the developer's own", async () => {
  const archives = () => team.forge.seen(/tarball/).length;
  await team.api.post("/projects", { slug: "vault" });
  expect(archives()).toBe(0);

  const steps = [
    { json: { tools: [{ tool: "load_repository", project: "vault" }] } },
    { toolCalls: [{ name: "load_repository", arguments: { project: "shop" } }] },
    { text: '```json\n{"tools":[{"tool":"read_file","path":"README.md"}]}\n```' },
  ];
  const { turn } = await ask("What does the README say?", () => steps.shift() ?? "Shop.");
  expect(await heard(turn)).toMatchObject({ text: "Shop.", end: { status: "complete" } });

  const results = model.requests
    .at(-1)
    .messages.filter(({ text }) => text.startsWith("## checkout"));
  expect(results.map(({ text }) => text)).toEqual(
    ["Only the projects", "README.md", "1 Shop"].map((words) => expect.stringContaining(words)),
  );
  expect(archives()).toBeGreaterThan(0);
});

test("a turn that ran out of room while it reasoned is asked again with more", async () => {
  const { turn } = await ask("Why?", () => ({ thinks: 30_000, text: "<think>Hm.</think>So." }));
  expect(await heard(turn)).toMatchObject({ text: "So.", end: { status: "complete" } });
  expect(model.requests.slice(-2).map((each) => each.maxOutputTokens)).toEqual([25_000, 64_000]);
});

test("a turn that the model fails says why", async () => {
  const { turn } = await ask("Anything?", () => ({ refuse: 400 }));
  expect((await heard(turn)).end).toMatchObject({ status: "failed", stopReason: "rejected" });
});
