import { expect, test } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { boardOf, newBoard } from "./board.ts";

const head = (digit) => digit.repeat(40);
const stackedOn = (...beneath) => ({
  scopeKeys: ["repo/api"],
  dependencies: beneath.map(({ id }) => id),
  envelope: { stacking: true },
});

test("with no forge, a dependency holds work back until it is verified", async () => {
  const board = await newBoard();
  const first = await board.approved({ scopeKeys: ["repo"] });
  const second = await board.approved({ ...stackedOn(first), envelope: {}, priority: 9 });
  await (await board.claim()).finish();
  expect(await board.read(first)).toMatchObject({ state: "validating", station: "review" });
  expect(await board.claim()).toBeNull();
  expect(await board.waiting(second)).toEqual(["dependency_unmet", "scope_held"]);

  await board.judge(first, "accept");
  expect((await board.claim()).packet).toMatchObject({ reference: "REQ-2", base: null });
  expect((await board.api.get("/status")).metrics.accepted).toBe(1);
  expect((await board.move(first, "withdraw", { reason: "Too late." })).status).toBe(409);
});

test("with a forge, an issue becomes a requirement, which holds its dependents until it merges", async () => {
  const api = await newWorkspace();
  const { repo, project } = await connectForge(api);
  const board = await boardOf(api, project);
  const body = "It crashes.\r\n\r\n### Acceptance criteria\r\n\r\n- [ ] It does not.";
  const issue = await repo.openIssue({ title: "Crash", body });
  const { data } = await api.post("/requirements/import", {
    project: "shop",
    issues: [issue.number],
    scopeKeys: ["web"],
  });
  const first = data[0].requirement;
  expect(first).toMatchObject({
    title: "Crash",
    objective: "It crashes.",
    issue: { number: issue.number },
  });
  await board.move(first, "approve");
  const second = await board.approved({ dependencies: [`#${issue.number}`] });

  const pull = await repo.openPull({ files: { "a.txt": "1\n" }, body: "Assay: REQ-1" });
  await repo.check(pull.head, "ci", "success");
  await board.reaches(first, "validating");
  expect((await board.judge(first, "accept")).status).toBeLessThan(300);
  expect(await board.waiting(second)).toEqual(["dependency_unmet"]);

  await pull.merge("squash");
  await expect.poll(() => board.waiting(second)).toEqual([]);
  expect((await board.claim()).requirementId).toBe(second.id);
});

test("a pull request that finds no lane is queued, and starts when one comes free", async () => {
  const api = await newWorkspace();
  const { repo, project } = await connectForge(api, { lanes: 1 });
  const board = await boardOf(api, project);
  await board.approved();
  const lease = await board.claim();
  const asked = await board.approved();

  await repo.openPull({ files: { "a.txt": "1\n" }, body: "Assay: REQ-2", draft: true });
  await expect.poll(() => board.waiting(asked)).toEqual(["pull_request_queued", "no_free_lane"]);
  await lease.report("fail", { summary: "It broke." });
  await board.reaches(asked, "building");
  expect((await board.read(asked)).attempt).toMatchObject({
    origin: "pull_request",
    lane: 1,
    leaseUntil: null,
  });
  expect((await api.get(`/requirements/${asked.id}/replay`)).divergences).toEqual([]);
});

test("stacked work starts from the head at the door, shares its keys, and is judged in order", async () => {
  const board = await newBoard();
  const first = await board.approved({ scopeKeys: ["repo"] });
  const second = await board.approved(stackedOn(first));
  const sibling = await board.approved(stackedOn(first));
  const third = await board.approved(stackedOn(second));

  const lease = await board.claim();
  expect(await board.claim()).toBeNull();
  await lease.finish({ head: head("a") });
  const stacked = await board.claim();
  expect(stacked.packet).toMatchObject({
    reference: "REQ-2",
    base: { head: head("a"), merge: [] },
  });
  await stacked.finish({ head: head("b") });
  expect((await board.claim()).packet).toMatchObject({
    requirementId: third.id,
    base: { head: head("b") },
  });
  expect(await board.waiting(sibling)).toEqual(["scope_held", "scope_held"]);

  expect((await board.judge(second, "accept")).body).toMatchObject({
    status: 409,
    code: "judge_in_order",
  });
  await board.judge(first, "accept");
  expect((await board.judge(second, "accept")).status).toBeLessThan(300);
});

test("a refusal blocks all that was stacked on it, and its reason reaches the retry alone", async () => {
  const board = await newBoard();
  const first = await board.approved({ scopeKeys: ["repo/api"] });
  const second = await board.approved(stackedOn(first));
  const third = await board.approved(stackedOn(second));
  await (await board.claim()).finish({ head: head("a") });
  await (await board.claim()).finish({ head: head("b") });
  const top = await board.claim();

  await board.judge(first, "refuse", "It drops the table.");
  await board.reaches(second, "blocked");
  await board.reaches(third, "blocked");
  expect((await board.read(second)).failure).toMatchObject({
    category: "base_fell",
    detail: "REQ-1",
  });
  expect((await top.checkpoint()).body.code).toBe("stale_epoch");
  expect(await board.read(first)).toMatchObject({
    state: "failed",
    refusal: "It drops the table.",
  });

  await board.move(first, "retry", { reason: "Keep the data." });
  expect((await board.claim()).packet.prompt).toMatch(/Keep the data.*It drops the table/s);
  expect(JSON.stringify(await board.api.get(`/requirements/${first.id}/events`))).not.toContain(
    "drops",
  );
});
