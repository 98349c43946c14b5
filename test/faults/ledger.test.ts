import { afterAll, expect, test } from "vitest";
import { newMachine, newRemote } from "../cli/ledger/rig.ts";
import { createWorkspace } from "../support/api.ts";
import { newBoard } from "../workers/ledger/board.ts";
import { startFaultyServer } from "./harness.ts";
import { ledgerRun } from "./ledger-run.ts";

const seed = process.env.ASSAY_TEST_SEED ?? "20270101";
const bursts = Number(process.env.ASSAY_TEST_BURSTS ?? 80);
const minuteMs = 60_000;

const server = await startFaultyServer({ entry: "test/faults/ledger-entry.ts" });
afterAll(() => server.stop());
const ownBoard = async () => newBoard({}, await createWorkspace(server));

test("heartbeats hold a lease until the envelope's time is up", async () => {
  const board = await ownBoard();
  const asked = await board.approved({ envelope: { timeSeconds: 1800 } });
  const lease = await board.claim();
  for (const minutes of [5, 14, 10]) {
    await server.skip(minutes * minuteMs);
    expect((await lease.report("heartbeat")).status).toBe(200);
  }
  await server.skip(2 * minuteMs);
  await board.reaches(asked, "blocked");
  expect((await board.read(asked)).failure.category).toBe("time_cap");
});

test("when an alarm is lost, reads change nothing and reconcile reports what it expired", async () => {
  const board = await ownBoard();
  const asked = await board.approved();
  await board.runner.post("/projects/shop/runners", { standing: true, expiresInSeconds: 60 });
  const lease = await board.claim();
  await server.control("loseAlarms", { on: true });
  await server.skip(16 * minuteMs);

  expect((await board.api.get("/status")).states.building).toBe(1);
  expect((await board.read(asked)).state).toBe("building");
  expect(await board.api.post("/projects/shop/reconcile")).toMatchObject({
    expired: [{ id: lease.attemptId, ending: { reason: "lease_expired" } }],
  });
  expect(await board.api.post("/projects/shop/reconcile")).toEqual({ checked: 0, expired: [] });
  await server.control("loseAlarms", { on: false });

  expect((await board.runner.send("POST", "/projects/shop/claim")).body.code).toBe(
    "profile_expired",
  );
  await server.sweep();
  expect((await board.api.get("/runners")).data).toMatchObject([{ presence: "silent" }]);
});

test("replay reports a row that was changed behind the ledger's back; frozen words cannot be", async () => {
  const board = await ownBoard();
  const { id } = await board.approved();
  const db = await server.database();
  await db.prepare("update requirements set state = 'verified' where id = ?").bind(id).run();

  expect((await board.api.get(`/requirements/${id}/replay`)).divergences).toEqual([
    { field: "row.state", replayed: "approved", stored: "verified" },
  ]);
  const rewrite = db.prepare("update approvals set words = '{}' where requirement_id = ?").bind(id);
  await expect(rewrite.run()).rejects.toThrow("immutable_record");
});

test("random commands, crashes and clock jumps break no rule", async () => {
  const run = await ledgerRun(server, seed);
  const outcomes = [
    "claim 200",
    "claim 204",
    "finish 200",
    "retry 200",
    "stale_epoch",
    "scope_held",
    "no_free_lane",
    "illegal_move",
  ];
  // The scheduler decides which command wins a race, so a rare outcome may take more bursts.
  const burstsNeeded = () => (outcomes.every((outcome) => run.seen[outcome]) ? bursts : bursts * 4);
  for (let burst = 1; burst <= burstsNeeded(); burst += 1) {
    const commands = run.burst();
    if (burst % 30 === 0) await server.crash().then(run.planFaults);
    await commands;
    if (run.random.chance(0.06)) await server.skip(run.random.upTo(20) * minuteMs);
    await run.checkSafety();
  }
  await run.checkRecord();

  expect(Object.keys(run.seen)).toEqual(expect.arrayContaining(outcomes));
});

test("a runner and its attempt outlast a restart of the server", async () => {
  const board = await ownBoard();
  const machine = newMachine(board, newRemote());
  const during = await board.approved();
  const agent =
    'echo 1 | tee a.txt > "$NOTES/started"; until [ -e "$NOTES/go" ]; do sleep 0.05; done';
  const runner = machine.run(agent);
  await expect.poll(() => machine.note("started")).toBe("1");

  const restarted = server.crash();
  machine.leave("go");
  await restarted;
  await board.reaches(during, "validating");
  await board.reaches(await board.approved(), "validating");
  runner.kill("SIGTERM");
  expect((await runner).exitCode).toBe(0);
});
