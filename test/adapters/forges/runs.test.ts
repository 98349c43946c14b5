import { afterAll, describe, expect, test } from "vitest";
import { openForge } from "../../../adapters/forges/open.ts";
import { startGitHub } from "../../servers/github.ts";
import { headPipeline } from "../../servers/gitlab/views.ts";
import { startGitLab } from "../../servers/gitlab.ts";

const [github, gitlab] = await Promise.all([startGitHub(), startGitLab()]);
afterAll(github.stop);
afterAll(gitlab.stop);

function on(server) {
  const repo = server.createRepository();
  const { forge: name, apiUrl, token } = server;
  const forge = openForge({ forge: name, apiUrl, token }, { id: `${repo.id}`, path: repo.path });
  const open = () => repo.openPull({ files: { "a.txt": `${repo.work.length}\n` } });
  async function states(head) {
    const all = [...(await forge.runs(head)), ...(await forge.checks(head)).checks];
    return [...new Set(all.map(({ name, state }) => `${name} ${state}`))].toSorted();
  }
  return { repo, forge, open, states };
}

describe("GitHub", () => {
  const { repo, open, states } = on(github);
  const failed = { conclusion: "failure" };

  test.each([
    ["a pass replaces a failure", [failed, {}], ["ci passed"]],
    ["a failure replaces a pass", [{}, failed], ["ci failed"]],
    ["a run in progress replaces a failure", [failed, { conclusion: null }], ["ci pending"]],
    ["a skipped run replaces nothing", [failed, { conclusion: "skipped" }], ["ci failed"]],
    ["another workflow stays", [{ name: "lint", ...failed }, {}], ["ci passed", "lint failed"]],
    ["another event's run stays", [{ event: "push", ...failed }, {}], ["ci failed", "ci passed"]],
  ])("%s", async (_, runs, expected) => {
    const { head } = await open();
    for (const run of runs) await repo.run(head, run);
    expect(await states(head)).toEqual(expected);
  });
});

describe("GitLab", () => {
  const { repo, forge, open, states } = on(gitlab);
  async function write({ head: commit }, conclusion) {
    const report = { commit, name: "assay/evidence", title: conclusion, text: "", url: null };
    expect(await forge.setCheck({ ...report, conclusion })).toBeNull();
  }

  test("an allowed failure is neutral, and a newer pipeline replaces an older one", async () => {
    const { head } = await open();
    await repo.run(head, { conclusion: "failure" });
    const run = await repo.run(head);
    await repo.check(head, "audit", "failure", { run, allowFailure: true });
    expect(await states(head)).toEqual(["audit skipped", "ci passed"]);
  });

  test.each([
    ["success", "passed", "success"],
    ["failure", "failed", "failed"],
  ])("our status holds a pipeline's %s, and is not read as CI", async (conclusion, state, end) => {
    const pull = await open();
    await repo.run(pull.head, { conclusion });
    for (const ours of ["pending", "failure"]) {
      await write(pull, ours);
      expect(headPipeline(repo, pull).status).toBe("running");
      expect(await states(pull.head)).toEqual([`ci ${state}`]);
    }
    await write(pull, "success");
    expect(headPipeline(repo, pull).status).toBe(end);
  });

  test("our status joins the merge request's pipeline, though a branch's is newer", async () => {
    const pull = await open();
    await repo.run(pull.head, { source: "merge_request_event", ref: "refs/merge-requests/1/head" });
    await repo.run(pull.head);
    await write(pull, "pending");
    expect(headPipeline(repo, pull).status).toBe("running");
    await write(pull, "neutral");
    expect(headPipeline(repo, pull).status).toBe("success");
  });

  test("our status makes no green pipeline where none ran, or where none could start", async () => {
    const pull = await open();
    await write(pull, "neutral");
    expect(headPipeline(repo, pull)).toBeNull();

    await repo.run(pull.head, { conclusion: "failure", job: false });
    await write(pull, "success");
    expect(headPipeline(repo, pull).status).toBe("failed");
  });
});
