import { afterAll, beforeAll, expect, test } from "vitest";
import { sha256 } from "../../core/platform/digest.ts";
import { startFaultyServer } from "../faults/harness.ts";
import { createWorkspace } from "../support/api.ts";
import { newBoard } from "../workers/ledger/board.ts";
import { junit, witnessedBoard } from "../workers/witness/witnessed.ts";

let server = null;
beforeAll(async () => {
  server = await startFaultyServer();
});
afterAll(() => server.stop());

test("deadlines pass by themselves, a verdict counts once, and its records cannot change", async () => {
  const board = await witnessedBoard({ workspace: await createWorkspace(server) });
  const requirement = await board.ask();
  await board.open(requirement);
  await board.reaches(requirement, "implemented");

  await server.skip(121_000);
  const { digest, missing } = await board.door(requirement);
  expect(missing).toContain("No CI check ran at this head.");

  const order = { decision: "accept", reason: "I ran it by hand.", doorDigest: digest };
  const send = () =>
    board.api.post(`/requirements/${requirement.id}/verdicts`, order, {
      "idempotency-key": "once",
    });
  const [first, second] = await Promise.all([send(), send()]);
  expect(second).toEqual(first);

  expect((await board.runner.post("/projects/shop/releases/take")).state).toBe("taken");
  await server.skip(301_000);
  await board.releaseIs("queued");

  const db = await server.database();
  for (const table of ["verdicts", "constats", "evidence_pieces"]) {
    await expect(db.exec(`UPDATE ${table} SET created_at = 0`)).rejects.toThrow("immutable_record");
  }
  const columns =
    "workspace_id, project_id, digest, verdict_id, requirement_id, reference, title, disclosable, created_at, envelope";
  const skipping = `INSERT INTO constats (id, number, previous, ${columns}) SELECT 'gap', 3, digest, ${columns} FROM constats`;
  await expect(db.exec(skipping)).rejects.toThrow("chain_moved");
});

/** An attempt that has finished, with a report that `spoil` keeps from being read. */
async function finishedUnreadable(head, spoil) {
  const board = await newBoard({}, await createWorkspace(server));
  await board.api.patch("/projects/shop/witness", { evidenceDeadlineSeconds: 60 });
  await board.api.post(`/projects/shop/commits/${head}/reports`, junit({ a: "passed" }));
  const requirement = await board.approved({ envelope: { evidence: ["artifact"] } });
  await spoil(board.api);
  await (await board.claim()).finish({ head });

  async function missingAtDoor() {
    await board.reaches(requirement, "validating");
    const { missing } = await board.api.get(`/requirements/${requirement.id}/door`);
    await board.move(requirement, "withdraw", { reason: "It cannot be read." });
    return missing;
  }
  return { state: async () => (await board.read(requirement)).state, missingAtDoor };
}

test("when no reading of the evidence comes back, the door opens and says so", async () => {
  const plan = { seed: 1, rates: { messageLost: 1 } };
  const loseMessages = ({ id }) => server.control("plan", { workspaceId: id, plan });
  const { state, missingAtDoor } = await finishedUnreadable("c".repeat(40), loseMessages);

  await server.skip(100_000);
  expect(await state()).toBe("implemented");
  await server.skip(100_000);
  expect(await missingAtDoor()).toContain("The newest evidence could not be read in time.");
});

test("evidence that crashes its reading twice is set aside, and the door says so", async () => {
  const head = "d".repeat(40);
  const db = await server.database();
  const damage = () =>
    db.exec(`UPDATE uploads SET upload = 'damaged' WHERE commit_sha = '${head}'`);
  const { missingAtDoor } = await finishedUnreadable(head, damage);

  await server.skip(100_000);
  expect(await missingAtDoor()).toContainEqual(expect.stringContaining("crashed twice"));
});

test("erasing a member removes them as an owner, and the words of their waiver", async () => {
  const board = await witnessedBoard({ workspace: await createWorkspace(server) });
  const { api } = board;
  const member = await api.member("author", "Owning Author");
  const { requirement } = await board.atDoor({ owner: "owning author" });
  const other = await board.draft({ owner: "Payments" });
  await board.judge(requirement, "accept");
  const [{ id }] = await board.releases();
  await member.post(`/releases/${id}/waive`, { reason: "I merged it from home." });
  expect(await board.releases()).toMatchObject([{ reason: "I merged it from home." }]);

  expect((await api.post("/erasures", { member: member.id })).status).toBe("finished");

  const db = await server.database();
  const tables = ["items", "item_events", "requirements", "releases"];
  const stored = JSON.stringify(
    await db.batch(tables.map((table) => db.prepare(`SELECT * FROM ${table}`))),
  );
  expect(stored).not.toContain("owning author");
  expect(stored).not.toContain("from home");
  expect([(await board.read(requirement)).owner, (await board.read(other)).owner]).toEqual([
    null,
    "Payments",
  ]);
  expect((await api.get(`/requirements/${requirement.id}/replay`)).divergences).toEqual([]);
});

test("retention removes context once no requirement has it attached", async () => {
  const board = await newBoard({}, await createWorkspace(server));
  const [first, second] = [await board.draft(), await board.draft()];
  for (const [requirement, text] of [
    [first, "shared"],
    [first, "own"],
    [second, "shared"],
  ]) {
    await board.move(requirement, "context", { text });
  }
  for (const text of ["shared", "own"]) {
    await board.api.delete(`/requirements/${first.id}/context/${sha256(text)}`);
  }

  await server.skip(31 * 86_400_000);
  await server.sweep();

  const prefix = `${board.api.id}/context/`;
  const { objects } = await (await server.bucket()).list({ prefix });
  expect(objects.map(({ key }) => key)).toEqual([prefix + sha256("shared")]);
});
