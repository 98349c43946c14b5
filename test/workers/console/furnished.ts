import { people } from "../../servers/forge/repository.ts";
import { startModelServer } from "../../servers/model.ts";
import { answerReviews } from "../../support/answers.ts";
import { endedReview, until } from "../../support/until.ts";
import { zipOf } from "../../support/zip.ts";
import { junit, witnessedBoard } from "../witness/witnessed.ts";

const onePixel = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNkYPhfDwAChwGA60e6kgAAAABJRU5ErkJggg==",
  "base64",
);
const floatingMoney = "total * 0.9";

async function addModel(api, said) {
  const problem = { quote: floatingMoney, message: said("This leaves a fraction of a cent.") };
  const answer = answerReviews({ "whole-cents": [problem] }, () => said("Round at each step."));
  const server = await startModelServer({ answer });
  const model = await api.post("/models", server.setting({ prices: { input: 3, output: 15 } }));
  const definition = {
    title: said("Money stays in whole cents"),
    criteria: said("Every amount of money is an integer."),
    guidance: said("Fractions of a cent add up to **real** differences."),
    severity: "major",
  };
  await api.put("/practices/whole-cents", { definition });
  return { model, stop: () => server.stop() };
}

async function disputeNote({ api, repo }, said, files) {
  const pull = await repo.openPull({ title: said("Estimate the discount in the basket"), files });
  const piece = await until(async () => (await api.get("/feedback")).data[0]);
  await api.post("/feedback/approve", { ids: [piece.id] });
  await until(async () => (await api.get(`/feedback/${piece.id}`)).status === "delivered");
  await pull.reply(pull.notes[0], `/assay wrong ${said("This is only an estimate.")}`);
  await until(async () => (await api.get("/disputes")).data[0]);
}

async function reviewWork({ api, repo }, said) {
  const files = {
    "src/discount.js": `export const cut = (total) => ${floatingMoney}; // ${said("10%")}\n`,
  };
  await disputeNote({ api, repo }, said, files);
  const waiting = async () => (await api.get("/feedback?status=awaiting_approval")).data;
  const titles = ["Apply discount codes at checkout", "Show the discount on the receipt"];
  // One at a time, so that the queue of feedback has one order.
  for (const [before, title] of titles.entries()) {
    await repo.openPull({ title: said(title), files });
    await until(async () => new Set((await waiting()).map(({ itemId }) => itemId)).size > before);
  }
  return (await waiting())[0];
}

async function bringToDoor(board, said, title, { honest = true } = {}) {
  const requirement = await board.approved({
    title: said(title),
    objective: said("The total at checkout matches the invoice, to the cent."),
    body: said("- [ ] Round each line\n- [ ] Add a test"),
    criteria: [
      { text: said("The lines add up to the total."), check: "adds up" },
      { text: said("The wording suits the rest of the page.") },
    ],
  });
  const lease = await board.claim();
  const files = {
    "src/total.js": `export const total = (lines) => sum(lines); // ${said(title)}\n`,
  };
  const pull = await board.open(requirement, { title, files, branch: lease.packet.branch });
  const report = junit({ "adds up": honest ? "passed" : "failed" });
  const artifacts = {
    tests: await zipOf({ "junit.xml": report, "screenshots/checkout.png": onePixel }),
  };
  await board.repo.run(pull.head, { conclusion: honest ? "success" : "failure", artifacts });
  const claims = [{ kind: "tests_pass", text: said("All tests pass.") }];
  await lease.finish({ claims, head: pull.head, pullRequest: pull.number });
  const door = await until(async () => (await board.read(requirement)).door);
  return { ...requirement, door };
}

async function fillBoard(board, said) {
  const sealed = await bringToDoor(board, said, "Round each line of an order");
  await board.judge(sealed, "accept", said("The check passes, and I tried it by hand."));
  const atDoor = await bringToDoor(board, said, "Add tax to the total", { honest: false });

  const blocked = await board.approved({ title: said("Import last year's orders") });
  await (await board.claim()).report("fail", { summary: said("The export has no order ids.") });
  await board.approved({ title: said("Send the receipt by email") });
  await (await board.claim()).checkpoint("a diff", { summary: said("Wrote the template.") });
  await board.runner.post("/projects/shop/runners", { name: said("build-box"), costClass: "free" });
  await board.approved({ title: said("Let customers save a basket") });
  const draft = await board.draft({ title: said("Offer gift wrapping"), tags: [said("q1")] });
  return { sealed, atDoor, blocked, draft };
}

/**
 * Fills a workspace with one of everything that a page shows, and gives each page's parameters.
 * `mark` is added to every text that a person, an agent or a model wrote.
 */
export async function furnish(api, mark = "") {
  const said = (text) => text + mark;
  await api.patch("", { quietWindowMs: 0, name: said("Acme shop") });
  const { model, stop } = await addModel(api, said);
  const members = {
    admin: await api.member("admin", said("Team lead")),
    author: await api.member("author", said("Developer")),
    reader: await api.member("reader", said("Client")),
  };
  const judges = [(await api.get("/me")).id, members.admin.id];
  const board = await witnessedBoard({
    workspace: api,
    files: {
      "src/cart.js": `${"<".repeat(7)} HEAD\n${said("one")}\n${"=".repeat(7)}\ntwo\n${">".repeat(7)} tax\n`,
    },
    judges,
    readers: [members.reader.id],
  });
  const account = {
    member: members.admin.id,
    login: people.author.login,
    accountId: String(people.author.id),
  };
  await api.post(`/connections/${board.connection.id}/accounts`, account);

  const feedback = await reviewWork(board, said);
  const asks = await fillBoard(board, said);
  const { scanId } = await api.post("/projects/shop/scans");
  await endedReview(api, scanId);
  const conversation = await members.admin.post("/conversations", { title: said("Rounding") });
  const turns = `/conversations/${conversation.id}/turns`;
  const turn = await members.admin.post(turns, { question: said("What should I work on first?") });
  await members.admin.get(`${turns}/${turn.id}/stream`);
  const { url: sharedUrl } = await api.post("/projects/shop/constats/1/links");

  await api.post("/notice-hooks", { url: model.baseUrl, kinds: ["budget_exhausted"] });
  await api.post("/backfills", { project: "shop" });
  await api.post("/schedules", { project: "shop", cron: "0 6 1 1 *" });

  const params = {
    project: "shop",
    number: "1",
    file: "constat.json",
    practice: "whole-cents",
    requirement: asks.atDoor.id,
    item: feedback.itemId,
    review: feedback.reviewId,
    member: members.author.id,
    connection: board.connection.id,
    model: model.id,
    scan: scanId,
    id: conversation.id,
    turn: turn.id,
    digest: asks.sealed.door.evidence.find(({ kind }) => kind === "screenshot").blob.digest,
  };
  return { ...asks, api, board, members, params, sharedUrl, stop };
}

export function addressOf(page, workspace, params) {
  const below = page.path.replaceAll(/\{(\w+)\}/g, (_, name) => {
    if (!params[name]) throw new Error(`the furnished workspace has no {${name}} for ${page.path}`);
    return params[name];
  });
  return `/w/${workspace.slug}${below}`;
}
