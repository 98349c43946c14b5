import { expect, test } from "vitest";
import { projectAt } from "../../cli/forges/project.ts";
import { ApiClient } from "../../cli/platform/client/client.ts";
import { connectForge } from "../servers/forge/connect.ts";
import { startGitLab } from "../servers/gitlab.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";
import { newWorkspace } from "../support/workspace.ts";
import { boardOf, newBoard } from "../workers/ledger/board.ts";
import { flaws, newTeam, ownNotes, withoutMarker } from "../workers/review/feedback/team.ts";
import { witnessedBoard } from "../workers/witness/witnessed.ts";

test("the project is the one whose repository the clone is of", async () => {
  const api = await newWorkspace();
  const shop = await connectForge(api);
  const till = await connectForge(api, { slug: "till", server: shop.forge });
  await connectForge(api, { slug: "deep", path: "big/acme/shop", server: await startGitLab() });
  await (await boardOf(api, shop.project)).draft({ title: "Of the shop" });
  await (await boardOf(api, till.project)).draft({ title: "Of the till" });

  const client = new ApiClient({ server: api.server.url, workspace: api.slug, token: api.token });
  const found = (...urls) => projectAt(client, urls);
  expect(await found("git@work-alias:Acme/Shop.git")).toBe("shop");
  expect(await found("ssh://git@example.com:2222/big/acme/shop")).toBe("deep");
  expect(await found("https://example.com/me/till", "https://u:p@example.com/acme/till/")).toBe(
    "till",
  );
  expect(await found("https://example.com/other/acme/shop", "/srv/acme/shop")).toBeNull();

  const clone = createRepository();
  clone.git("remote", "add", "origin", `${shop.forge.url}/acme/till.git`);
  const said = async (...args) => (await assay(args, { api, cwd: clone.folder })).stdout;
  expect(await said("req", "show", "REQ-1")).toContain("Of the till");
  expect(await said("req", "show", "shop:REQ-1")).toContain("Of the shop");
  expect(await said("req", "list")).not.toContain("Of the shop");
  expect(await said("req", "list", "--all-projects")).toContain("Of the shop");
  expect(await said("ledger", "export")).toContain("Of the shop");
  expect(await said("constats", "list")).toContain("Nothing has been accepted");
});

test("members, tokens and notices are managed by verbs, and `logout` forgets the login", async () => {
  const { api } = await newBoard();
  const said = async (...args) => (await assay(args, { api })).stdout;
  const { id } = JSON.parse(await said("members", "add", "Second judge", "--json"));
  await said("members", "judge", "second judge");
  expect((await api.get("/projects/shop")).judges).toHaveLength(2);

  const token = await said("tokens", "create", "member", "--member", "Second judge");
  expect(await api.as(token).get("/me")).toMatchObject({ id, role: "author" });
  const env = { XDG_CONFIG_HOME: scratchFolder() };
  await assay(["login", api.server.url, "--workspace", api.slug], { env, input: token });
  const [, tokenId] = /^(\S+) +member/m.exec((await assay(["tokens", "list"], { env })).stdout);
  await assay(["logout"], { env });
  expect((await assay(["tokens", "list"], { env })).stderr).toContain("Run `assay login`");
  await said("tokens", "revoke", tokenId);
  expect((await api.as(token).send("GET", "/me")).body.code).toBe("token_revoked");
  const named = await said("tokens", "create", "runner", "--name", "Build box");
  expect(await said("tokens", "revoke", "Build box")).toBe("Revoked.");
  expect((await api.as(named).send("GET", "/me")).body.code).toBe("token_revoked");

  await said(
    "notices",
    "add",
    `${api.server.url}/nowhere`,
    "--kinds",
    "door_open",
    "runner_silent",
  );
  const [hook] = (await api.get("/notice-hooks")).data;
  expect(hook.kinds).toEqual(["door_open", "runner_silent"]);
  expect((await assay(["notices", "test", hook.id], { api })).exitCode).toBe(1);
});

