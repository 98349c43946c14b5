import { connectForge } from "../servers/forge/connect.ts";
import { people } from "../servers/github.ts";
import { addReviewingModel, flawedFiles } from "./flawed.ts";
import { endedReview, until } from "./until.ts";

export const ask = (project, name) => ({
  project,
  title: `Build ${name}`,
  objective: `The shop has ${name}.`,
  criteria: [{ text: `${name} works.` }],
  scopeKeys: [`shop/${name}`],
});

/** Takes a new requirement as far as `goal`: "building", "validating" or "verified". */
export async function advanceRequirement(api, runner, project, name, goal) {
  const { id } = await api.post("/requirements", ask(project, name));
  await api.post(`/requirements/${id}/approve`);
  const lease = await runner.post(`/projects/${project}/claim`);
  if (goal === "building") return { id, lease };

  const attempt = api.as(lease.token);
  const step = { summary: "Built it.", proof: name, nextStep: "Finish.", tokens: 10 };
  await attempt.post(`/attempts/${lease.attemptId}/checkpoints`, step);
  await attempt.post(`/attempts/${lease.attemptId}/finish`, { claims: [] });
  const door = await until(async () => (await api.get(`/requirements/${id}`)).door);
  if (goal === "validating") return { id, lease };

  const verdict = { decision: "accept", reason: "I saw it work.", doorDigest: door.digest };
  await api.post(`/requirements/${id}/verdicts`, verdict);
  return { id, lease };
}

const firstOf = async (api, path) => (await api.get(path)).data[0];

async function fillReviews(api, suffix) {
  const { forge, repo, connection, project } = await connectForge(api, { slug: `shop-${suffix}` });
  const model = await addReviewingModel(api, undefined, { slug: `model-${suffix}` });
  const author = await api.member("author");
  const account = { member: author.id, login: people.author.login };
  await api.post(`/connections/${connection.id}/accounts`, account);
  const definition = { title: "Name things well", criteria: "Names say what things are." };
  await api.put(`/practices/own-${suffix}`, { definition });

  const pull = await repo.openPull({ files: flawedFiles() });
  const piece = await until(() => firstOf(api, "/feedback"));
  const review = await endedReview(api, (await firstOf(api, "/reviews")).id);
  await api.post(`/projects/${project.id}/scans`);
  const scan = await firstOf(api, "/scans");
  await endedReview(api, scan.id);

  const ids = {
    connections: connection.id,
    accounts: String(people.author.id),
    models: `model-${suffix}`,
    pools: (await firstOf(api, "/pools")).id,
    practices: `own-${suffix}`,
    "practice-versions": (await api.get(`/practices/own-${suffix}`)).versionId,
    members: author.id,
    items: review.itemId,
    reviews: review.id,
    observations: review.observations.find(({ problems }) => problems.length > 0).id,
    feedback: piece.id,
    scans: scan.id,
    backfills: (await api.post("/backfills", { project: project.id })).id,
    schedules: (await api.post("/schedules", { project: project.id, cron: "0 6 1 1 *" })).id,
    conversations: (await author.post("/conversations", {})).id,
  };
  return { forge, repo, pull, model, author, connection, forgeProject: project, ids };
}

async function fillLedger(api, suffix) {
  const reader = await api.member("reader");
  const project = await api.post("/projects", { slug: `plans-${suffix}`, readers: [reader.id] });
  const [runner, reporter] = [await api.agent("runner"), await api.agent("reporter")];
  const advance = (name, goal) => advanceRequirement(api, runner, project.slug, name, goal);

  const verified = await advance("search", "verified");
  const atDoor = await advance("baskets", "validating");
  const building = await advance("refunds", "building");
  const ids = {
    projects: project.id,
    requirements: atDoor.id,
    attempts: building.lease.attemptId,
    verdicts: (await firstOf(api, `/requirements/${verified.id}/verdicts`)).id,
    constats: "1",
    links: (await api.post(`/projects/${project.id}/constats/1/links`)).id,
    tokens: (await firstOf(api, "/tokens")).id,
  };
  const tokens = { reader: reader.token, runner: runner.token, reporter: reporter.token };
  const spareMemberId = reader.id;
  return {
    project,
    ids,
    verifiedId: verified.id,
    spareMemberId,
    tokens: { ...tokens, attempt: building.lease.token },
  };
}

/** A workspace with one of nearly everything in it, made as a user would make it. */
export async function fillWorkspace(api) {
  await api.patch("", { quietWindowMs: 0 });
  const suffix = api.slug.slice(1, 7);
  const [work, ledger] = await Promise.all([fillReviews(api, suffix), fillLedger(api, suffix)]);
  const admin = await api.member("admin");

  return {
    ...api,
    ...work,
    ...ledger,
    /** One record's id, by the name of the list that it is in. */
    ids: { ...work.ids, ...ledger.ids },
    tokens: { ...ledger.tokens, admin: admin.token, author: work.author.token },
    stop() {
      work.forge.stop();
      work.model.stop();
    },
  };
}
