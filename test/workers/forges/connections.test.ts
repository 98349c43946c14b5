import { afterAll, describe, expect, test } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { people, signWebhook, startGitHub } from "../../servers/github.ts";
import { post } from "../../support/webhooks.ts";
import { newWorkspace } from "../../support/workspace.ts";

const github = await startGitHub();
afterAll(github.stop);
const place = { forge: "github", apiUrl: github.url };
const unhurried = { quietWindowMs: 86_400_000, quietWindowCapMs: 86_400_000 };

describe("connections", () => {
  test("a credential is shown in no reply, and the webhook secret only when it is issued", async () => {
    const api = await newWorkspace();
    const made = await api.post("/connections", { ...place, token: ` ${github.token}\n` });
    expect(made.webhookUrl).toBe(`${api.server.url}/webhooks/${made.id}`);

    const later = [made, await api.get("/connections"), await api.get("/audit")];
    expect(JSON.stringify(later)).not.toContain(github.token);
    expect(JSON.stringify(later.slice(1))).not.toContain(made.webhookSecret);
  });

  test.each([
    [{ forge: "gitea" }, "apiUrl"],
    [{ ...place, token: "two words" }, "token"],
    [{ ...place, app: { id: 1, privateKey: "not a key" } }, "app.privateKey"],
    [{ ...place, forge: "gitlab", app: { id: 1, privateKey: "" } }, "only GitHub has apps"],
  ])("%j is refused, naming %s", async (body, named) => {
    const { status, body: problem } = await (await newWorkspace()).send(
      "POST",
      "/connections",
      body,
    );
    expect([status, problem.detail]).toEqual([400, expect.stringContaining(named)]);
  });

  test("a revoked token marks the connection as broken, until it is replaced", async () => {
    const api = await newWorkspace();
    github.createRepository("acme/revoked");
    const { id } = await api.post("/connections", { ...place, token: "ghp_revoked" });
    const project = { slug: "shop", connectionId: id, repository: "acme/revoked" };

    const refused = await api.send("POST", "/projects", project);
    expect(refused.body.code).toBe("forge_revoked");
    expect((await api.get(`/connections/${id}`)).brokenAt).not.toBeNull();

    expect(await api.patch(`/connections/${id}`, { token: github.token })).toMatchObject({
      brokenAt: null,
    });
    expect((await api.post("/projects", project)).repositoryId).toMatch(/^\d+$/);
    expect((await api.send("DELETE", `/connections/${id}`)).body.code).toBe("connection_in_use");
  });

  test("an admin links an account by its login, to one member at a time", async () => {
    const api = await newWorkspace();
    const { id } = await api.post("/connections", { ...place, token: github.token });
    const [one, other] = [await api.member("author"), await api.member("author")];
    const accounts = `/connections/${id}/accounts`;

    const link = await api.post(accounts, { member: one.id, login: "reviewer" });
    expect(link).toEqual({
      accountId: String(people.reviewer.id),
      login: "reviewer",
      memberId: one.id,
    });
    const again = await api.send("POST", accounts, { member: other.id, login: "reviewer" });
    expect(again.body.code).toBe("account_linked");

    await api.delete(`${accounts}/${link.accountId}`);
    expect((await api.get(accounts)).data).toEqual([]);
  });

  test("recent deliveries say what became of each, and one that is not signed leaves no trace", async () => {
    const api = await newWorkspace(unhurried);
    const { repo, connection } = await connectForge(api, { server: github, slug: "deliveries" });
    await post(connection.webhookUrl, signWebhook("another secret", "fork", {}));
    const issue = await repo.openIssue();
    await issue.comment("<!-- assay:summary -->", people.assay);
    await github.send(repo, "star", { action: "created" });
    await repo.rename("other/name");
    const stray = github.createRepository("acme/stray");
    stray.hooks = repo.hooks;
    await stray.openIssue();

    const listed = async () =>
      (await api.get(`/connections/${connection.id}/deliveries`)).data.toReversed();
    await expect.poll(listed).toMatchObject([
      { name: "issues.opened", outcome: "accepted", itemIds: [expect.any(String)] },
      { name: "issue_comment.created", outcome: "own_echo" },
      { name: "star.created", outcome: "event_not_used" },
      { name: "repository.renamed", outcome: "applied" },
      { repository: "acme/stray", outcome: "no_project" },
    ]);
    expect(await api.get("/projects/deliveries")).toMatchObject({ repository: "other/name" });
  });
});

describe("projects", () => {
  test("its creator judges it, and given the repository's id the forge is not asked", async () => {
    const api = await newWorkspace();
    const before = github.requests.length;
    const { project } = await connectForge(api, { server: github, slug: "quiet" });
    expect(project).toMatchObject({ judges: [(await api.get("/me")).id], lanes: 3 });
    expect(github.requests).toHaveLength(before);

    const { connectionId, repositoryId } = project;
    const twin = await api.send("POST", "/projects", { slug: "twin", connectionId, repositoryId });
    expect(twin.body.code).toBe("repository_taken");
    expect((await api.send("POST", "/projects", { slug: "quiet" })).body.code).toBe("slug_taken");
    const moved = await api.send("PATCH", "/projects/quiet", { repositoryId: "1" });
    expect(moved.body.code).toBe("repository_fixed");
  });

  test("a reader sees only the projects granted, and cannot be a judge", async () => {
    const api = await newWorkspace();
    const reader = await api.member("reader");
    await api.post("/projects", { slug: "closed" });
    await api.post("/projects", { slug: "open", readers: [reader.id] });
    expect((await reader.get("/projects")).data).toMatchObject([{ slug: "open", judges: [] }]);

    const judged = await api.send("PATCH", "/projects/open", { judges: [reader.id] });
    expect(judged.body.code).toBe("reader_cannot_judge");
    expect(await api.patch("/projects/open", { readers: [], lanes: 5 })).toMatchObject({
      lanes: 5,
    });
    expect((await reader.get("/projects")).data).toEqual([]);
  });

  test("another workspace's connection or member cannot be named", async () => {
    const [api, other] = await Promise.all([newWorkspace(), newWorkspace()]);
    const { id: connectionId } = await other.post("/connections", place);
    const judges = [(await other.get("/me")).id];
    for (const fields of [{ connectionId, repositoryId: "1" }, { judges }]) {
      expect((await api.send("POST", "/projects", { slug: "shop", ...fields })).status).toBe(404);
    }
  });
});