test("a member is changed, invited and removed by name", async () => {
  const api = await newWorkspace();
  const members = (...args) => assay(["members", ...args], { api });
  const { id } = await api.post("/members", { name: "Newcomer", role: "author" });
  const listed = async () => (await api.get("/members")).data.find((one) => one.id === id);

  await members("set", "newcomer", "--role", "reader", "--name", "Auditor");
  expect(await listed()).toMatchObject({ name: "Auditor", role: "reader" });

  const { stdout: link } = await members("invite", "Auditor");
  expect(new URL(link).origin).toBe(new URL(api.base).origin);
  expect((await fetch(link)).status).toBe(200);

  expect((await members("remove", "Newcomer")).stderr).toContain('No member "Newcomer"');
  await members("remove", "Auditor");
  expect(await listed()).toBeUndefined();
});

async function acceptedWork() {
  const board = await witnessedBoard();
  const { requirement, pull } = await board.atDoor();
  await board.judge(requirement, "accept");
  const env = { ASSAY_FORGE_TOKEN: board.forge.token };
  const release = (verb) => assay(["releases", verb, "REQ-1"], { api: board.api, env });
  return { board, requirement, pull, release };
}

test("a release that waits for a person is queued again, and merged", async () => {
  const { board, release } = await acceptedWork();
  const { id } = await board.runner.post("/projects/shop/releases/take");
  const report = { outcome: "waiting_for_person", reason: "It needs an approval." };
  await board.runner.post(`/releases/${id}/report`, report);

  expect((await release("requeue")).stdout).toContain("REQ-1 is queued");
  const { stdout } = await release("merge");
  expect(stdout).toContain(`as ${board.repo.bare.tip("main").slice(0, 12)}`);
  expect(await board.releases()).toMatchObject([{ id, mergeCommit: board.repo.bare.tip("main") }]);
});

test("only a refused release is abandoned, which blocks its requirement", async () => {
  const { board, requirement, pull, release } = await acceptedWork();
  expect((await release("abandon")).stderr).toContain("queued");

  await pull.close();
  await board.releaseIs("refused");
  expect((await release("merge")).stderr).toContain("REQ-1 is accepted, and not merged");
  expect((await release("abandon")).exitCode).toBe(0);
  await board.reaches(requirement, "blocked");
});

test("feedback is listed as it would be posted, and only what is named is approved or rejected", async () => {
  const { api, open, sent, list } = await newTeam("approve_first");
  const pulls = [await open(flaws("major leak", "minor naming")), await open(flaws("major race"))];
  const [race, naming, leak] = await list("/feedback?status=awaiting_approval");

  const { stdout } = await assay(["feedback", "list"], { api });
  expect(stdout).toContain(leak.text.replaceAll(/^/gm, "| "));
  expect((await assay(["feedback", "approve"], { api })).stderr).toContain("Name the pieces");
  await assay(["feedback", "approve", leak.id, race.id], { api });
  await sent();
  expect(pulls.flatMap(ownNotes).map(withoutMarker)).toEqual([leak.text, race.text]);
  expect(await list("/feedback?status=awaiting_approval")).toMatchObject([{ id: naming.id }]);

  const rejected = await assay(["feedback", "reject", naming.id], { api });
  expect(rejected.stdout).toBe("Rejected 1 piece of feedback.");
  await sent();
  expect(await list("/feedback?status=rejected")).toMatchObject([{ id: naming.id }]);
  expect(pulls.flatMap(ownNotes)).toHaveLength(2);
});

test("the help is grouped by job, with the common verbs first", async () => {
  const { stdout } = await assay(["--help"]);
  expect(stdout).toMatch(/\n\nCheck a change, with no server:\n {2}review /);
  expect(stdout).toMatch(/judge it:\n {2}requirement .*\nSet up:.*\n {2}api /s);
});
