import { expect, test } from "vitest";
import { people } from "../../servers/github.ts";
import { headPipeline } from "../../servers/gitlab/views.ts";
import { startGitLab } from "../../servers/gitlab.ts";
import { assay } from "../../support/cli.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { cartChange, witnessedBoard } from "./witnessed.ts";

async function gatedBoard(settings) {
  const board = await witnessedBoard({ witness: { publish: true }, ...settings });
  function gate({ head }) {
    const ours = ({ sha, name }) => sha === head && name === "assay/evidence";
    const check = board.repo.checks.findLast(ours);
    return check && `${check.conclusion ?? "pending"}: ${check.title}`;
  }
  return { ...board, gateIs: (pull, words) => expect.poll(() => gate(pull)).toContain(words) };
}

test("the check is pending until a judge accepts that commit, or the same patch rebased", async () => {
  const board = await gatedBoard();
  const { requirement, pull } = await board.atDoor();
  await board.gateIs(pull, "pending: REQ-1 is waiting for a judge");

  await board.judge(requirement, "accept");
  await board.gateIs(pull, "success: REQ-1 was accepted by a judge, in constat 1");

  board.repo.commit("main", { "other.txt": "other\n" });
  await pull.rebase();
  await board.gateIs(pull, "success: REQ-1 was accepted");

  await pull.push({ "src/more.js": "1\n" });
  await board.gateIs(pull, "pending");
});

test("a pull request that names nothing passes, until it names something", async () => {
  const board = await gatedBoard();
  const pull = await board.repo.openPull({ files: cartChange });
  await board.gateIs(pull, "success: Names no requirement");

  await pull.edit({ body: "Assay: REQ-99" });
  await board.gateIs(pull, "pending: REQ-99 is not a requirement");
});

test("an attempt cannot leave the gate by its description, or by a second pull request", async () => {
  const board = await gatedBoard();
  const requirement = await board.ask();
  const lease = await board.claim();
  const pull = await board.repo.openPull({ files: cartChange, branch: lease.packet.branch });
  await board.gateIs(pull, "pending: REQ-1 has no verdict");

  await board.pass(pull.head);
  await lease.finish({ head: pull.head, pullRequest: pull.number });
  await board.door(requirement);
  await board.judge(requirement, "refuse");
  await board.gateIs(pull, "failure: REQ-1 was refused");

  board.repo.bare.move("twin", pull.head);
  await board.repo.openPull({ branch: "twin" });
  // Asked later, so written later.
  await board.gateIs(await board.repo.openPull({ files: { "a.txt": "a\n" } }), "success");
  await board.gateIs(pull, "failure");
});

test("turning the check on gives one to the pull requests that are open", async () => {
  const board = await gatedBoard({ witness: {} });
  board.repo.silent = true;
  const pull = await board.repo.openPull({ files: cartChange });
  await board.api.patch("/projects/shop/witness", { publish: true });
  await board.gateIs(pull, "success");
});

test("on GitLab each new pipeline waits for the judge, and the door does not wait for itself", async () => {
  const board = await gatedBoard({ server: await startGitLab() });
  const pipelineIs = (pull, status) =>
    expect.poll(() => headPipeline(board.repo, pull)?.status).toBe(status);
  const requirement = await board.ask();
  const pull = await board.open(requirement);
  await pipelineIs(pull, "pending");

  await board.pass(pull.head);
  await pipelineIs(pull, "running");
  await board.api.post(`/requirements/${requirement.id}/look`);
  expect(await board.door(requirement)).toMatchObject({ missing: [], disagreements: [] });

  await board.judge(requirement, "accept");
  await pipelineIs(pull, "success");
});

test.each([
  ["a branch of the repository", false],
  ["a fork", true],
])("a private member's pull request from %s needs no allowance", async (_, fork) => {
  const board = await witnessedBoard();
  const requirement = await board.ask();
  await board.open(requirement, { author: people.privateMember, fork });
  await board.reaches(requirement, "implemented");
});

test("the door says what it waits for, and a project chooses which checks count", async () => {
  const board = await witnessedBoard();
  const requirement = await board.ask();
  const head = board.repo.commit("work", cartChange);
  const run = await board.pass(head);
  run.conclusion = null;
  await board.repo.check(head, "gpu (arm64)", null, { run });
  await board.open(requirement, { files: undefined, branch: "work" });

  const waits = async () => (await board.read(requirement)).waiting.map(({ detail }) => detail);
  await expect.poll(waits).toContain("CI has not ended: ci, gpu (arm64).");
  const { stdout } = await assay(["req", "show", requirement.id], { api: board.api });
  expect(stdout).toMatch(/Waiting +CI has not ended: ci, gpu \(arm64\)/);

  await board.api.patch("/projects/shop/witness", { ignoredChecks: ["gpu *"] });
  await board.api.post(`/requirements/${requirement.id}/look`);
  expect(await board.door(requirement)).toMatchObject({
    missing: ["The project does not count these checks: gpu (arm64) (pending)."],
    ladder: [
      {
        rungs: expect.arrayContaining([expect.objectContaining({ name: "passed", answer: "yes" })]),
      },
    ],
  });
});

test("a private member's issue is not a stranger's, and a stranger's is", async () => {
  const board = await witnessedBoard({ workspace: await newWorkspace({ quietWindowMs: 0 }) });
  await board.api.put("/review-scope", { strangers: "skip" });
  await board.repo.openIssue({ author: people.stranger });
  await board.repo.openIssue({ author: people.privateMember });

  async function strangers() {
    const { data } = await board.api.get("/events");
    const ruled = data.filter(({ status }) => status === "reviewed" || status === "withheld");
    return ruled.map(({ reason }) => reason === "stranger").toSorted();
  }
  await expect.poll(strangers).toEqual([false, true]);
});

test("in a branch pipeline, the reporter finds the checks by the runner's branch", async () => {
  const board = await witnessedBoard();
  await board.ask();
  const env = { CI_COMMIT_BRANCH: (await board.claim()).packet.branch };
  const printed = await assay(["report", "checks", "--project", "shop"], { api: board.api, env });
  expect(printed.stdout.trim()).toBe("adds up");
});
