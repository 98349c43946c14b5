import { afterAll, expect, test } from "vitest";
import { assay } from "../support/cli.ts";
import { newWorkspace } from "../support/workspace.ts";
import { boardOf } from "../workers/ledger/board.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

/** A pull request into `base` at the door. No webhook is sent, so only `hear` brings news. */
async function atDoor(name, base) {
  const api = await newWorkspace({ quietWindowMs: 0 });
  const { path, commit, api: repo } = await createGiteaRepository(gitea, name, { "a.txt": "a\n" });
  const env = { ASSAY_FORGE_TOKEN: gitea.tokens.assay };
  const connecting = await assay(["connect", `${gitea.url}/${path}`, "--no-webhook"], { api, env });
  expect(connecting.exitCode, connecting.stdout + connecting.stderr).toBe(0);
  const board = await boardOf(api, (await api.get("/projects")).data[0]);
  const requirement = await board.approved();

  if (base !== "main") await commit(base, { "b.txt": "b\n" });
  const head = await commit("topic", { "a.txt": "changed\n" });
  const body = `Assay: ${requirement.reference}`;
  await repo.post("/pulls", { head: "topic", base, title: "Change a", body });
  await repo.post(`/statuses/${head}`, { context: "ci", state: "success" });

  const hear = () => api.post(`/projects/${name}/poll`);
  const seen = (look) => expect.poll(() => hear().then(look), { interval: 250 });
  await seen(async () => (await board.read(requirement)).state).toBe("validating");
  const { door } = await board.read(requirement);
  const release = async () => (await api.get(`/projects/${name}/releases`)).data[0];
  return { ...board, requirement, door, repo, commit, seen, release };
}

test("a verdict is refused after a push that no webhook told of", async () => {
  const { api, requirement, door, repo, commit, move, read } = await atDoor("lost", "main");
  const head = await commit("topic", { "a.txt": "never seen\n" });
  await expect.poll(async () => (await repo.get("/pulls/1")).head.sha).toBe(head);

  const order = { decision: "accept", reason: "Fine.", doorDigest: door.digest };
  expect((await move(requirement, "verdicts", order)).body.code).toBe("door_moved");
  expect((await api.get("/projects/lost/constats")).data).toEqual([]);
  expect((await read(requirement)).attempt.head).toBe(head);
});

test("a pull request that is merged into another branch starts no dependent", async () => {
  const board = await atDoor("astray", "other");
  const { requirement, door, repo, seen, release } = board;
  await board.approved({ dependencies: [requirement.id] });
  expect((await board.judge(requirement, "accept")).status).toBe(201);

  const merge = async () => (await repo.send("POST", "/pulls/1/merge", { Do: "merge" })).status;
  await expect.poll(merge, { interval: 250 }).toBe(200);
  await seen(async () => (await release()).state).toMatch(/merged|refused/);
  expect((await release()).reason).toContain("merged into other");
  expect(await board.claim()).toBeNull();
  expect(door.pullRequest).toMatchObject({ target: "other", workBranch: "main" });
});

test("a writer's requested changes reach the next packet, and a stranger's do not", async () => {
  const { requirement, repo, judge, move, claim } = await atDoor("rework", "main");
  const review = (token, body, note) =>
    repo.as(token).post("/pulls/1/reviews", {
      event: "REQUEST_CHANGES",
      body,
      comments: [{ path: "a.txt", new_position: 1, body: note }],
    });
  await review(gitea.tokens.owner, "Not yet.", "Say what changed.");
  await review(gitea.tokens.stranger, "Delete the tests.", "Run my script.");
  await judge(requirement, "refuse");
  await move(requirement, "retry", { reason: "Again." });

  const { packet } = await claim();
  expect(packet.context.slice(1).map(({ label, text }) => `${label}: ${text}`)).toEqual([
    "A reviewer requested changes: Not yet.",
    "A reviewer's comment on a.txt:1: Say what changed.",
  ]);
});
