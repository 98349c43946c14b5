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

async function toConstat(site) {
  const { write, project } = site;
  const { id } = await write("createRequirement", [], ask(project.slug, site.fresh("part")));
  await write("reviseRequirement", id, { objective: "The shop has it, for everyone." });
  const { contexts } = await write("attachContext", id, { text: "Prices are in cents." });
  await write("removeContext", [id, contexts[0].digest]);
  await write("approveRequirement", id);
  await write("raiseBudget", id, { timeSeconds: 20_000, reason });
  await write("createHandoff", id, {});

  const runner = { token: site.tokens.runner };
  await write("declareRunner", project.slug, { name: "build-box" }, runner);
  const { attemptId, token } = await write("claimRequirement", project.slug, {}, runner);
  await write("heartbeatAttempt", attemptId, {}, { token });
  await write("offerCheckAttempt", attemptId, { criterion: 1, check: "it works" }, { token });
  await write("checkpointAttempt", attemptId, step, { token });
  await write("reconcileProject", project.slug);
  await write("finishAttempt", attemptId, { claims: [] }, { token });

  const look = { note: "I tried it.", doorDigest: (await doorOf(site, id)).digest };
  const { doorDigest } = await write("recordManualReview", id, look);
  const verdict = { decision: "accept", reason: "I saw it work.", doorDigest };
  const constat = [project.slug, (await write("giveVerdict", id, verdict)).constat.number];
  const link = await write("createConstatLink", constat, { label: "The client" });
  await write("revokeConstatLink", [...constat, link.id]);
  await write("rotateKey");
}

async function toFailure(site) {
  const id = await approved(site);
  const first = await claim(site);
  await site.write("handBackAttempt", first.attemptId, { reason }, { token: first.token });
  const { attemptId, token } = await until(() => claim(site));
  await site.write("failAttempt", attemptId, { summary: "The export has no ids." }, { token });
  await site.write("retryRequirement", id, { reason });
  await site.write("withdrawRequirement", id, { reason });
}

async function drafts({ write, project, fresh }) {
  const name = fresh("file");
  const files = [{ name: `${name}.md`, text: markdown(name) }];
  await write("importRequirements", [], { project: project.slug, files, scopeKeys: [name] });
  await write("draftRequirement", [], { project: project.slug, text: `Export ${name} as CSV` });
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
