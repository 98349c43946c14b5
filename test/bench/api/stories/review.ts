import { join } from "node:path";
import { answerReviews } from "../../../support/answers.ts";
import { archiveOf } from "../../../support/archives.ts";
import { findsTheFlaw, flawedFiles } from "../../../support/flawed.ts";
import { endedReview, until } from "../../../support/until.ts";

const drafted = answerReviews({}, () => ({
  json: {
    title: "Export invoices",
    objective: "Invoices download as CSV.",
    criteria: [{ text: "One row for each invoice." }],
    scope: ["src/billing/csv.js"],
  },
}));

export function answer(request) {
  return (/^You turn a request/.test(request.system) ? drafted : findsTheFlaw)(request);
}

/** Keeps the model from answering, so that what `work` stops is still running. */
async function withModelHeld({ model }, work) {
  const { promise, resolve } = Promise.withResolvers();
  model.set({ answer: (request) => promise.then(() => answer(request)) });
  try {
    return await work();
  } finally {
    model.set({ answer });
    resolve();
  }
}

const plan = (key) => ({ kind: "document", key, title: "A plan", body: `Ship ${key}.` });
const definition = { title: "Say why", criteria: "Each change says why it is made." };

/** A new pull request, and its two pieces of feedback once they await approval. */
async function reviewed(site) {
  const pull = await site.repo.openPull({ files: flawedFiles(site.fresh("v").slice(2)) });
  const item = await until(async () =>
    (await site.get("/items?limit=5")).data.find(({ number }) => number === pull.number),
  );
  const pieces = await until(async () => {
    const { data } = await site.get(`/feedback?item=${item.id}&status=awaiting_approval`);
    return data.length > 1 && data;
  });
  return { pull, item, pieces };
}

async function feedback(site) {
  const { call } = site;
  const {
    pull,
    item,
    pieces: [kept, dropped],
  } = await reviewed(site);
  await call("rejectFeedback", [], { ids: [dropped.id] });
  await call("approveFeedback", [], { ids: [kept.id] });
  await until(async () => (await site.get(`/feedback/${kept.id}`)).status === "delivered");

  await pull.reply(pull.notes[0], "/assay wrong This is only a sketch.");
  const dispute = await until(async () =>
    (await site.get("/disputes")).data.find(({ itemId }) => itemId === item.id),
  );
  await call("ruleOnDispute", dispute.id, { ruling: "upheld" });
  await call("removeException", (await call("createException", dispute.id, {})).id);
  const observation = dropped.basis[0].observationId;
  await call("markIncorrect", observation, { reason: "It is escaped further up." });
  await call("unmarkIncorrect", observation);

  await withModelHeld(site, async () => {
    const { reviewId } = await call("requestReview", [], { item: item.id, force: true });
    await call("cancelReview", reviewId);
  });
}

async function practices(site) {
  const { call, forgeProject, fresh } = site;
  const practice = fresh("own");
  await call("putPractice", practice, { definition });
  await call("switchPractice", practice, { enabled: false });
  await call("setFeedbackMode", [], { practice, mode: "approve_first" });
  await call("resetPractice", practice);
  await call("tryPractices", [], { practices: [{ practice, definition }], item: site.ids.items });
  await call("proveScriptIsolation");
  await call("putRepositoryPractices", forgeProject.slug, { follow: false });
  await call("putReviewScope", [], { ignorePaths: [`${practice}/**`] });
  await call("setFeedbackPreference", [], { onWork: true });
  await call("supplyItem", [], plan(fresh("plan")));
}

/** A practice of whole files that asks the model, so that a scan can be held. */
async function scanPractice(site) {
  const ofFiles = { ...definition, kinds: ["file"], reads: { file: "required" } };
  await site.put("/practices/whole-files", { definition: ofFiles });
}

async function scans(site) {
  await scanPractice(site);
  const { call, forgeProject } = site;
  const archive = await archiveOf(flawedFiles(site.fresh("v").slice(2)));
  const headers = { "content-type": "application/gzip" };
  const { id: checkout } = await call("uploadCheckout", [], archive, { headers });
  const resumed = await withModelHeld(site, async () => {
    const { scanId } = await call("startScan", forgeProject.slug, { checkout });
    await call("cancelScan", scanId);
    await endedReview(site, scanId);
    return call("resumeScan", scanId, {});
  });
  await endedReview(site, resumed.scanId);
}

async function rounds(site) {
  const { call, forgeProject } = site;
  const project = forgeProject.slug;
  const schedule = await call("createSchedule", [], { project, cron: "0 6 1 2 *" });
  await call("removeSchedule", schedule.id);

  await site.repo.openPull({ files: flawedFiles(site.fresh("v").slice(2)) });
  await withModelHeld(site, async () => {
    const { id } = await call("createBackfill", [], { project, limit: 1 });
    for (const move of ["start", "pause", "resume", "cancel"]) await call(`${move}Backfill`, id);
  });
}

async function conversation(site) {
  const asAuthor = (name, values, body) =>
    site.call(name, values, body, { token: site.tokens.author });
  const { id } = await asAuthor("createConversation", [], { title: "Rounding" });
  await withModelHeld(site, async () => {
    const turn = await asAuthor("askQuestion", id, { question: "What should I work on first?" });
    await asAuthor("stopTurn", [id, turn.id]);
    await asAuthor("getTurn", [id, turn.id]);
    await asAuthor("streamTurn", [id, turn.id]);
    await asAuthor("resumeTurn", [id, turn.id]);
  });
  await asAuthor("removeConversation", id);
}

async function comments(site) {
  const { call, forge, forgeProject, pull, fresh } = site;
  const refusal = forge.fault(new RegExp(`^POST .*/issues/${pull.number}/comments$`), {
    status: 422,
  });
  const comment = { number: pull.number, key: fresh("key"), body: "Deployed.", apply: true };
  const { action } = await call("publishComment", forgeProject.slug, comment);
  await until(async () => (await site.get(`/actions/${action.id}`)).status === "failed");
  refusal.clear();
  await call("getAction", action.id);
  await call("retryAction", action.id);
}

async function reviewVerbs(site) {
  const { verb, folder } = site;
  const { pieces } = await reviewed(site);
  await verb("feedback reject", pieces[1].id);
  await verb("feedback approve", pieces[0].id);

  const dir = ["--dir", join(folder, "practices")];
  await verb("practices pull", [site.ids.practices, "--force", ...dir]);
  await verb("practices push", dir);
  await verb("practices try", [join(dir[1], `${site.ids.practices}.md`), "--item", site.ids.items]);
}

async function scanVerbs(site) {
  const { verb, forgeProject, repo } = site;
  await scanPractice(site);
  const newest = async () => (await site.get("/scans?limit=1")).data[0].id;
  repo.commit("main", { "src/stock.js": `export const stock = "${site.fresh("v")}";\n` });
  await withModelHeld(site, async () => {
    await verb("scan start", forgeProject.slug);
    const scan = await newest();
    await verb("scan cancel", scan);
    await endedReview(site, scan);
    await verb("scan resume", scan);
  });
  await endedReview(site, await newest());
}

export const writes = [feedback, practices, scans, rounds, conversation, comments];
export const typed = [reviewVerbs, scanVerbs];
