import { afterAll, expect, test } from "vitest";
import { canLandForMs } from "../../../core/outbox/progress.ts";
import { startFaultyServer } from "../../faults/harness.ts";
import { startModelServer } from "../../servers/model.ts";
import { createWorkspace } from "../../support/api.ts";
import { until } from "../../support/until.ts";
import { flaws, newTeam, ownComments, ownNotes } from "../review/feedback/team.ts";

const server = await startFaultyServer();
const team = await newTeam("automatic", { api: await createWorkspace(server) });
afterAll(() => server.stop());

test("kill -9 between a post and its reply leaves one copy, and a lost post is sent once proved absent", async () => {
  const { repo, forge, list, sent } = team;
  const landed = forge.fault(/^POST .*reviews$/, { hold: "after" });
  const lost = forge.fault(/^POST .*comments$/, { drop: "before" });
  const pull = await repo.openPull({ files: flaws("major leak", "minor naming") });
  await landed.reached;
  await server.crash();

  await lost.reached;
  await expect
    .poll(() => list("/actions"))
    .toMatchObject([
      { type: "comment", status: "unconfirmed", reason: "not_seen_yet" },
      { type: "notes", status: "reconciled", sends: 1 },
    ]);
  expect(ownComments(pull)).toEqual([]);

  await server.skip(canLandForMs);
  await sent();
  expect([ownNotes(pull).length, ownComments(pull).length]).toEqual([2, 1]);
});

test("a turn that a crash cuts off goes on from its stored words, under a new epoch", async () => {
  const { api } = team;
  const model = await startModelServer({ answer: () => ({ text: "Before, ", hang: true }) });
  await api.post("/models", model.setting());
  const turns = `/conversations/${(await api.post("/conversations", {})).id}/turns`;
  const turn = `${turns}/${(await api.post(turns, { question: "Well?" })).id}`;
  await expect.poll(() => api.get(turn)).toMatchObject({ answer: "Before, " });

  model.set({ answer: () => "and after." });
  await server.crash();
  await server.skip(120_000);
  await server.sweep();
  const resumed = { status: "complete", answer: "Before, and after.", epoch: 2 };
  await expect.poll(() => api.get(turn)).toMatchObject(resumed);
  await model.stop();
});

test("writes in bulk go a second apart, whichever work they are for", async () => {
  const { api, repo, list } = team;
  repo.silent = true;
  const issues = [await repo.openIssue(), await repo.openIssue()];
  repo.silent = false;
  await server.skip(120_000);

  for (let index = 0; index < 21; index++) {
    const { number } = issues[index % 2];
    const comment = { kind: "issue", number, key: `bulk ${index}`, body: "Hello", apply: true };
    await api.post("/projects/shop/comments", comment);
  }
  await expect.poll(async () => (await list("/actions?limit=1"))[0].status).toBe("published");

  const database = await server.database();
  const { results } = await database
    .prepare("select sent_at from actions order by sent_at desc")
    .all();
  expect(results[0].sent_at - results[1].sent_at).toBeGreaterThanOrEqual(1000);
});

test("a settled action gives up its words, unless they are all that its key is checked by", async () => {
  const database = await server.database();
  const { results } = await database
    .prepare(`select distinct item_id is null as published, "order" ->> 'body' as body
      from actions where settled_at is not null and next_at is null order by 1`)
    .all();
  expect(results).toEqual([
    { published: 0, body: null },
    { published: 1, body: "Hello" },
  ]);
});

test("an action that is erased while it is being cleared is not sent, and the next one is", async () => {
  const { repo, forge, list, reviewed } = team;
  const database = await server.database();
  await server.skip(120_000);
  await expect.poll(() => list("/actions?status=pending")).toEqual([]);
  await team.api.patch("", { deliveryPaused: true });
  const pull = await repo.openPull({ files: flaws("major stale") });
  const { itemId } = await reviewed(pull);
  const look = forge.fault(new RegExp(`^GET .*/pulls/${pull.number}$`), { hold: "before" });
  await team.api.patch("", { deliveryPaused: false });
  await look.reached;
  await database.prepare("delete from actions where item_id = ?").bind(itemId).run();
  const comment = { number: pull.number, key: "next", body: "Next", apply: true };
  await team.api.post("/projects/shop/comments", comment);
  look.release();

  await expect.poll(() => ownComments(pull)).toHaveLength(1);
  expect(ownNotes(pull)).toEqual([]);
});

test("a composition that never confirms closes its review as partial, and keeps the observations", async () => {
  const { api, repo, list } = team;
  const database = await server.database();
  await database.exec(
    "CREATE TRIGGER no_room BEFORE INSERT ON feedback BEGIN SELECT RAISE(ABORT, 'full'); END",
  );
  const pull = await repo.openPull({ files: flaws("major race") });

  // Skipping time before the seal could expire the run's lease.
  await until(async () =>
    (await list("/reviews")).some(({ version, sealedAt }) => version === pull.head && sealedAt),
  );
  const review = async () => {
    await server.skip(5000);
    return (await list("/reviews")).find(({ version }) => version === pull.head);
  };
  await expect
    .poll(review)
    .toMatchObject({ status: "partial", stopReason: "composition_unconfirmed" });

  const { id, itemId } = await review();
  expect(await list(`/observations?review=${id}`)).toMatchObject([{ outcome: "not_met" }]);
  const { decisions } = (await api.get(`/items/${itemId}/why`)).posting.composition;
  expect(decisions.map(({ reason }) => reason)).toEqual(Array(3).fill("not_composed"));
});
