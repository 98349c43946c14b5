import { expect, test } from "vitest";
import { formsIn, refusalIn } from "../console/html.ts";
import { signedIn } from "../console/visitor.ts";
import { junit, witnessedBoard } from "./witnessed.ts";

const formOf = ({ text }, name) => formsIn(text).find((form) => form.name === name)?.fields;
const later = { "src/later.js": "export const later = 1;\n" };

/** A judge with an open door's page in front of them. */
async function reading() {
  const board = await witnessedBoard();
  const { api } = board;
  const at = await board.atDoor();
  const browser = await signedIn(api, (await api.get("/me")).id);
  const path = `/w/${api.slug}/door/${at.requirement.id}`;
  const reload = () => browser.get(path);
  const page = await reload();
  const send = (from, name, typed) => browser.post(path, name, { ...formOf(from, name), ...typed });

  async function pushed() {
    const head = await at.pull.push(later);
    await expect.poll(async () => (await board.read(at.requirement)).attempt.head).toBe(head);
    return head;
  }
  const verdicts = async () => (await api.get(`/requirements/${at.requirement.id}/verdicts`)).data;
  async function predicate() {
    const { envelope } = await api.get("/projects/shop/constats/1");
    return JSON.parse(Buffer.from(envelope.payload, "base64")).predicate;
  }
  return { ...board, ...at, door: board.door, page, reload, send, pushed, verdicts, predicate };
}

test("a judge's own look is not recorded on a commit that they never saw", async () => {
  const { page, send, pushed, pass, door, move, requirement } = await reading();
  const head = await pushed();
  const look = { note: "I clicked through it.", result: "passed" };

  const whileShut = await send(page, "look", look);
  expect(whileShut.status).toBe(409);
  expect(whileShut.text).toContain(look.note);

  await pass(head);
  await door(requirement);
  const refused = await send(page, "look", look);
  expect(refused.status).toBe(409);
  expect(refused.text).toContain(`Now: The head is ${head.slice(0, 12)}.`);
  expect(formOf(refused, "look")).toMatchObject({ note: [look.note], result: ["noted"] });
  expect((await move(requirement, "manual-reviews", look)).body.code).toBe("door_moved");
  expect((await door(requirement)).evidence.map(({ kind }) => kind)).not.toContain("manual_review");

  expect((await send(refused, "look", {})).status).toBe(303);
});

test("accepting work that failed a criterion takes a confirmation", async () => {
  const { api, send, door, pull, requirement, verdicts, reload, page } = await reading();
  expect(page.text).not.toContain("Accept although");
  await api.post(`/projects/shop/commits/${pull.head}/reports`, junit({ "adds up": "failed" }));
  await expect.poll(async () => (await door(requirement)).ladder[0].reading).toBe("failed");

  const asked = await send(await reload(), "judge", { decision: "accept", reason: "A flake." });
  expect(refusalIn(asked.text)).toContain("Tick this to accept work that failed criterion 1.");
  expect(await verdicts()).toEqual([]);

  expect((await send(asked, "judge", { despiteFailure: "on" })).status).toBe(303);
  expect(await verdicts()).toMatchObject([{ decision: "accept", reason: "A flake." }]);
});

test("when evidence changes under a judge, they get a fresh draft, their own words and no decision", async () => {
  const { api, page, send, door, pull, requirement, verdicts } = await reading();
  const [draft] = formOf(page, "judge").reason;
  await api.post(`/projects/shop/commits/${pull.head}/reports`, junit({ "adds up": "failed" }));
  await expect.poll(async () => (await door(requirement)).ladder[0].reading).toBe("failed");

  const refused = await send(page, "judge", { decision: "accept", reason: `${draft} I like it.` });
  const { draftReason, ladder } = await door(requirement);
  const form = formOf(refused, "judge");
  expect(refused.status).toBe(409);
  expect(form.decision).toBeUndefined();
  expect(form.reason[0].replaceAll("\r", "")).toBe(`${draftReason}\n\nI like it.`);
  expect(refused.text).toContain(`Now: Criterion 1: ${ladder[0].summary.slice(0, 6)}`);
  expect(refused.text).toContain("No longer: Criterion 1: ");

  const undecided = await send(refused, "judge", { reason: "Mine alone." });
  expect(formOf(undecided, "judge").reason).toEqual(["Mine alone."]);
  expect(await verdicts()).toEqual([]);
  expect((await send(undecided, "judge", { decision: "refuse" })).status).toBe(303);
});

test.each([
  ["a push", ({ pull }) => pull.push(later), "door_moved"],
  ["a new target", ({ pull }) => pull.edit({ baseBranch: "other" }), "door_moved"],
  ["a merge", ({ pull }) => pull.merge(), "door_moved"],
  ["a failed check", ({ repo, pull }) => repo.check(pull.head, "lint", "failure"), "door_moved"],
  ["a closing", ({ pull }) => pull.close(), "illegal_move"],
])("a verdict finds %s whose webhook was lost", async (_, happen, code) => {
  const board = await witnessedBoard();
  const { repo } = board;
  repo.commit("other", { "other.txt": "other\n" });
  const { requirement, pull, door } = await board.atDoor();
  repo.silent = true;
  await happen({ repo, pull });

  const order = { decision: "accept", reason: "Fine.", doorDigest: door.digest };
  expect((await board.move(requirement, "verdicts", order)).body.code).toBe(code);
  expect((await board.read(requirement)).attempt.head).toBe(pull.head);
  expect((await board.api.get("/projects/shop/constats")).data).toEqual([]);
});

test("with the forge down, a verdict's reply and its constat say that the head was not confirmed", async () => {
  const { forge, judge, requirement, predicate } = await reading();
  forge.fault(/GET .*\/pulls\/1$/, { status: 503, times: Infinity });

  const unconfirmed = expect.stringContaining("The head was not confirmed");
  expect((await judge(requirement, "accept")).body).toMatchObject({ warning: unconfirmed });
  expect((await predicate()).missing).toContainEqual(unconfirmed);
});

test("with the forge down, the console tells the judge before anything is sealed", async () => {
  const { forge, page, send, verdicts } = await reading();
  forge.fault(/GET .*\/pulls\/1$/, { status: 503, times: Infinity });

  const told = await send(page, "judge", { decision: "accept", reason: "Fine." });
  expect(refusalIn(told.text)).toContain("did not confirm the head");
  expect(await verdicts()).toEqual([]);

  expect((await send(told, "judge", { unconfirmed: "on" })).status).toBe(303);
  expect(await verdicts()).toMatchObject([{ reason: "Fine.", warning: expect.any(String) }]);
});

test("a judge refuses and retries with one post at the door", async () => {
  const { page, send, claim, verdicts } = await reading();
  expect(page.text).toContain("Refuse, and retry");
  expect((await send(page, "judge", { decision: "retry", reason: "Round down." })).status).toBe(
    303,
  );
  expect(await verdicts()).toMatchObject([{ decision: "refuse" }]);
  expect((await claim()).packet.prompt).toContain("> Round down.");
});
