import { expect, test } from "vitest";
import { digestOf } from "../../../core/platform/digest.ts";
import { newBoard } from "./board.ts";

test("context is stored once by its hash, and a claim gets the packet that was previewed", async () => {
  const board = await newBoard();
  const asked = await board.approved();
  await board.move(asked, "context", { text: "The schema is in db.sql.", label: "note" });
  await board.move(asked, "context", { text: "x".repeat(12_000), priority: 9 });
  const { body } = await board.move(asked, "context", { text: "The schema is in db.sql." });
  expect(body.contexts).toHaveLength(2);

  const preview = await board.api.get(`/requirements/${asked.id}/packet`);
  expect(preview.context).toMatchObject([{ text: "The schema is in db.sql." }]);
  expect(preview.omitted).toMatchObject([{ bytes: 12_000, reason: "over_budget" }]);
  expect((await board.claim()).packet).toEqual(preview);

  const small = await board.api.send("GET", `/requirements/${asked.id}/packet?budgetBytes=100`);
  expect(small.body).toMatchObject({
    status: 422,
    budgetBytes: 100,
    mandatoryBytes: expect.any(Number),
  });
});

test("a handoff records three parts, each under its own hash, and authorizes nothing", async () => {
  const board = await newBoard();
  const asked = await board.approved({ body: "- [ ] Route (depends on 2)\n- [ ] Table" });
  expect((await board.move(asked, "handoffs", { workdir: "work" })).status).toBe(400);
  expect((await board.move(await board.draft(), "handoffs")).status).toBe(409);

  const { body: handoff } = await board.move(asked, "handoffs", { workdir: "/srv/work" });
  for (const { digest, ...content } of [handoff.manifest, handoff.containerSpec, handoff.packet]) {
    expect(digest).toBe(digestOf(content));
    expect(content.executionAuthorized).toBe(false);
  }
  expect(handoff.manifest.steps.map(({ title }) => title)).toEqual(["Table", "Route"]);
  expect(handoff.containerSpec).toMatchObject({
    created: false,
    mounts: [{ source: "/srv/work", target: "/workspace" }],
  });
  expect((await board.api.get(`/requirements/${asked.id}/handoffs`)).data).toEqual([handoff]);
  expect((await board.read(asked)).state).toBe("approved");
});

async function refused(reason, fields) {
  const board = await newBoard();
  const asked = await board.approved(fields);
  await (await board.claim()).finish();
  await board.judge(asked, "refuse", reason);
  const retry = () => board.move(asked, "retry", { reason: "Again." });
  return { board, asked, retry };
}

test("a refusal's reason outlasts an edit and a new approval", async () => {
  const { board, asked } = await refused("It drops the table.");
  await board.api.patch(`/requirements/${asked.id}`, { objective: "Make it otherwise." });
  await board.move(asked, "approve");

  expect((await board.claim()).packet.prompt).toContain("It drops the table.");
});

test("a refusal's reason outlasts a failed retry, and follows a newer refusal", async () => {
  const { board, asked, retry } = await refused("It drops the table.");
  await retry();
  await (await board.claim()).report("fail", { summary: "No network." });
  await retry();
  const third = await board.claim();
  expect(third.packet.prompt).toContain("It drops the table.");

  await third.finish();
  await board.judge(asked, "refuse", "It is slow.");
  await retry();
  expect((await board.claim()).packet.prompt).toMatch(/It is slow.*It drops the table/s);
});

test("a refusal's reason goes whole with an ask that fills the budget, or not to that runner", async () => {
  const reason = "It rounds the wrong way. ".repeat(390).trim();
  const { board, asked, retry } = await refused(reason, { objective: "x".repeat(11_000) });
  await retry();
  const packet = await board.api.get(`/requirements/${asked.id}/packet`);
  expect(packet.prompt).toContain(reason);
  expect(packet).toMatchObject({
    omitted: [{ label: "how the work is judged" }],
    bytes: packet.budgetBytes,
  });

  await board.runner.post("/projects/shop/runners", { name: "small", contextBytes: 12_000 });
  expect(await board.claim({ runner: "small" })).toBeNull();
  const { routes } = await board.api.get(`/requirements/${asked.id}/routing`);
  expect(routes[0]).toMatchObject({ runner: "small", eligible: false });
  await board.runner.post("/projects/shop/runners", { name: "large" });
  expect((await board.claim({ runner: "large" })).packet).toEqual(packet);
});
