import { expect, test } from "vitest";
import { startGitLab } from "../../servers/gitlab.ts";
import { cartChange, witnessedBoard } from "./witnessed.ts";

async function accepted(settings) {
  const board = await witnessedBoard(settings);
  const { requirement, pull } = await board.atDoor();
  expect((await board.judge(requirement, "accept")).status).toBe(201);
  return { ...board, requirement, pull };
}

test("a rebased and squashed patch is merged, and live once the address answers with it", async () => {
  const { api, forge, repo, pull, requirement, releases, releaseIs, move } = await accepted();
  let deployed = repo.bare.tip("main");
  forge.app.get("/deployed", (context) => context.json({ version: "1.2.3", commit: deployed }));
  await api.patch("/projects/shop/witness", {
    liveUrl: `${new URL(forge.apiUrl).origin}/deployed`,
  });

  const [file] = Object.keys(cartChange);
  repo.commit("main", {
    [file]: `// Moved down a line.\n${cartChange[file].replace("n20 = 21", "n20 = 20")}`,
  });
  const head = await pull.rebase();
  await expect.poll(releases).toMatchObject([{ state: "queued", head }]);

  await pull.merge("squash");
  await expect
    .poll(releases)
    .toMatchObject([
      { state: "merged", reason: expect.stringContaining("does not contain the merge") },
    ]);

  deployed = repo.commit("main", { "later.txt": "later\n" });
  await move(requirement, "look");
  await releaseIs("live");
});

test("on GitLab too, a changed patch is refused, and is judged again as a new attempt", async () => {
  const board = await accepted({ server: await startGitLab() });
  const head = await board.pull.push({
    "src/cart.js": cartChange["src/cart.js"].replace("= 21", "=  21"),
  });
  await board.releaseIs("refused");

  await board.pass(head);
  expect((await board.door(board.requirement)).head).toBe(head);
  expect((await board.judge(board.requirement, "accept")).body.constat.number).toBe(2);
  expect(await board.releases()).toMatchObject([{ state: "queued" }, { state: "refused" }]);
  expect((await board.api.get("/projects/shop/constats/1/reading")).verified).toBe(true);
});

test("a runner's word does not make a release merged, and a waiver frees the scope keys", async () => {
  const board = await accepted();
  const { api, runner, requirement } = board;
  const next = await board.ask({ scopeKeys: requirement.scopeKeys });

  const { id } = await runner.post("/projects/shop/releases/take");
  expect(await runner.post("/projects/shop/releases/take")).toBeNull();
  expect((await runner.post(`/releases/${id}/report`, { outcome: "merge_requested" })).state).toBe(
    "taken",
  );
  await runner.post(`/releases/${id}/report`, {
    outcome: "waiting_for_person",
    reason: "It needs an approval.",
  });
  expect((await api.post(`/releases/${id}/requeue`)).state).toBe("queued");

  await board.pull.close();
  await board.releaseIs("refused");
  expect(await board.waiting(next)).toContain("scope_held");
  await api.post(`/releases/${id}/waive`, { reason: "It went out by hand." });
  expect(await board.waiting(next)).toEqual([]);
});

test("stacked work is judged on its own diff, and released after what it stands on", async () => {
  const board = await witnessedBoard();
  const { api, repo, runner } = board;
  const lower = await board.atDoor();
  const upper = await board.ask({
    dependencies: [lower.requirement.id],
    envelope: { stacking: true, allowedPaths: ["docs"] },
  });

  const lease = await board.claim();
  const head = repo.commit(
    lease.packet.branch,
    { "docs/cart.md": "Carts.\n" },
    { from: lower.pull.branch },
  );
  const pull = await board.open(upper, { files: undefined, branch: lease.packet.branch });
  await board.pass(head);
  await lease.finish({ head, pullRequest: pull.number });
  expect((await board.door(upper)).disagreements).toEqual([]);
  expect((await api.get("/doors")).data).toMatchObject([
    { waitsFor: [] },
    { waitsFor: [lower.requirement.id] },
  ]);

  await board.judge(lower.requirement, "accept");
  await board.judge(upper, "accept");
  expect((await runner.post("/projects/shop/releases/take")).constat).toBe(1);
  expect(await runner.post("/projects/shop/releases/take")).toBeNull();
  await lower.pull.merge();
  await expect
    .poll(() => runner.post("/projects/shop/releases/take"))
    .toMatchObject({ constat: 2 });
});
