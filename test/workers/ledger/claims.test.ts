import { expect, test } from "vitest";
import { newBoard } from "./board.ts";

test("a claim takes the highest priority, then the oldest, one to a lane", async () => {
  const board = await newBoard({ lanes: 2 });
  const asked = [
    await board.approved(),
    await board.approved(),
    await board.approved({ priority: 1 }),
  ];

  const first = await board.claim();
  expect(first).toMatchObject({ requirementId: asked[2].id, lane: 1, epoch: 1, leaseSeconds: 900 });
  expect(await board.claim()).toMatchObject({ requirementId: asked[0].id, lane: 2 });
  expect(await board.claim()).toBeNull();
  expect(await board.waiting(asked[1])).toEqual(["no_free_lane"]);

  await first.finish();
  expect(await board.waiting(asked[1])).toEqual([]);
  expect(await board.claim()).toMatchObject({ requirementId: asked[1].id, lane: 1 });
});

test("runners that claim at once get one lease for a requirement, a scope or a lane", async () => {
  const race = async (lanes, scopes) => {
    const board = await newBoard({ lanes });
    for (const key of scopes) await board.approved({ scopeKeys: [key] });
    const together = (send) => Promise.all(Array.from({ length: 6 }, send));
    // With their connections open already, the claims really do arrive together.
    await together(() => board.api.get("/status"));
    const leases = await together(() => board.claim());
    return leases.filter(Boolean).length;
  };
  expect(await race(5, ["a"])).toBe(1);
  expect(await race(5, ["a", "a/b", "a/b/c"])).toBe(1);
  expect(await race(2, ["a", "b", "c", "d"])).toBe(2);
});

test("a claim whose reply was lost returns the same lease for the same key", async () => {
  const board = await newBoard();
  await Promise.all([board.approved(), board.approved()]);
  const claim = () => board.runner.post("/projects/shop/claim", {}, { "idempotency-key": "one" });

  expect(await claim()).toEqual(await claim());
  expect((await board.api.get("/attempts")).data).toHaveLength(1);
});

test("scope keys overlap by whole segments, and blocked work keeps its own", async () => {
  const board = await newBoard({ lanes: 5 });
  const holder = await board.approved({ scopeKeys: ["repo/api"] });
  const inside = await board.approved({ scopeKeys: ["./Repo/API/users/"] });
  const above = await board.approved({ scopeKeys: ["repo"] });
  const beside = await board.approved({ scopeKeys: ["repo/api-docs"] });

  const lease = await board.claim();
  expect((await board.claim()).requirementId).toBe(beside.id);
  await lease.report("fail", { summary: "It broke." });
  expect(await board.claim()).toBeNull();
  expect((await board.read(inside)).waiting).toEqual([
    { code: "scope_held", detail: expect.stringMatching(/REQ-1.*blocked.*repo\/api/) },
  ]);

  await board.move(holder, "withdraw", { reason: "Not needed." });
  expect((await board.claim()).requirementId).toBe(inside.id);
  expect(await board.waiting(above)).toEqual(["scope_held", "scope_held"]);
});

test("a silent runner is expired by the alarm, and refused by epoch once another takes over", async () => {
  const board = await newBoard();
  const asked = await board.approved();
  const silent = await board.claim({ leaseSeconds: 1 });
  await board.reaches(asked, "blocked");
  expect(await board.read(asked)).toMatchObject({
    failure: { category: "lease_expired" },
    attempt: { status: "halted" },
  });

  await board.move(asked, "retry", { reason: "The machine is back." });
  const next = await board.claim();
  expect(next.epoch).toBeGreaterThan(silent.epoch);
  expect(next.packet.prompt).toContain("The machine is back.");
  for (const reply of [
    await silent.checkpoint(),
    await silent.report("finish"),
    await silent.report("heartbeat"),
  ]) {
    expect(reply).toMatchObject({ status: 409, body: { code: "stale_epoch" } });
  }
  const borrowed = await silent.agent.send("POST", `/attempts/${next.attemptId}/heartbeat`);
  expect(borrowed.status).toBe(403);
  expect((await board.read(asked)).attempt).toMatchObject({ id: next.attemptId, checkpoints: 0 });
});

