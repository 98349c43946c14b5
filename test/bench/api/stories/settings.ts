import { people } from "../../../servers/forge/repository.ts";
import { apiClient, createWorkspace } from "../../../support/api.ts";
import { scratchFolder } from "../../../support/cli.ts";
import { until } from "../../../support/until.ts";

async function members({ call, fresh }) {
  const { id } = await call("createMember", [], { name: fresh("Member"), role: "author" });
  await call("updateMember", id, { role: "admin" });
  await call("inviteMember", id);
  await call("revokeToken", (await call("createToken", [], { kind: "member", member: id })).id);
  await call("resetSignIn", id);
  await call("removeMember", id);
  await call("erasePerson", [], { member: id });
  await call("createOperatorLink");
}

async function workspace({ call, fresh, project }) {
  await call("updateWorkspace", [], { name: fresh("Shop") });
  await call("updateRetention", [], { workDays: 500 });
  await call("updateBudget", [], { dailyReviewsPerItem: 50 });
  await call("updateProjectBudget", project.slug, { monthlyTokens: 1e9 });
}

async function forges(site) {
  const { call, forge } = site;
  const slug = site.fresh("store");
  const repo = forge.createRepository(`acme/${slug}`);
  const access = { forge: forge.forge, apiUrl: forge.apiUrl, token: forge.token };
  const { id } = await call("createConnection", [], access);
  await call("updateConnection", id, { token: forge.token });
  const account = { member: site.spareMemberId, login: people.reviewer.login };
  await call("linkForgeAccount", id, account);
  await call("unlinkForgeAccount", [id, people.reviewer.id]);
  await call("beginGithubApp", [], { site: forge.url });

  await call("findRepositories", id, undefined, { query: { path: repo.path } });
  await call("createProject", [], { slug, connectionId: id, repository: repo.path });
  await call("updateProject", slug, { lanes: 2 });
  await call("setWebhook", slug);
  await call("diagnoseProject", slug);
  await call("runPoll", slug, {});
  await call("deleteProject", slug, undefined, { query: { confirm: slug } });
  await site.server.sweep();
  await call("removeConnection", id);
}

async function models(site) {
  const { call, model } = site;
  const slug = site.fresh("model");
  await call("createModel", [], model.setting({ slug }));
  await call("updateModel", slug, { contextTokens: 100_000 });
  await call("tryModel", slug);
  await call("assignModel", ["compose", "standard"], { model: slug });
  await call("unassignModel", ["compose", "standard"]);
  await call("removeModel", slug);
  await call("updatePool", site.ids.pools, { maximum: 32 });
}

async function notices({ call, url }) {
  const { id } = await call("createNoticeHook", [], { url: `${url}/browser-faults` });
  await call("testNoticeHook", id);
  await call("removeNoticeHook", id);
}

/** An event that its item cannot take is set aside after some tries, which the clock is moved for. */
async function deadLetters(site) {
  const { server } = site;
  const address = {
    workspaceId: site.id,
    projectId: null,
    kind: "document",
    key: site.fresh("-/x"),
  };
  const events = [{ id: "a", name: "opened", data: { record: null } }];
  await server.control("deliver", { address, events });
  const letter = await until(async () => {
    await server.pass(30_000);
    return (await site.get("/dead-letters")).data[0];
  });
  await site.call("retryDeadLetter", letter.id);
}

/** One page of each part of an export. */
async function exporting({ call, slug }) {
  await call("getArchive", slug);
  await call("getArchiveRows", [slug, "items"]);
  await call("listArchiveBlobs", slug);
}

/** An export grows with what it holds, so a small workspace beside the site's is moved. */
async function archives(site) {
  const { call, server } = site;
  const slug = site.fresh("moved");
  await call("createWorkspace", [], { slug, name: "Moved" });
  const operator = apiClient(site.url, site.adminToken);
  const header = await operator.get(`/v1/exports/${slug}`);
  const tables = [];
  for (const table of header.tables)
    tables.push([table, (await operator.get(`/v1/exports/${slug}/tables/${table}`)).data]);
  await call("deleteWorkspace", [], undefined, { slug, query: { confirm: slug } });

  const { id } = await until(async () => {
    await server.sweep();
    return call("beginImport", [], header).catch(() => null);
  });
  for (const [table, rows] of tables)
    if (rows.length > 0) await call("importRows", [id, table], { rows });
  const headers = { "content-type": "application/octet-stream" };
  await call("importBlob", [id, "evidence", "a".repeat(64)], "A report.", { headers });
  await call("finishImport", id);
}

async function memberVerbs(site) {
  const { verb, project } = site;
  const name = site.fresh("Typed");
  const inProject = ["--project", project.slug];
  await verb("members add", name);
  await verb("members set", [name, "--role", "author"]);
  await verb("members invite", name);
  await verb("members judge", [name, ...inProject]);
  await verb("members reader", [site.spareMemberId, ...inProject]);
  await verb("members remove", name);
  await verb("tokens create", ["runner", "--name", name]);
  await verb("tokens revoke", (await site.post("/tokens", { kind: "runner" })).id);

  const env = { XDG_CONFIG_HOME: scratchFolder() };
  await verb("login", [site.url, "--workspace", site.slug], { env });
  await verb("logout", [], { env });
}

async function settingVerbs(site) {
  const { verb, model, forge } = site;
  const slug = site.fresh("typed");
  const { baseUrl, apiKey, model: name } = model.setting();
  await verb("models add", [slug, "--url", baseUrl, "--model", name, "--key-stdin"], {
    input: apiKey,
  });
  await verb("models set", [slug, "--context", 100_000]);
  await verb("models try", slug);
  await verb("models assign", ["compose", slug]);
  await site.delete("/model-assignments/compose/standard");
  await verb("models remove", slug);

  await verb("notices add", `${site.url}/browser-faults`);
  const [{ id }] = (await site.get("/notice-hooks")).data;
  await verb("notices test", id, { exitCodes: [0, 1] });
  await verb("notices remove", id);

  const repo = forge.createRepository(`acme/${slug}`);
  const options = ["--connection", site.connection.id, "--no-preview", "--no-post", "--no-review"];
  await verb("connect", [`${forge.url}/${repo.path}`, ...options]);
}

async function archiveVerbs({ verb, server, fresh }) {
  const [api, file] = [await createWorkspace(server), `${fresh("workspace")}.gz`];
  await verb("workspace export", file, { api });
  const { id } = await api.delete(`?confirm=${api.slug}`);
  await until(async () => {
    await server.sweep();
    const { data } = await apiClient(server.url, server.adminToken).get("/v1/deletions");
    return data.find((one) => one.id === id).finishedAt;
  });
  await verb("workspace import", file, { api });
}

export const writes = [
  members,
  workspace,
  forges,
  models,
  notices,
  exporting,
  archives,
  deadLetters,
];
export const typed = [memberVerbs, settingVerbs, archiveVerbs];
