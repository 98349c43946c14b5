import { expect, test } from "vitest";
import { digestOf } from "../../../core/digests/digest.ts";
import { newBoard } from "../requirements/board.ts";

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
