import { expect, test } from "vitest";
import { newBoard } from "./board.ts";

test("approval shows the envelope, which by default allows $5 and an hour and excludes CI", async () => {
  const board = await newBoard();
  const draft = await board.draft();
  expect(draft).toMatchObject({ state: "draft", station: "inbox", reference: "REQ-1" });

  const { body } = await board.move(draft, "approve");
  expect(body).toMatchObject({ state: "approved", station: "ready", executionAuthorized: false });
  expect(body.envelope).toMatchObject({ spendUsd: 5, timeSeconds: 3600, packetBytes: 12_000 });
  expect(body.envelope.excludedPaths).toContain(".github/workflows/**");
});

test("approval needs a criterion, the words that were read and a packet that fits", async () => {
  const board = await newBoard();
  const refusal = async (fields, body) =>
    (await board.move(await board.draft(fields), "approve", body)).body;

  expect(await refusal({ criteria: [] })).toMatchObject({ status: 422, code: "criterion_missing" });
  expect(await refusal({}, { digest: "0" })).toMatchObject({ status: 409, code: "words_changed" });
  const large = await refusal({ objective: "é".repeat(7000), envelope: { packetBytes: 13_000 } });
  expect(large).toMatchObject({ code: "packet_over_budget", budgetBytes: 13_000 });
  expect(large.mandatoryBytes).toBeGreaterThan(14_000);
});

test("approval refuses a dependency cycle, and names it", async () => {
  const board = await newBoard();
  const first = await board.draft({ key: "first" });
  const second = await board.draft({ dependencies: ["first"] });
  await board.api.patch(`/requirements/${first.id}`, { dependencies: ["REQ-2"] });

  const { body } = await board.move(second, "approve");
  expect(body.code).toBe("dependency_cycle");
  expect(body.cycle.toSorted().join()).toMatch(/REQ-1.*REQ-2/);
});

test("an illegal move gets 409 with the state and the legal moves", async () => {
  const board = await newBoard();
  const { status, body } = await board.move(await board.draft(), "retry", { reason: "Again." });
  expect(status).toBe(409);
  expect(body).toMatchObject({ code: "illegal_move", state: "draft" });
  expect(body.legalMoves).toEqual(expect.arrayContaining(["approve", "withdraw"]));
});

test("changed words make a new draft version, while a new priority leaves the approval", async () => {
  const board = await newBoard();
  const { id, digest } = await board.approved();
  const patch = (body) => board.api.send("PATCH", `/requirements/${id}`, body);

  expect((await patch({ priority: 5 })).body).toMatchObject({
    state: "approved",
    version: 1,
    digest,
  });
  const { body } = await patch({ objective: "Make it otherwise." });
  expect(body).toMatchObject({ state: "draft", version: 2, approval: null, priority: 5 });
  expect(body.digest).not.toBe(digest);
  expect(await board.claim()).toBeNull();
  expect((await patch({ state: "verified" })).status).toBe(400);

  await board.move({ id }, "approve");
  expect((await board.claim()).packet).toMatchObject({
    version: 2,
    objective: "Make it otherwise.",
  });
  expect((await patch({ title: "Moved target" })).body.code).toBe("illegal_move");
});

test("a repeated key returns the first requirement, and numbers never repeat", async () => {
  const board = await newBoard();
  const keys = ["a", "a", "b", "a", "c", "b"];
  const made = await Promise.all(keys.map((key) => board.draft({ key })));
  expect(new Set(made.map(({ id }) => id)).size).toBe(3);
  expect([...new Set(made.map(({ number }) => number))].sort()).toEqual([1, 2, 3]);
});

test("a name that two projects share is refused until the project is named", async () => {
  const board = await newBoard();
  const { id } = await board.draft({ key: "login" });
  expect((await board.read({ id: "login" })).id).toBe(id);

  await board.api.post("/projects", { slug: "billing" });
  await board.draft({ project: "billing" });
  expect((await board.api.send("GET", "/requirements/REQ-1")).body.code).toBe(
    "ambiguous_requirement",
  );
  expect((await board.read({ id: "shop:req-1" })).id).toBe(id);
});

