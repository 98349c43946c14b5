import { writeCursor } from "../../core/platform/api/shapes.ts";
import { apiClient } from "../support/api.ts";
import { advanceRequirement } from "../support/filled.ts";
import { until } from "../support/until.ts";

const firstOf = async (api, path) => (await api.get(path)).data[0];

/** For each list in a path, the ids that its requests take in turn. */
async function idsOf(filled, operator) {
  const { ids, slug, project, forgeProject, forge, verifiedId } = filled;
  const hook = await filled.post("/notice-hooks", { url: `${forge.apiUrl}/notices` });
  const conversation = await filled.as(filled.tokens.admin).post("/conversations", {});
  const turn = await filled
    .as(filled.tokens.admin)
    .post(`/conversations/${conversation.id}/turns`, { question: "What should I work on?" });
  const draft = await filled.post("/requirements", {
    project: project.slug,
    title: "Build vouchers",
    objective: "The shop has vouchers.",
  });
  const context = await filled.post(`/requirements/${draft.id}/context`, { text: "Ten percent." });
  await filled.post("/feedback/approve", { ids: [ids.feedback] });
  const action = await until(() => firstOf(filled, "/actions"));
  const release = await firstOf(filled, `/projects/${project.id}/releases`);
  const blob = await firstOf(operator, `/v1/exports/${slug}/blobs`);

  const header = await operator.get(`/v1/exports/${slug}`);
  const copy = { ...header.workspace, id: "wsp_copy", slug: "copy" };
  const opened = await operator.post("/v1/imports", { ...header, workspace: copy });

  const single = {
    ...ids,
    workspaces: slug,
    exports: slug,
    imports: opened.id,
    "notice-hooks": hook.id,
    conversations: conversation.id,
    turns: turn.id,
    context: context.digest,
    actions: action.id,
    releases: release?.id,
    commits: "1".repeat(40),
    tables: "members",
    shelf: blob.shelf,
    blob: blob.name,
    purpose: "review",
    tier: "standard",
  };
  return {
    ...Object.fromEntries(Object.entries(single).map(([list, id]) => [list, id && [id]])),
    projects: [project.id, forgeProject.id],
    requirements: [draft.id, ids.requirements, verifiedId],
  };
}

/** Operations that spoil or end what others need, in the order in which they can be spared. */
const late = [
  /^(offerCheck|heartbeat)Attempt$/,
  /^(checkpoint|finish|fail|handBack)Attempt$|^giveVerdict$|^finishImport$/,
  /^(withdraw|cancel|abandon|revise)/,
  /^update(Connection|Model|Project|Member)$/,
  /^(unassign|unlink|reset|removeContext|removeException)/,
  /^(remove|revoke|delete)(?!Member|Project|Connection|Workspace)/,
  /^(removeMember|deleteProject)$/,
  /^(erasePerson|(delete|remove)Connection)$/,
  /^deleteWorkspace$/,
];
const firstRemoval = 6;

function stageOf({ method, operationId }) {
  return method === "GET" ? 0 : late.findIndex((names) => names.test(operationId)) + 2;
}

/** An attempt ends once, so each operation that ends one gets its own. */
async function leasesOf(filled) {
  const { project, tokens } = filled;
  const judge = await filled.as(tokens.admin).get("/me");
  await filled.patch(`/projects/${project.id}`, { lanes: 10, judges: [judge.id] });

  const leases = {};
  for (const ending of ["finish", "fail", "handBack"]) {
    const runner = filled.as(tokens.runner);
    const { lease } = await advanceRequirement(filled, runner, project.slug, ending, "building");
    leases[`${ending}Attempt`] = lease;
  }
  return leases;
}

/** Who calls which operation, in what order, and with which real values. */
export async function planFor(filled, routes) {
  const { server, tokens, ids: first } = filled;
  const ids = await idsOf(filled, apiClient(server.url, server.adminToken));
  const leases = await leasesOf(filled);

  function turnsOf({ operationId, path, access, method }) {
    const lease = leases[operationId] ?? { token: tokens.attempt, attemptId: first.attempts };
    const tokenOf = {
      ...tokens,
      attempt: lease.token,
      operator: server.adminToken,
      public: "none",
    };
    const byName = { ...ids, attempt: [lease.attemptId] };
    const places = [...path.matchAll(/(?<=([^/]+))\/\{(\w+)\}/g)];
    const real = places
      .map(([, list, name]) => [name, byName[name] ?? ids[list]])
      .filter(([, values]) => values);
    const turn = (name, caller, only, parameters = real) => ({
      name,
      operation: operationId,
      token: tokenOf[caller],
      path: Object.fromEntries(parameters),
      only,
    });

    const caller = access.includes("admin") ? "admin" : access[0];
    const own = turn(caller, caller, null);
    return {
      first: [
        turn("runner", "runner", access.includes("runner") ? null : 1),
        ...(real.length > 1 ? [turn("made-up ids", caller, 2, real.slice(0, 1))] : []),
        own,
      ],
      again: method === "GET" ? [turn("after the writes", caller, 2)] : [],
    };
  }

  const inStages = (from, to) =>
    routes
      .filter((route) => stageOf(route) >= from && stageOf(route) <= to)
      .toSorted((a, b) => stageOf(a) - stageOf(b))
      .map(turnsOf);
  const early = inStages(0, firstRemoval - 1);

  return {
    turns: [
      ...early.flatMap((turns) => turns.first),
      ...early.flatMap((turns) => turns.again),
      ...inStages(firstRemoval, Infinity).flatMap((turns) => turns.first),
    ],
    /** Values for fields and filters, by their names. */
    known: {
      project: [filled.forgeProject.slug, filled.project.slug],
      item: ids.items,
      review: ids.reviews,
      requirement: ids.requirements,
      member: ids.members,
      connectionId: ids.connections,
      practice: ids.practices,
      practices: ids.practices,
      model: ids.models,
      cursor: [[0], ["a"], ["a", 1, "b"]].map(writeCursor),
      cron: ["0 6 1 1 *"],
      timezone: ["Europe/Paris"],
      epoch: [1],
      criterion: [1],
      ids: [first.feedback],
      baseUrl: [filled.model.url],
      apiUrl: [filled.forge.apiUrl],
      doorDigest: [(await filled.get(`/requirements/${first.requirements}`)).door.digest],
      confirm: [filled.slug, filled.forgeProject.slug],
    },
  };
}
