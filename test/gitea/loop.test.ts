import { afterAll, expect, test } from "vitest";
import { reviewAndRelease, startingFiles } from "../journeys/forge-loop.ts";
import { assay } from "../support/cli.ts";
import { newWorkspace } from "../support/workspace.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

async function connected(name, ...options) {
  const api = await newWorkspace({ quietWindowMs: 0, feedbackMode: "automatic" });
  const { path, commit, api: repo } = await createGiteaRepository(gitea, name, startingFiles);
  const env = { ASSAY_FORGE_TOKEN: gitea.tokens.assay };
  const connecting = await assay(["connect", `${gitea.url}/${path}`, ...options], { api, env });
  expect(connecting.exitCode, connecting.stdout + connecting.stderr).toBe(0);

  async function notes() {
    const reviews = await repo.get("/pulls/1/reviews");
    const lists = await Promise.all(
      reviews.map(({ id }) => repo.get(`/pulls/1/reviews/${id}/comments`)),
    );
    return lists.flat().map(({ path, position: line, body }) => ({ path, line, body }));
  }
  const forge = {
    token: gitea.tokens.reviewer,
    push: (files) => commit("topic", files, "Mend the cart"),
    open: (title, body) => repo.post("/pulls", { head: "topic", base: "main", title, body }),
    check: (sha) => repo.post(`/statuses/${sha}`, { context: "ci", state: "success" }),
    comments: () => repo.get("/issues/1/comments"),
    notes,
    merged: async () => (await repo.get("/pulls/1")).merged,
  };
  const [connection] = (await api.get("/connections")).data;
  const deliveries = async () => (await api.get(`/connections/${connection.id}/deliveries`)).data;
  return { api, forge, repo, deliveries, said: connecting.stdout };
}

test("with webhooks, a pull request gets notes on its lines, and is fixed, merged and released", async () => {
  const { api, forge, deliveries, said } = await connected("hooked");
  expect(said).toMatch(/ok +webhook/);

  await reviewAndRelease(api, forge);
  // The list of deliveries is written in batches, a moment behind.
  const told = async () => (await deliveries()).map(({ name, outcome }) => `${name} ${outcome}`);
  await expect
    .poll(told)
    .toEqual(
      expect.arrayContaining([
        "pull_request.opened accepted",
        "pull_request.synchronized accepted",
        "issue_comment.created own_echo",
        "pull_request_comment.reviewed own_echo",
      ]),
    );
});

test("with webhooks off, polling does the same", async () => {
  const { api, forge, deliveries } = await connected("polled", "--no-webhook");
  await reviewAndRelease(api, forge, () => api.post("/projects/polled/poll"));
  expect(await deliveries()).toEqual([]);
});

test("a command on a note's line is answered in its thread, which a dispute still finds", async () => {
  const { api, forge, repo } = await connected("replied", "--no-webhook");
  await forge.push({ "src/a.js": "start();\ndebugger;\n" });
  await forge.open(
    "Start the shop",
    "The shop did not start, so this starts it on the first request.",
  );
  const bodies = async () => {
    await api.post("/projects/replied/poll");
    return (await forge.notes()).map(({ line, body }) => `${line} ${body}`);
  };
  const seen = () => expect.poll(bodies, { interval: 500 });
  const say = (body) =>
    repo.as(gitea.tokens.reviewer).post("/pulls/1/reviews", {
      event: "COMMENT",
      comments: [{ path: "src/a.js", new_position: 2, body }],
    });

  await seen().toHaveLength(1);
  await expect.poll(forge.comments).toHaveLength(1);
  await say("/assay why");
  await seen().toContainEqual(expect.stringMatching(/^2 \*\*A1\*\* comes from the practice/));
  await say("/assay wrong it is meant");
  await seen().toContainEqual(expect.stringMatching(/^2 \*\*Disputed/));
  expect(await forge.notes()).toHaveLength(4);
});