test("work that is handed back is offered again with its checkpoint; withdrawn work is not", async () => {
  const board = await newBoard();
  const asked = await board.approved();
  const first = await board.claim();
  await first.checkpoint();
  await first.report("hand-back", { reason: "Shutting down." });

  const second = await board.claim();
  expect(second.packet.checkpoint).toMatchObject({ summary: "Did a step.", nextStep: "The next." });
  await board.move(asked, "withdraw", { reason: "Not needed." });
  expect((await second.checkpoint()).body).toMatchObject({
    code: "stale_epoch",
    state: "withdrawn",
  });
  expect(await board.claim()).toBeNull();
});

test("finishing needs a checkpoint, happens once, and keeps claims as claims", async () => {
  const board = await newBoard();
  await board.approved();
  const lease = await board.claim();
  expect((await lease.report("finish", { claims: [] })).body.code).toBe("checkpoint_missing");

  const claims = [{ kind: "infeasible", text: "The API is gone." }];
  expect(await lease.finish({ claims, spendUsd: 1.5 })).toMatchObject({ status: "completed" });
  expect((await lease.report("finish", { claims: [] })).body.code).toBe("illegal_move");
  expect(await board.api.get(`/attempts/${lease.attemptId}`)).toMatchObject({
    claims,
    declaredSpendUsd: 1.5,
    measuredSpendUsd: null,
  });
});

test("a token that an agent quotes reaches neither the record nor the next prompt", async () => {
  const board = await newBoard();
  const asked = await board.approved();
  const first = await board.claim();
  await board.move(asked, "context", { text: `ASSAY_TOKEN=${first.token}` });
  await first.checkpoint(`env: ${first.token}`, { summary: `I used ${first.token}` });
  await first.report("hand-back", { reason: `Bad token ${first.token}` });

  const { packet } = await board.claim();
  expect(packet.prompt).toContain("I used [masked");
  expect(JSON.stringify([packet, await board.api.get("/ledger")])).not.toContain(first.token);
});

test("three equal proofs in a row block with no_progress, and such failures are one group", async () => {
  const board = await newBoard();
  for (const _ of [1, 2]) {
    await board.approved();
    const lease = await board.claim();
    for (const proof of ["a", "a", "b", "a", "a"]) {
      expect((await lease.checkpoint(proof)).body.status).toBe("running");
    }
    expect((await lease.checkpoint("a")).body).toMatchObject({
      state: "blocked",
      ending: { reason: "no_progress" },
    });
  }
  expect((await board.api.get("/failures")).data).toMatchObject([
    {
      category: "no_progress",
      occurrences: 2,
      fingerprint: expect.stringMatching(/^[0-9a-f]{16}$/),
    },
  ]);
});

test("the token budget spans all attempts, until it is raised", async () => {
  const board = await newBoard();
  const asked = await board.approved({ envelope: { tokens: 100 } });
  const first = await board.claim();
  await first.checkpoint("a", { tokens: 30 });
  await first.checkpoint("b", { tokens: 60 });
  await first.report("hand-back", { reason: "Shutting down." });

  const second = await board.claim();
  expect(second.packet.envelope.tokens).toBe(40);
  expect((await second.checkpoint("c", { tokens: 41 })).body).toMatchObject({
    status: "halted",
    ending: { reason: "token_budget" },
  });
  await board.move(asked, "retry", { reason: "Once more." });
  expect(await board.claim()).toBeNull();
  expect(await board.waiting(asked)).toEqual(["token_budget_spent"]);

  await board.move(asked, "budget", { tokens: 200, reason: "It is harder." });
  const third = await board.claim();
  await third.checkpoint("d");
  expect((await third.report("finish", { spendUsd: 5.01 })).body.ending.reason).toBe("spend_cap");
});
