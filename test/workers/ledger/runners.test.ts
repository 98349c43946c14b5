import { once } from "node:events";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { newBoard } from "./board.ts";

test("only a free profile gets work whose envelope allows no spending", async () => {
  const board = await newBoard();
  const asked = await board.approved({ envelope: { spendUsd: 0 } });
  await board.runner.post("/projects/shop/runners", { name: "cloud", costClass: "paid" });
  expect(await board.claim()).toBeNull();
  expect(await board.claim({ runner: "cloud" })).toBeNull();
  expect(await board.waiting(asked)).toEqual(["no_eligible_runner"]);

  await board.runner.post("/projects/shop/runners", { name: "local", costClass: "free" });
  expect(await board.api.get(`/requirements/${asked.id}/routing`)).toMatchObject({
    executionAuthorized: false,
    routes: [
      { runner: "local", eligible: true, reasons: [] },
      { runner: "cloud", eligible: false, reasons: [{ code: "spending_not_allowed" }] },
      { runner: null, eligible: false },
    ],
  });
  expect((await board.claim({ runner: "local" })).requirementId).toBe(asked.id);
});

test("a profile gets only its kinds, and packets within its capacity", async () => {
  const board = await newBoard();
  await board.approved({ kind: "bug" });
  await board.approved({ kind: "docs", objective: "long ".repeat(600) });
  const fitting = await board.approved({ kind: "Docs" });
  await board.move(fitting, "context", { text: "long ".repeat(600) });
  await board.runner.post("/projects/shop/runners", { kinds: ["docs"], contextBytes: 2500 });

  expect(await board.claim()).toMatchObject({
    requirementId: fitting.id,
    packet: { budgetBytes: 2500, omitted: [{ reason: "over_budget" }] },
  });
  expect(await board.claim()).toBeNull();
});

test("a listening runner is woken by an approval, and by a lane that comes free", async () => {
  const board = await newBoard({ lanes: 1 });
  const socket = new WebSocket(`${board.api.base}/projects/shop/wake`, {
    headers: { authorization: `Bearer ${board.runner.token}` },
  });
  await once(socket, "open");

  await Promise.all([once(socket, "message"), board.approved()]);
  const lease = await board.claim();
  const [[heard]] = await Promise.all([once(socket, "message"), lease.finish()]);
  expect(String(heard)).toBe("wake");
  socket.close();
});
