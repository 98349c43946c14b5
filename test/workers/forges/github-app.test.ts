// biome-ignore-all lint/suspicious/noTemplateCurlyInString: workflows use this syntax themselves.
import { afterAll, expect, test } from "vitest";
import { manifestForm } from "../../../adapters/forges/services/github/manifest.ts";
import { signWebhook, startGitHub } from "../../servers/github.ts";
import { post } from "../../support/webhooks.ts";
import { newWorkspace } from "../../support/workspace.ts";

const github = await startGitHub();
afterAll(github.stop);
const { githubApp } = github;

/** What the browser does: confirm the form on GitHub, and come back. */
function confirm({ url, manifest }, state = new URL(url).searchParams.get("state")) {
  const order = JSON.parse(manifest);
  const query = new URLSearchParams({ code: githubApp.confirm(order), state });
  return fetch(`${order.redirect_url}?${query}`, { redirect: "manual" });
}

const writes = ({ manifest }) =>
  Object.entries(JSON.parse(manifest).default_permissions).flatMap(([name, level]) =>
    level === "read" ? [] : name,
  );

test("an app is read-only unless posting is chosen, and can never push", async () => {
  const api = await newWorkspace();
  const form = await api.post("/github-apps", { site: github.url, organization: "acme" });
  expect(form.url).toContain(`${github.url}/organizations/acme/settings/apps/new?state=`);
  expect(writes(form)).toEqual([]);

  const posting = await api.post("/github-apps", { site: github.url, posting: true });
  expect(writes(posting)).toEqual(["pull_requests", "issues", "checks"]);
});

test("a manifest names a webhook only where GitHub could reach it", async () => {
  const form = await (await newWorkspace()).post("/github-apps", { site: github.url });
  expect([form.webhooks, JSON.parse(form.manifest).hook_attributes]).toEqual([false, undefined]);

  const webhookUrl = "https://assay.example/webhooks/con_1";
  const { manifest } = manifestForm({ site: github.url, webhookUrl }, "state");
  expect(JSON.parse(manifest)).toMatchObject({ hook_attributes: { url: webhookUrl } });
});

test("a registered app reaches its repositories, follows installations, and is diagnosed", async () => {
  const api = await newWorkspace();
  const form = await api.post("/github-apps", { site: github.url });
  const back = await confirm(form);
  expect([back.status, back.headers.get("location")]).toEqual([
    303,
    "https://github.example/apps/assay-app/installations/new",
  ]);
  expect((await confirm(form)).status).toBe(410);

  const [connection] = (await api.get("/connections")).data;
  expect(connection.credential).toBe("app");
  const workflow = [
    "# ${{ secrets.IN_A_COMMENT }}",
    "run: npx assay runner --once",
    "env: { A: ${{ secrets.ASSAY_TOKEN }}, B: ${{ secrets.agent_key }}, C: ${{ secrets.GITHUB_TOKEN }} }",
  ];
  const repo = github.createRepository("acme/shop", {
    ".github/workflows/agent.yml": workflow.join("\n"),
    ".github/workflows/ci.yml": "run: deploy ${{ secrets.NOT_OURS }}",
  });
  repo.secrets = ["AGENT_KEY"];
  await api.post("/projects", { slug: "shop", connectionId: connection.id, repository: repo.path });

  const { checks } = await api.get("/projects/shop/diagnosis");
  expect(checks.filter(({ state }) => state !== "ok")).toMatchObject([
    { check: "posting", detail: expect.stringContaining("write to pull requests") },
    { check: "webhook", detail: expect.stringContaining("No webhook has ever arrived") },
    { check: "runner's secrets", detail: expect.stringContaining("agent.yml uses ASSAY_TOKEN") },
  ]);
  expect(github.seen(/secrets\/./)).toEqual([]);

  const installation = { id: ++githubApp.installationId };
  const payload = { action: "created", installation, repositories: [{ id: repo.id }] };
  await post(connection.webhookUrl, signWebhook(githubApp.webhookSecret, "installation", payload));
  const before = github.requests.length;
  await api.get("/projects/shop/diagnosis");
  expect(github.requests[before].path).toBe(`/app/installations/${installation.id}/access_tokens`);
});

test("a return with a made-up state, or from someone who is no longer an admin, makes nothing", async () => {
  const api = await newWorkspace();
  const admin = await api.member("admin");
  const form = await admin.post("/github-apps", { site: github.url });
  expect((await confirm(form, "made-up")).status).toBe(410);

  await api.patch(`/members/${admin.id}`, { role: "author" });
  expect((await confirm(form)).status).toBe(410);
  expect((await api.get("/connections")).data).toEqual([]);
});