test("raising a budget is audited, and leaves the frozen envelope", async () => {
  const board = await newBoard();
  const asked = await board.approved({ envelope: { tokens: 100 } });
  const raise = (caps) => board.move(asked, "budget", { ...caps, reason: "It is harder." });

  expect((await raise({ tokens: 50 })).body.code).toBe("not_a_raise");
  expect((await raise({ tokens: 500 })).body).toMatchObject({
    budget: { tokens: 500 },
    envelope: { tokens: 100 },
    digest: asked.digest,
  });
  expect((await board.api.get("/audit")).data[0]).toMatchObject({
    name: "requirement.budget_raised",
    subject: asked.id,
  });
});

test("a folder is imported in dependency order, once, or not at all", async () => {
  const { api } = await newBoard();
  const file = (name, needs) => ({
    name: `asks/${name}.md`,
    text: `---\ndepends on: ${needs}\n---\n# ${name}\n\nDo it.\n\n## Acceptance\n- Done\n`,
  });
  const send = (...files) =>
    api.send("POST", "/requirements/import", { project: "shop", files, scopeKeys: ["web"] });

  expect((await send(file("a", "b"), file("b", "a"))).body.detail).toContain("a → b → a");
  expect((await send(file("b", ""), file("a", "nothing"))).body.detail).toMatch(
    /asks\/a.md.*"nothing"/,
  );
  expect((await api.get("/requirements")).data).toEqual([]);

  const [b, a] = (await send(file("a", "b"), file("b", ""))).body.data;
  expect(a).toMatchObject({ outcome: "created", requirement: { key: "a", scopeKeys: ["web"] } });
  expect(a.requirement.dependencies).toEqual([b.requirement.id]);
  const again = await send(file("a", ""), file("b", ""));
  expect(again.body.data.map(({ outcome }) => outcome)).toEqual(["differs", "exists"]);
});

test("status, lists, export and replay agree with what happened, and write nothing", async () => {
  const board = await newBoard();
  const { api } = board;
  const [failed] = [await board.approved(), await board.approved(), await board.approved()];
  await board.draft();
  const lease = await board.claim();
  await lease.checkpoint("a log", { tokens: 70 });
  await lease.report("fail", { summary: "It broke." });
  await board.claim();
  const events = await api.get(`/requirements/${failed.id}/events`);

  expect(await api.get("/status?project=shop")).toMatchObject({
    stations: { inbox: 1, ready: 1, in_progress: 1, blocked: 1, done: 0 },
    metrics: { accepted: 0, declaredTokens: 70, measuredSpendUsd: null },
  });
  expect((await api.get("/requirements?station=blocked")).data).toMatchObject([{ id: failed.id }]);
  const { data } = await api.get("/ledger");
  expect(data).toHaveLength(4);
  expect(data[0]).toMatchObject({
    attempts: [{ status: "failed" }],
    checkpoints: [{ proof: "a log" }],
  });
  expect(await api.get("/requirements/REQ-1/replay")).toMatchObject({
    state: "blocked",
    divergences: [],
  });
  expect(await api.get(`/requirements/${failed.id}/events`)).toEqual(events);
});

test("agents, readers and other workspaces cannot move a requirement", async () => {
  const [board, other] = await Promise.all([newBoard(), newBoard()]);
  const { id } = await board.approved();
  const lease = await board.claim();
  const withdraw = async (client) =>
    (await client.send("POST", `/requirements/${id}/withdraw`, { reason: "No." })).status;

  expect(await withdraw(board.runner)).toBe(403);
  expect(await withdraw(lease.agent)).toBe(403);
  expect(await withdraw(await board.api.member("reader"))).toBe(403);
  expect(await withdraw(other.api)).toBe(404);

  await board.api.post("/projects", { slug: "billing" });
  const tied = await board.api.agent("runner", "billing");
  expect((await tied.send("GET", `/requirements/${id}`)).status).toBe(404);
  expect((await tied.get("/requirements")).data).toEqual([]);
  expect((await tied.send("POST", "/projects/shop/claim")).status).toBe(404);
});
