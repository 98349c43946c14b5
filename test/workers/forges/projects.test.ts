import { expect, test } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { startGitHub } from "../../servers/github.ts";
import { startGitLab } from "../../servers/gitlab.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { fillIn } from "../console/html.ts";
import { adminAt, signedIn } from "../console/visitor.ts";
import { newBoard } from "../ledger/board.ts";
import { witnessedBoard } from "../witness/witnessed.ts";

test("a project's page saves its own settings, and those of the witness's panel", async () => {
  const { api } = await newBoard();
  const browser = await signedIn(api, (await api.get("/me")).id);
  const page = `/w/${api.slug}/projects/shop`;

  await fillIn(browser, page, "save", { lanes: "5" });
  await fillIn(browser, page, "witness", { targetBranch: "release" });

  expect(await api.get("/projects/shop")).toMatchObject({ lanes: 5 });
  expect(await api.get("/projects/shop/witness")).toMatchObject({ targetBranch: "release" });
});

test.each([
  ["GitHub", startGitHub],
  ["GitLab", startGitLab],
])(
  "deleting a project on %s removes its work, tokens and webhook, and frees its names",
  async (_, start) => {
    const api = await newWorkspace({ feedbackMode: "off" });
    const { repo, project } = await connectForge(api, {
      server: await start(),
      files: { "a.txt": "a\n" },
    });
    const runner = await api.agent("runner", "shop");
    await repo.openPull({ files: { "a.txt": "b\n" } });
    await api.post("/requirements", { project: "shop", title: "T", objective: "O" });
    const admin = await adminAt(api);

    expect((await admin.submit("/projects/shop", "delete", { confirm: "yes" })).status).toBe(400);
    const { words } = await admin.submit("/projects/shop", "delete", { confirm: "shop" });
    expect(words).toContain("Its webhook is removed");
    expect(repo.hooks).toEqual([]);
    for (const list of ["/projects?deleted=include", "/items?kind=work", "/requirements"]) {
      expect((await api.get(list)).data, list).toEqual([]);
    }
    expect((await runner.send("GET", "/projects")).status).toBe(401);

    const { connectionId, repository } = project;
    const again = await api.post("/projects", { slug: "shop", connectionId, repository });
    expect(again.id).not.toBe(project.id);
  },
);

test("a deleted project's constats are kept, with the forge down, until it is deleted again", async () => {
  const { api, forge, atDoor, judge, draft } = await witnessedBoard();
  const { requirement } = await atDoor();
  await judge(requirement, "accept");
  await draft();
  const { url } = await api.post("/projects/shop/constats/1/links");
  forge.stop();

  const { webhook, kept } = await api.delete("/projects/shop?confirm=shop");
  expect([webhook, kept.constats]).toEqual(["left", 1]);
  expect((await api.get("/projects")).data).toEqual([]);
  expect((await api.get("/requirements")).data).toMatchObject([{ id: requirement.id }]);
  await api.post("/projects", { slug: "shop" });
  expect(await (await fetch(url)).text()).toContain("Signature checked");
  const admin = await adminAt(api);
  expect(await admin.read("/constats")).toContain(requirement.title);
  for (const path of [
    "",
    "/requirements",
    `/requirements/${requirement.id}`,
    `/projects/${kept.project}/constats/1`,
  ]) {
    expect((await admin.open(path)).status, path).toBe(200);
  }

  await admin.submit(`/projects/${kept.project}`, "delete", { confirm: kept.project });
  expect((await fetch(url)).ok).toBe(false);
  expect((await api.get("/projects?deleted=include")).data).toMatchObject([{ slug: "shop" }]);
});

test("a repository is one project, which moves with its webhook and can be disconnected", async () => {
  const api = await newWorkspace();
  const { forge, repo } = await connectForge(api);
  const other = await api.post("/connections", {
    forge: "github",
    apiUrl: forge.apiUrl,
    token: forge.token,
  });
  const admin = await adminAt(api);

  const twin = { slug: "twin", connectionId: other.id, repository: repo.path };
  expect((await admin.submit("/projects", "create", twin)).words).toContain(
    "the project shop already",
  );

  const stray = forge.createRepository("acme/stray").path;
  expect((await admin.submit("/projects/shop", "move", { repository: stray })).status).toBe(409);
  await admin.submit("/projects/shop", "move");
  expect(repo.hooks).toMatchObject([{ url: other.webhookUrl }]);

  await admin.submit("/projects/shop", "disconnect");
  expect(repo.hooks).toEqual([]);
  expect(await api.get("/projects/shop")).toMatchObject({ connectionId: null });
});

test("Connect refuses a made-up token and the wrong forge, and only a proven one is ticked", async () => {
  const [api, { apiUrl, token }] = await Promise.all([newWorkspace(), startGitHub()]);
  const admin = await adminAt(api);
  const connect = (fields) =>
    admin.submit("/connections", "create", { forge: "github", apiUrl, token, ...fields });

  expect((await connect({ token: "made-up" })).words).toContain("GitHub rejects it");
  for (const fields of [{ forge: "gitlab" }, { forge: "gitea", token: "" }]) {
    expect((await connect(fields)).words).toMatch(/answers as Git|is a GitHub/);
  }
  expect((await api.get("/connections")).data).toEqual([]);

  const unproven = await api.post("/connections", { forge: "github", apiUrl, token: "made-up" });
  expect(await admin.read("")).toContain("0 of 5 done");
  const replaced = await admin.submit(`/connections/${unproven.id}`, "replace", { token: "other" });
  expect(replaced.status).toBe(400);
  expect((await connect()).status).toBe(200);
  expect(await admin.read("")).toContain("1 of 5 done");
});

test("the webhook check says one thing, and a replaced secret undoes its OK", async () => {
  const api = await newWorkspace();
  const { connection } = await connectForge(api, { files: { "a.txt": "a\n" } });
  const [admin, page] = [await adminAt(api), "/projects/shop/diagnosis"];
  const works = /test arrived.*Webhook The last one arrived at \S+ OK/;

  expect((await admin.submit(page, "webhook")).words).toMatch(works);
  await admin.submit(`/connections/${connection.id}`, "replace", { webhookSecret: "a new one" });
  expect(await admin.read(page)).toMatch(/Webhook The secret was replaced/);
  expect((await admin.submit(page, "webhook")).words).toMatch(works);
});
