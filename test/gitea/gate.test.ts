import { afterAll, expect, test } from "vitest";
import { assay } from "../support/cli.ts";
import { newWorkspace } from "../support/workspace.ts";
import { boardOf } from "../workers/ledger/board.ts";
import { junit } from "../workers/witness/witnessed.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

/** A project under the documented bot account, whose `main` requires Assay's check. */
async function protectedProject(name, context = "assay/evidence", settings = { publish: true }) {
  const api = await newWorkspace();
  const { path, commit, api: repo } = await createGiteaRepository(gitea, name, { "a.txt": "a\n" });
  const env = { ASSAY_FORGE_TOKEN: gitea.tokens.assay };
  const connecting = await assay(["connect", `${gitea.url}/${path}`], { api, env });
  expect(connecting.exitCode, connecting.stdout + connecting.stderr).toBe(0);
  await api.patch(`/projects/${name}/witness`, settings);
  await repo.as(gitea.tokens.owner).post("/branch_protections", {
    rule_name: "main",
    enable_status_check: true,
    status_check_contexts: [context],
  });

  async function open(body, files = { "b.txt": "b\n" }) {
    const head = await commit("topic", files);
    await repo.post(`/statuses/${head}`, { context: "ci", state: "success" });
    await repo.post("/pulls", { head: "topic", base: "main", title: "Add b", body });
    return head;
  }
  async function gate(head) {
    const { statuses } = await repo.get(`/commits/${head}/status`);
    const ours = statuses?.find((status) => status.context === context);
    return `${ours?.status}: ${ours?.description}`;
  }
  async function merge() {
    const { status, body } = await repo.send("POST", "/pulls/1/merge", { Do: "merge" });
    return status === 200 ? "merged" : body.message;
  }
  return { ...(await boardOf(api, await api.get(`/projects/${name}`))), open, commit, gate, merge };
}

test("a writer's token cannot merge before a judge accepts, and can afterwards", async () => {
  const { api, open, gate, merge, ...board } = await protectedProject("gated");
  const requirement = await board.approved();
  const head = await open(`Assay: ${requirement.reference}`);

  await expect.poll(() => gate(head)).toContain("is waiting for a judge");
  await expect.poll(merge).not.toMatch(/try again later/i);
  expect(await merge()).toMatch(/required status checks/i);
  expect(await gate(head)).toMatch(/^pending/);

  await expect
    .poll(async () => (await board.judge(requirement, "accept")).status)
    .toBeLessThan(300);
  await expect.poll(merge).toBe("merged");
});

test("a pull request that names no requirement is not held up", async () => {
  const { open, merge } = await protectedProject("free");
  await open("A small thing.");
  await expect.poll(merge).toBe("merged");
});

test("under the bot account the door holds no 403, and pushed reports support tests_pass", async () => {
  const { api, open, ...board } = await protectedProject("reported");
  const requirement = await board.approved();
  const lease = await board.claim();
  const head = await open("By a runner.");
  const reporter = await api.agent("reporter", "reported");
  const address = `${api.base}/projects/reported/commits/${head}/reports?name=junit.xml`;
  const headers = { authorization: `Bearer ${reporter.token}` };
  const pushed = await fetch(address, { method: "POST", headers, body: junit({ b: "passed" }) });
  expect(pushed.ok).toBe(true);

  await lease.finish({ head, pullRequest: 1, claims: [{ kind: "tests_pass" }] });
  await board.reaches(requirement, "validating");
  expect((await board.read(requirement)).door).toMatchObject({
    missing: [],
    claims: [{ kind: "tests_pass", standing: "supported" }],
  });
});

test("a required assay/review holds a merge until the problem is mended", async () => {
  const project = await protectedProject("reviewed", "assay/review", { reviewCheck: true });
  const { api, open, commit, gate, merge } = project;
  await api.patch("", { quietWindowMs: 0 });
  for (const { practice, enabled } of (await api.get("/practices?limit=200")).data) {
    if (enabled && practice !== "no-conflict-markers") {
      await api.patch(`/practices/${practice}`, { enabled: false });
    }
  }

  const head = await open("Adds b.", { "b.js": "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n" });
  await expect.poll(() => gate(head)).toMatch(/^failure: \d open problem/);
  await expect.poll(merge).toMatch(/required status checks/i);

  const mended = await commit("topic", { "b.js": "b\n" });
  await expect.poll(() => gate(mended)).toMatch(/^success: No open problem/);
  await expect.poll(merge).toBe("merged");
});
