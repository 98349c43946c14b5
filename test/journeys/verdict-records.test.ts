import { expect, onTestFinished, test } from "vitest";
import { startFaultyServer } from "../faults/harness.ts";
import { createWorkspace } from "../support/api.ts";
import { witnessedBoard } from "../workers/witness/witnessed.ts";

test("deadlines pass by themselves, a verdict counts once, and its records cannot change", async () => {
  const server = await startFaultyServer();
  onTestFinished(() => server.stop());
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
