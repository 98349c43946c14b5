import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { ask } from "../../../support/filled.ts";
import { until } from "../../../support/until.ts";

// In the project that has no forge, where the workspace's many requirements are.

const reason = "The plan changed.";
const step = { summary: "Built it.", proof: "3 tests pass", nextStep: "Finish." };
const markdown = (title) => `# ${title}\n\nDo it.\n\n## Acceptance\n- It is done\n`;

export const doorOf = (site, id) => until(async () => (await site.get(`/requirements/${id}`)).door);

async function approved(site) {
  const { id } = await site.post("/requirements", ask(site.project.slug, site.fresh("part")));
  await site.post(`/requirements/${id}/approve`);
  return id;
}

const claim = (site) => site.as(site.tokens.runner).post(`/projects/${site.project.slug}/claim`);

/** The attempt that the reads needed would expire, and its requirement be claimed in a story's place. */
export async function clearBoard(site) {
  const { requirementId } = await site.get(`/attempts/${site.ids.attempts}`);
  await site.post(`/requirements/${requirementId}/withdraw`, { reason });
}

async function toConstat(site) {
  const { call, project } = site;
  const { id } = await call("createRequirement", [], ask(project.slug, site.fresh("part")));
  await call("reviseRequirement", id, { objective: "The shop has it, for everyone." });
  const { contexts } = await call("attachContext", id, { text: "Prices are in cents." });
  await call("getContext", [id, contexts[0].digest]);
  await call("removeContext", [id, contexts[0].digest]);
  await call("approveRequirement", id);
  await call("raiseBudget", id, { timeSeconds: 20_000, reason });
  await call("createHandoff", id, {});

  const runner = { token: site.tokens.runner };
  await call("declareRunner", project.slug, { name: "build-box" }, runner);
  const { attemptId, token } = await call("claimRequirement", project.slug, {}, runner);
  await call("heartbeatAttempt", attemptId, {}, { token });
  await call("offerCheckAttempt", attemptId, { criterion: 1, check: "it works" }, { token });
  await call("checkpointAttempt", attemptId, step, { token });
  await call("reconcileProject", project.slug);
  await call("finishAttempt", attemptId, { claims: [] }, { token });

  const look = { note: "I tried it.", doorDigest: (await doorOf(site, id)).digest };
  const { doorDigest } = await call("recordManualReview", id, look);
  const verdict = { decision: "accept", reason: "I saw it work.", doorDigest };
  const constat = [project.slug, (await call("giveVerdict", id, verdict)).constat.number];
  const link = await call("createConstatLink", constat, { label: "The client" });
  await call("revokeConstatLink", [...constat, link.id]);
  await call("rotateKey");
}

async function toFailure(site) {
  const id = await approved(site);
  const first = await claim(site);
  await site.call("handBackAttempt", first.attemptId, { reason }, { token: first.token });
  const { attemptId, token } = await until(() => claim(site));
  await site.call("failAttempt", attemptId, { summary: "The export has no ids." }, { token });
  await site.call("retryRequirement", id, { reason });
  await site.call("withdrawRequirement", id, { reason });
}

async function drafts({ call, project, fresh }) {
  const name = fresh("file");
  const files = [{ name: `${name}.md`, text: markdown(name) }];
  await call("importRequirements", [], { project: project.slug, files, scopeKeys: [name] });
  await call("draftRequirement", [], { project: project.slug, text: `Export ${name} as CSV` });
}

async function tools(site) {
  const { tool, project, tokens } = site;
  await approved(site);
  await tool("practices", {}, tokens.author);
  const lease = await tool("claim", { project: project.slug }, tokens.runner);
  const { attemptToken } = JSON.parse(lease.split("\n")[0]);
  const { id } = JSON.parse(await tool("requirement", {}, attemptToken));
  await tool("offer", { criterion: 1, check: "it works" }, attemptToken);
  await tool("checkpoint", step, attemptToken);
  await tool("finish", { claims: [] }, attemptToken);
  await doorOf(site, id);
  await site.post(`/requirements/${id}/withdraw`, { reason });
}

function agentOf(site, { attemptId, token }) {
  return { api: site.as(token), env: { ASSAY_ATTEMPT: attemptId } };
}

async function requirementVerbs(site) {
  const { verb, project, folder } = site;
  const [name, inProject] = [site.fresh("typed"), ["--project", project.slug]];
  writeFileSync(join(folder, `${name}.md`), markdown(name));
  await verb("requirement draft", [`Export ${name} as CSV`, ...inProject]);
  await verb("requirement add", [`${name}.md`, "--scope", name, ...inProject]);
  const [{ id }] = (await site.get("/requirements?limit=1")).data;

  await verb("requirement edit", [id, "--title", "A better title"]);
  await verb("requirement attach", [id, `${name}.md`]);
  await verb("requirement detach", [
    id,
    (await site.get(`/requirements/${id}`)).contexts[0].digest,
  ]);
  await verb("requirement approve", [id, "--yes"]);
  await verb("requirement budget", [id, reason, "--time-seconds", 20_000]);
  await verb("requirement handoff", id);

  await verb("claim", inProject, { api: site.as(site.tokens.runner) });
  await site.post(`/requirements/${id}/withdraw`, { reason });
}

async function attemptVerbs(site) {
  const { verb } = site;
  const id = await approved(site);
  await verb("attempt hand-back", reason, agentOf(site, await claim(site)));
  await verb("attempt fail", "It has no ids.", agentOf(site, await until(() => claim(site))));
  await verb("requirement retry", [id, reason]);
  await verb("ledger reconcile", ["--project", site.project.slug]);

  const agent = agentOf(site, await claim(site));
  await verb("attempt heartbeat", [], agent);
  await verb("attempt offer", [1, "it works"], agent);
  await verb("checkpoint", [step.summary, "--proof", step.proof], agent);
  await verb("finish", [], agent);
  const { digest } = await doorOf(site, id);
  await verb("door", id);
  await verb("refuse", [id, "It does not add up.", "--door", digest]);
  await verb("requirement withdraw", [id, reason]);
}

export const writes = [toConstat, toFailure, drafts, tools];
export const typed = [requirementVerbs, attemptVerbs];
