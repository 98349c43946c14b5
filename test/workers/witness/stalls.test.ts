import { expect, test } from "vitest";
import { assay } from "../../support/cli.ts";
import { fillIn } from "../console/html.ts";
import { signedIn } from "../console/visitor.ts";
import { witnessedBoard } from "./witnessed.ts";

/** An accepted pull request into `baseBranch`, and a requirement that depends on it. */
async function accepted({ baseBranch = "main", witness } = {}) {
  const board = await witnessedBoard({ witness });
  const { api, repo, runner, forge } = board;
  repo.commit("other", { "other.txt": "Nobody judged this.\n" });
  const { requirement, pull, door } = await board.atDoor({}, { baseBranch });
  const dependent = await board.ask({ dependencies: [requirement.id] });
  expect((await board.judge(requirement, "accept")).status).toBe(201);

  const browser = await signedIn(api, (await api.get("/me")).id);
  const why = async () => (await board.read(dependent)).waiting.map(({ detail }) => detail).join();
  const env = { ASSAY_FORGE_TOKEN: forge.token };
  const release = () => assay(["runner", "--release", "--once"], { api: runner, env });
  return { ...board, requirement, pull, seen: door, browser, why, release };
}

test("a merge into another branch counts only once the work's branch holds it", async () => {
  const board = await accepted({ baseBranch: "other" });
  const { api, repo, runner, browser, requirement, pull, seen } = board;
  expect(seen.disagreements).toEqual([expect.stringContaining("targets other")]);
  const page = await browser.get(`/w/${api.slug}/door/${requirement.id}`);
  expect(page.text).toContain("into other");
  expect(await runner.post("/projects/shop/releases/take")).toBeNull();

  await pull.merge();
  await board.releaseIs("refused");
  expect(await board.why()).toContain("merged into other");
  expect(await board.claim()).toBeNull();

  repo.bare.move("main", repo.bare.tip("other"));
  await board.move(requirement, "look");
  await board.releaseIs("merged");
  expect(await board.why()).toBe("");
});

test("a project can name the branch that its work is for", async () => {
  const board = await accepted({ baseBranch: "other", witness: { targetBranch: "other" } });
  expect(board.seen.disagreements).toEqual([]);
  expect((await board.release()).exitCode).toBe(0);
  await board.releaseIs("merged");
});

test("a new target that brings in unjudged commits sends the work back to the door", async () => {
  const board = await accepted({ baseBranch: "other" });
  await board.pull.edit({ baseBranch: "main", base: board.repo.bare.tip("main") });
  await board.releaseIs("refused");
  expect((await board.door(board.requirement)).pullRequest.target).toBe("main");
});

test("a runner does not merge a pull request that was turned to another branch", async () => {
  const board = await accepted();
  const { repo, pull } = board;
  repo.silent = true;
  await pull.edit({ baseBranch: "other" });
  await board.release();
  expect(pull.state).toBe("open");
  await board.releaseIs("waiting_for_person");

  repo.silent = false;
  await pull.edit({ baseBranch: "main" });
  await board.releaseIs("queued");
});

test("a forge that says to try later is tried again", async () => {
  const board = await accepted();
  const body = { message: "Please try again later" };
  board.forge.fault(/merge$/, { status: 405, body, times: 2 });
  expect((await board.release()).exitCode).toBe(0);
  expect(board.pull.state).toBe("merged");
});

test("a merge that outruns Assay's own check is tried again", async () => {
  const board = await accepted({ witness: { publish: true } });
  await expect.poll(() => board.repo.checks.map(({ name }) => name)).toContain("assay/evidence");
  const body = { message: "Not all required status checks successful" };
  board.forge.fault(/merge$/, { status: 405, body });
  expect((await board.release()).exitCode).toBe(0);
  expect(board.pull.state).toBe("merged");
});

test("a release that is put off stays queued, until that has happened five times", async () => {
  const { runner } = await accepted();
  const states = [];
  for (let round = 0; round < 5; round += 1) {
    const { id } = await runner.post("/projects/shop/releases/take");
    states.push((await runner.post(`/releases/${id}/report`, { outcome: "deferred" })).state);
  }
  expect(states).toEqual(["queued", "queued", "queued", "queued", "waiting_for_person"]);
});

test("one round of releases exits 1 when it leaves a release to a person", async () => {
  const board = await accepted();
  board.forge.fault(/merge$/, { status: 405, body: { message: "It needs an approval." } });
  expect((await board.release()).exitCode).toBe(1);
  await board.releaseIs("waiting_for_person");
});

async function closed() {
  const board = await accepted();
  await board.pull.close();
  await board.releaseIs("refused");
  return { ...board, page: `/w/${board.api.slug}/requirements/${board.requirement.id}` };
}

test("dependents say that an accepted pull request was closed, and the console can waive it", async () => {
  const { browser, page, why } = await closed();
  expect(await why()).toContain("closed without a merge");
  await fillIn(browser, page, "waive", { reason: "It went out by hand." });
  expect(await why()).toBe("");
});

test("the console can give up a closed pull request, and have the work built again", async () => {
  const board = await closed();
  const { browser, page, repo, requirement } = board;
  await fillIn(browser, page, "abandon");
  await fillIn(browser, page, "retry", { reason: "Start afresh." });

  const lease = await board.claim();
  const { branch } = lease.packet;
  const head = repo.commit(branch, { "src/anew.js": "export const anew = 1;\n" });
  const pull = await board.open(requirement, { files: undefined, branch });
  await board.pass(head);
  await lease.finish({ head, pullRequest: pull.number });
  await board.door(requirement);
  expect((await board.judge(requirement, "accept")).body.constat.number).toBe(2);
  await pull.merge();
  await expect.poll(board.why).toBe("");
});
