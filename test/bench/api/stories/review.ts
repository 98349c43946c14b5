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
  const { write } = site;
  const {
    pull,
    item,
    pieces: [kept, dropped],
  } = await reviewed(site);
  await write("rejectFeedback", [], { ids: [dropped.id] });
  await write("approveFeedback", [], { ids: [kept.id] });
  await until(async () => (await site.get(`/feedback/${kept.id}`)).status === "delivered");

  await pull.reply(pull.notes[0], "/assay wrong This is only a sketch.");
  const dispute = await until(async () =>
    (await site.get("/disputes")).data.find(({ itemId }) => itemId === item.id),
  );
  await write("ruleOnDispute", dispute.id, { ruling: "upheld" });
  await write("removeException", (await write("createException", dispute.id, {})).id);
  const observation = dropped.basis[0].observationId;
  await write("markIncorrect", observation, { reason: "It is escaped further up." });
  await write("unmarkIncorrect", observation);

  await withModelHeld(site, async () => {
    const { reviewId } = await write("requestReview", [], { item: item.id, force: true });
    await write("cancelReview", reviewId);
  });
}

async function practices(site) {
  const { write, forgeProject, fresh } = site;
  const practice = fresh("own");
  await write("putPractice", practice, { definition });
  await write("switchPractice", practice, { enabled: false });
  await write("setFeedbackMode", [], { practice, mode: "approve_first" });
  await write("resetPractice", practice);
  await write("tryPractices", [], { practices: [{ practice, definition }], item: site.ids.items });
  await write("proveScriptIsolation");
  await write("putRepositoryPractices", forgeProject.slug, { follow: false });
  await write("putReviewScope", [], { ignorePaths: [`${practice}/**`] });
  await write("setFeedbackPreference", [], { onWork: true });
  await write("supplyItem", [], plan(fresh("plan")));
}

/** A practice of whole files that asks the model, so that a scan can be held. */
async function scanPractice(site) {
  const ofFiles = { ...definition, kinds: ["file"], reads: { file: "required" } };
  await site.put("/practices/whole-files", { definition: ofFiles });
}

async function scans(site) {
  await scanPractice(site);
  const { write, forgeProject } = site;
  const archive = await archiveOf(flawedFiles(site.fresh("v").slice(2)));
  const headers = { "content-type": "application/gzip" };
  const { id: checkout } = await write("uploadCheckout", [], archive, { headers });
  const resumed = await withModelHeld(site, async () => {
    const { scanId } = await write("startScan", forgeProject.slug, { checkout });
    await write("cancelScan", scanId);
    await endedReview(site, scanId);
    return write("resumeScan", scanId, {});
  });
  await endedReview(site, resumed.scanId);
}

async function rounds(site) {
  const { write, forgeProject } = site;
  const project = forgeProject.slug;
  const schedule = await write("createSchedule", [], { project, cron: "0 6 1 2 *" });
  await write("removeSchedule", schedule.id);

  await site.repo.openPull({ files: flawedFiles(site.fresh("v").slice(2)) });
  await withModelHeld(site, async () => {
    const { id } = await write("createBackfill", [], { project, limit: 1 });
    for (const move of ["start", "pause", "resume", "cancel"]) await write(`${move}Backfill`, id);
  });
}

async function conversation(site) {
  const asAuthor = (name, values, body) =>
    site.write(name, values, body, { token: site.tokens.author });
  const { id } = await asAuthor("createConversation", [], { title: "Rounding" });
  await withModelHeld(site, async () => {
    const turn = await asAuthor("askQuestion", id, { question: "What should I work on first?" });
    await asAuthor("stopTurn", [id, turn.id]);
    await asAuthor("resumeTurn", [id, turn.id]);
  });
  await asAuthor("removeConversation", id);
}

async function comments(site) {
  const { write, forge, forgeProject, pull, fresh } = site;
  const refusal = forge.fault(new RegExp(`^POST .*/issues/${pull.number}/comments$`), {
    status: 422,
  });
  const comment = { number: pull.number, key: fresh("key"), body: "Deployed.", apply: true };
  const { action } = await write("publishComment", forgeProject.slug, comment);
  await until(async () => (await site.get(`/actions/${action.id}`)).status === "failed");
  refusal.clear();
  await write("retryAction", action.id);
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
