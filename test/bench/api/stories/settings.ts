import { people } from "../../../servers/forge/repository.ts";
import { apiClient, createWorkspace } from "../../../support/api.ts";
import { scratchFolder } from "../../../support/cli.ts";
import { until } from "../../../support/until.ts";

async function members({ write, fresh }) {
  const { id } = await write("createMember", [], { name: fresh("Member"), role: "author" });
  await write("updateMember", id, { role: "admin" });
  await write("inviteMember", id);
  await write("revokeToken", (await write("createToken", [], { kind: "member", member: id })).id);
  await write("resetSignIn", id);
  await write("removeMember", id);
  await write("erasePerson", [], { member: id });
  await write("createOperatorLink");
}

async function workspace({ write, fresh, project }) {
  await write("updateWorkspace", [], { name: fresh("Shop") });
  await write("updateRetention", [], { workDays: 500 });
  await write("updateBudget", [], { dailyReviewsPerItem: 50 });
  await write("updateProjectBudget", project.slug, { monthlyTokens: 1e9 });
}

async function forges(site) {
  const { write, forge } = site;
  const slug = site.fresh("store");
  const repo = forge.createRepository(`acme/${slug}`);
  const access = { forge: forge.forge, apiUrl: forge.apiUrl, token: forge.token };
  const { id } = await write("createConnection", [], access);
  await write("updateConnection", id, { token: forge.token });
  const account = { member: site.spareMemberId, login: people.reviewer.login };
  await write("linkForgeAccount", id, account);
  await write("unlinkForgeAccount", [id, people.reviewer.id]);
  await write("beginGithubApp", [], { site: forge.url });

  await write("createProject", [], { slug, connectionId: id, repository: repo.path });
  await write("updateProject", slug, { lanes: 2 });
  await write("setWebhook", slug);
  await write("runPoll", slug, {});
  await write("deleteProject", slug, undefined, { query: { confirm: slug } });
  await site.server.sweep();
  await write("removeConnection", id);
}

async function models(site) {
  const { write, model } = site;
  const slug = site.fresh("model");
  await write("createModel", [], model.setting({ slug }));
  await write("updateModel", slug, { contextTokens: 100_000 });
  await write("tryModel", slug);
  await write("assignModel", ["compose", "standard"], { model: slug });
  await write("unassignModel", ["compose", "standard"]);
  await write("removeModel", slug);
  await write("updatePool", site.ids.pools, { maximum: 32 });
}

async function notices({ write, url }) {
  const { id } = await write("createNoticeHook", [], { url: `${url}/browser-faults` });
  await write("testNoticeHook", id);
  await write("removeNoticeHook", id);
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
  await site.write("retryDeadLetter", letter.id);
}

/** One page of each part of an export. */
async function exporting({ write, slug }) {
  await write("getArchive", slug);
  await write("getArchiveRows", [slug, "items"]);
  await write("listArchiveBlobs", slug);
}

/** An export grows with what it holds, so a small workspace beside the site's is moved. */
async function archives(site) {
  const { write, server } = site;
  const slug = site.fresh("moved");
  await write("createWorkspace", [], { slug, name: "Moved" });
  const operator = apiClient(site.url, site.adminToken);
  const header = await operator.get(`/v1/exports/${slug}`);
  const tables = [];
  for (const table of header.tables)
    tables.push([table, (await operator.get(`/v1/exports/${slug}/tables/${table}`)).data]);
  await write("deleteWorkspace", [], undefined, { slug, query: { confirm: slug } });

  const { id } = await until(async () => {
    await server.sweep();
    return write("beginImport", [], header).catch(() => null);
  });
  for (const [table, rows] of tables)
    if (rows.length > 0) await write("importRows", [id, table], { rows });
  const headers = { "content-type": "application/octet-stream" };
  await write("importBlob", [id, "evidence", "a".repeat(64)], "A report.", { headers });
  await write("finishImport", id);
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
