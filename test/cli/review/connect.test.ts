import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { people, startGitHub } from "../../servers/github.ts";
import { startGitLab } from "../../servers/gitlab.ts";
import { assay } from "../../support/cli.ts";
import { newWorkspace } from "../../support/workspace.ts";

const conflicted = { "src/a.js": "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> topic\n" };

test("one command makes and tests the connection, project and webhook, and previews in private", async () => {
  const [api, github] = await Promise.all([
    newWorkspace({ feedbackMode: "automatic" }),
    startGitHub(),
  ]);
  const repo = github.createRepository("acme/Shop");
  await repo.openPull({ files: conflicted, title: "Merge the carts" });
  const connect = (...args) =>
    assay(["connect", `${github.url}/acme/Shop/pull/1`, ...args], {
      api,
      input: `${github.token}\n`,
    });

  const { exitCode, stdout } = await connect("--preview");
  expect(stdout).toContain("acme/Shop is now the project shop.");
  expect(stdout).toMatch(/ok +webhook +The last one arrived/);
  expect(stdout).toMatch(/1 recent pull request of shop.*costs nothing/);
  expect(stdout).toMatch(/Merge the carts: .*\n.* src\/a\.js:1 /);
  expect(exitCode).toBe(0);
  expect(github.seen(/^POST/).map(({ path }) => path)).toEqual(["/repos/acme/Shop/hooks"]);

  const again = JSON.parse((await connect("--json")).stdout);
  expect(again).toMatchObject({
    projects: [{ slug: "shop", made: false }],
    preview: { status: "estimated" },
  });
  expect([repo.hooks.length, (await api.get("/connections")).data.length]).toEqual([1, 1]);
});

test.each([
  ["--post", "approve_first", "delivered"],
  ["--no-post", "automatic", "awaiting_approval"],
])(
  "with %s, the newest open pull request is reviewed at once",
  async (flag, feedbackMode, status) => {
    const [api, github] = await Promise.all([newWorkspace({ feedbackMode }), startGitHub()]);
    const repo = github.createRepository("acme/shop");
    await repo.openPull({ files: conflicted, title: "Older" });
    const pull = await repo.openPull({ files: conflicted, title: "Merge the carts" });
    await (await repo.openPull({ files: conflicted, title: "Closed" })).close();

    const args = ["connect", `${github.url}/acme/shop`, "--no-webhook", "--no-preview", flag];
    const { exitCode, stdout } = await assay(args, { api, input: github.token });
    expect(stdout).toMatch(
      /Reviewing pull request 2 of shop.*\n\nMerge the carts: .*\n.* src\/a\.js:1 /,
    );
    expect(exitCode).toBe(0);
    await expect.poll(async () => (await api.get("/feedback")).data[0]?.status).toBe(status);
    expect(pull.notes.length > 0).toBe(flag === "--post");
  },
);

test("a group gives a project for each repository that is included, subgroups too", async () => {
  const [api, gitlab] = await Promise.all([newWorkspace(), startGitLab()]);
  for (const path of ["acme/web-shop", "acme/old/web-shop", "acme/tools"])
    gitlab.createRepository(path);
  gitlab.createRepository("acme/web-gone").archived = true;

  const args = [
    "connect",
    `${gitlab.url}/acme`,
    "--include",
    "web-*",
    "--no-webhook",
    "--no-preview",
  ];
  const { exitCode } = await assay(args, { api, env: { ASSAY_FORGE_TOKEN: gitlab.token } });
  expect(exitCode).toBe(0);
  expect((await api.get("/projects")).data).toMatchObject([
    { slug: "web-shop", repository: "acme/web-shop" },
    { slug: "old-web-shop", repository: "acme/old/web-shop" },
  ]);
  expect(gitlab.seen(/^POST/)).toEqual([]);
});

test("a token that the forge rejects is named as the cause, and is not kept", async () => {
  const [api, github] = await Promise.all([newWorkspace(), startGitHub()]);
  const { exitCode, stderr } = await assay(["connect", `${github.url}/acme/shop`], {
    api,
    input: "ghp_wrong",
  });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining("Bad credentials")]);
  expect((await api.get("/connections")).data).toEqual([]);
});

test("a new token takes the place of a revoked one", async () => {
  const api = await newWorkspace();
  const { forge, connection } = await connectForge(api);
  forge.revoke();
  expect((await api.get("/projects/shop/diagnosis")).checks).toMatchObject([{ state: "problem" }]);

  const place = [`${forge.url}/acme/shop`, "--api-url", forge.url, "--no-webhook", "--no-preview"];
  const input = forge.issueToken(people.assay);
  expect((await assay(["connect", ...place], { api, input })).exitCode).toBe(0);
  expect((await api.get("/connections")).data).toMatchObject([
    { id: connection.id, brokenAt: null },
  ]);
});

test.each(["the same", "another"])(
  "%s token restores a connection that a move emptied",
  async (which) => {
    const api = await newWorkspace();
    const { forge, connection } = await connectForge(api);
    const folder = mkdtempSync(join(tmpdir(), "assay-move-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const run = async (args, input) =>
      expect(await assay(args, { api, input })).toMatchObject({ exitCode: 0 });
    const warnings = async () => {
      const { checks } = await api.get("/projects/shop/diagnosis");
      return checks.filter(({ state }) => state === "warning").map(({ check }) => check);
    };

    await api.put("/projects/shop/webhook");
    await expect.poll(warnings).not.toContain("webhook");

    await run(["workspace", "export", join(folder, "shop.gz")]);
    await run(["api", "DELETE", `?confirm=${api.slug}&reason=moved`]);
    await run(["workspace", "import", join(folder, "shop.gz")]);
    expect(await warnings()).toContain("credential");

    const place = [
      `${forge.url}/acme/shop`,
      "--api-url",
      forge.url,
      "--no-webhook",
      "--no-preview",
    ];
    await run(
      ["connect", ...place],
      which === "another" ? forge.issueToken(people.assay) : forge.token,
    );
    expect((await api.get("/connections")).data).toMatchObject([
      { id: connection.id, credential: "token" },
    ]);
    expect(await warnings()).toEqual(expect.arrayContaining(["posting", "webhook"]));
    expect(await warnings()).not.toContain("credential");
  },
);

test("the doctor names a missing permission, a model that fails and a webhook that never arrived", async () => {
  const api = await newWorkspace();
  const { forge, connection } = await connectForge(api);
  const permissions = { contents: "read", pull_requests: "read", issues: "read", actions: "read" };
  await api.patch(`/connections/${connection.id}`, {
    token: forge.issueToken(people.assay, permissions),
  });
  forge.fault(/completions/, { status: 401, times: 9 });
  await api.post("/models", { slug: "main", protocol: "openai", baseUrl: forge.url, model: "any" });

  const { exitCode, stdout } = await assay(["doctor"], { api });
  expect(stdout).toMatch(/ok +script isolation/);
  expect(stdout).toMatch(/problem +checks +The credential lacks permission to read checks/);
  expect(stdout).toMatch(/problem +call +It has no API key/);
  expect(stdout).toMatch(/warning +webhook +No webhook has ever arrived/);
  expect(exitCode).toBe(1);
});
