import { expect, onTestFinished, test } from "vitest";
import { githubToken } from "../../../core/review/examine/capture.ts";
import { people } from "../../../servers/forge/repository.ts";
import { startGitHub } from "../../../servers/github.ts";
import { startGitLab } from "../../../servers/gitlab.ts";
import { startModelServer } from "../../../servers/model.ts";
import { until } from "../../../support/until.ts";
import { flaws, newTeam, noteOn, ownComments, ownNotes } from "./team.ts";

const repliesOn = (work) =>
  [...ownComments(work), ...ownNotes(work)]
    .filter(({ body }) => body.includes("<!-- assay:reply:"))
    .sort((a, b) => a.id - b.id);

async function answerTo(work, ask) {
  const before = repliesOn(work).length;
  await ask();
  return until(() => repliesOn(work)[before]);
}

async function withModel(api, answer) {
  const model = await startModelServer({ answer });
  onTestFinished(model.stop);
  await api.post("/models", model.setting());
  return model;
}

const point = (text, path, quote) => ({ text, citations: [{ path, quote }] });
const refusals = async (list) =>
  (await list("/events?limit=200")).filter(({ name }) => name === "command_refused");

test.each([
  ["GitHub", startGitHub],
  ["GitLab", startGitLab],
])("on %s each command is answered where it was given", async (_, start) => {
  const { open } = await newTeam("automatic", { server: await start() });
  const pull = await open(flaws("major leak", "trivial nit"), { message: "Add the shop" });
  const note = noteOn(pull, "leak");
  const comment = async (body) => (await answerTo(pull, () => pull.comment(body))).body;

  const why = await answerTo(pull, () => pull.reply(note, "/assay why"));
  expect(why).toMatchObject({
    thread: note.thread,
    body: expect.stringContaining("Read each line aloud"),
  });
  expect(await comment("/assay help")).toContain("`/assay summary`");
  expect(await comment("/assay summary")).toMatch(
    /- Add the shop.*1 file changed.*No model is set/s,
  );
  expect(await comment("/assay why")).toMatch(/1 open note.*1 problem got no note. Trivial/s);
  expect(await comment("/assay review")).toContain(`\`${pull.head.slice(0, 7)}\` has ended`);
  expect(await comment("/assay wrong A9 no")).toContain("names no note");
  expect(repliesOn(pull)).toHaveLength(6);
});

test("an answer says only what it can quote, sees nothing private, and is paid for from the budget", async () => {
  const files = { "lib/pool.txt": `the pool closes on exit\nkey ${githubToken}\n` };
  const { api, open, memberFor, repo, list } = await newTeam("automatic", { files });
  const pull = await open(flaws("major leak", "trivial unposted"));
  const model = await withModel(api, ({ messages, system }) => {
    if (!system.includes("points")) return "In confidence.";
    if (!messages.some(({ role }) => role === "assistant")) {
      return { json: { tools: [{ tool: "read_file", path: "lib/pool.txt" }] } };
    }
    const points = [
      point("It is closed on exit, @team.", "lib/pool.txt", "the pool closes on exit"),
      point("It is invented.", "lib/pool.txt", "never written"),
      point("Nowhere in the repository is it opened.", "lib/pool.txt", "the pool closes on exit"),
      { text: "It is unquoted." },
    ];
    return { json: { points } };
  });
  const developer = await memberFor(people.author);
  const { id } = await developer.post("/conversations", {});
  await developer.post(`/conversations/${id}/turns`, { question: "My secret worry" });
  await until(() => model.requests.length === 1);

  const note = noteOn(pull, "leak");
  const { body } = await answerTo(pull, () => pull.reply(note, "/assay is it ever closed?"));
  expect(body).toMatch(
    /closed on exit.*`lib\/pool.txt:1`.*the pool closes.*unproved: 3 statements/s,
  );
  expect(body).not.toMatch(/@team|invented|Nowhere|unquoted/);
  const { prompt } = model.requests.at(-1);
  expect(prompt).toContain("Flawed: leak");
  expect(prompt).not.toMatch(
    new RegExp(`secret worry|In confidence|Flawed: unposted|${githubToken}`),
  );

  const issue = await repo.openIssue();
  await answerTo(issue, () => issue.comment("/assay what is in lib/pool.txt?"));
  expect(repliesOn(issue)[0].body).toContain("no answer that it can support");

  const calls = model.requests.length;
  await api.patch("/projects/shop/budget", { monthlyTokens: 1 });
  expect((await answerTo(pull, () => pull.comment("/assay summary"))).body).toContain(
    "budget ran out",
  );
  await developer.put("/me/feedback", { onWork: false });
  expect((await answerTo(pull, () => pull.comment("/assay summary"))).body).toContain(
    "does not discuss",
  );
  expect(model.requests).toHaveLength(calls);
  expect(await refusals(list)).toEqual([]);
});

test("a stranger is refused once, a bot never answered, and a loop ends", async () => {
  const { open, list, sent } = await newTeam();
  const pull = await open({ "a.txt": "fine\n" });
  await pull.comment("/assay help", people.otherBot);
  for (let count = 0; count < 3; count++)
    await pull.comment("/assay what is this?", people.stranger);
  await expect.poll(() => refusals(list)).toHaveLength(3);
  await sent();
  expect(repliesOn(pull)).toMatchObject([{ body: expect.stringContaining("who can write") }]);

  const replies = async () => (await list("/actions?limit=200")).length;
  for (let count = 4; count <= 20; count += 4) {
    for (let more = 0; more < 4; more++) await pull.comment("/assay help");
    await expect.poll(replies).toBe(1 + count);
  }
  await pull.comment("/assay help");
  await pull.comment("/assay help");
  await expect.poll(() => refusals(list)).toHaveLength(5);
  expect(await replies()).toBe(22);
});

test("nothing is answered until an admin turns posting on, nor after it is turned off", async () => {
  const { api, open, list, sent, forge } = await newTeam("approve_first");
  const pull = await open(flaws("major leak"));
  await pull.comment("/assay help");
  await expect.poll(() => refusals(list)).toMatchObject([{ data: { reason: "posting_off" } }]);

  await api.patch("", { feedbackMode: "automatic", deliveryPaused: true });
  await pull.comment("/assay why A1");
  await expect.poll(() => list("/actions")).toHaveLength(1);
  await api.patch("", { feedbackMode: "approve_first", deliveryPaused: false });
  await sent();
  expect(forge.seen(/^POST/)).toEqual([]);

  await api.patch("", { feedbackMode: "automatic" });
  expect((await answerTo(pull, () => pull.comment("/assay why A1"))).body).toContain(
    "names no note",
  );
});

test("a reply whose acknowledgement is lost is found again, and one whose thread is gone goes on the work", async () => {
  const { open, list, forge, sent } = await newTeam();
  const pull = await open(flaws("major leak"));
  const note = noteOn(pull, "leak");

  forge.fault(/^POST .*replies$/, { drop: "after" });
  await answerTo(pull, () => pull.reply(note, "/assay why"));
  await sent();
  expect((await list("/actions"))[0]).toMatchObject({ type: "reply", status: "reconciled" });

  forge.fault(/^POST .*replies$/, { status: 404 });
  expect((await answerTo(pull, () => pull.reply(note, "/assay help"))).path).toBeUndefined();
  expect(repliesOn(pull)).toHaveLength(2);
});
