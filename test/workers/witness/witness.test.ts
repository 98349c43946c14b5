import { expect, test } from "vitest";
import { evidenceKind } from "../../../core/ledger/requirements/envelope.ts";
import { people } from "../../servers/github.ts";
import { startModelServer } from "../../servers/model.ts";
import { answerReviews } from "../../support/answers.ts";
import { zipOf } from "../../support/zip.ts";
import { fillIn } from "../console/html.ts";
import { signedIn } from "../console/visitor.ts";
import { cartChange, cartSource, junit, picture, witnessedBoard } from "./witnessed.ts";

test("the witness records all ten kinds of evidence, and says first where they disagree", async () => {
  const board = await witnessedBoard({
    files: { "src/cart.js": cartSource, "infra/main.tf": "a\nb\nc\n" },
  });
  const { api, repo } = board;
  const substitution = {
    quote: "n20 = 21",
    path: "src/cart.js",
    message: "It uses a constant, not a table.",
  };
  const model = await startModelServer({
    answer: answerReviews({ "method-substitution": [substitution] }),
  });
  await api.post("/models", model.setting());

  const requirement = await board.ask({
    objective: "Use a lookup table.",
    envelope: { allowedPaths: ["src"] },
  });
  const lease = await board.claim();
  const moved = { ...cartChange, "infra/main.tf": null, "src/main.tf": "a\nb\nc\n" };
  const pull = await board.open(requirement, { files: moved, branch: lease.packet.branch });
  const results = {
    "junit.xml": junit({ "adds up": "passed", rounds: "failed" }),
    "package.json": "{}",
  };
  await repo.check(pull.head, "build");
  await repo.check(pull.head, "assay/evidence", null);
  await repo.run(pull.head, {
    artifacts: {
      tests: await zipOf({ ...results, "screenshots/cart.png": picture }),
      "preview-url.txt": "https://pr.example.com\n",
    },
  });
  await lease.finish({
    head: pull.head,
    claims: [{ kind: "implemented" }, { kind: "tests_pass" }],
  });

  await board.door(requirement);
  await api.post(`/requirements/${requirement.id}/manual-reviews`, { note: "Tried it." });
  // The finish names no pull request, so the door may open before its webhook has been heard.
  const kinds = async () =>
    new Set((await board.door(requirement)).evidence.map(({ kind }) => kind));
  await expect.poll(kinds).toEqual(new Set(evidenceKind.options));
  const door = await board.door(requirement);
  await model.stop();

  expect(door.pullRequest.number).toBe(pull.number);
  expect(door.disagreements).toEqual([
    expect.stringMatching(/claims that the tests pass.*rounds/),
    expect.stringContaining("outside the envelope: infra/main.tf"),
    expect.stringContaining("It uses a constant"),
  ]);
  expect(door.draftReason.split("\n")[0]).toBe(door.disagreements[0]);
  expect(door.ladder[0]).toMatchObject({ summary: "passed, but unproven" });
  expect(door.missing).toEqual([]);
  expect(model.requests.some(({ prompt }) => prompt.includes("Use a lookup table."))).toBe(true);
  expect((await api.get(`/attempts?requirement=${requirement.id}`)).data).toHaveLength(1);
  expect(pull.comments.filter(({ body }) => body.includes(requirement.reference))).toEqual([]);
});

test("the door waits for checks, and a push shuts it and makes the evidence stale", async () => {
  const board = await witnessedBoard({ witness: { publish: true } });
  const { api, repo } = board;
  const { requirement, pull, door } = await board.atDoor();
  const ours = () => pull.comments.filter(({ body }) => body.includes(requirement.reference));
  await expect.poll(() => ours().length).toBe(1);

  const head = repo.commit(pull.branch, { "src/more.js": "export const more = 1;\n" });
  await repo.check(head, "slow", null);
  await repo.noticePushes();
  const late = await board.move(requirement, "verdicts", {
    decision: "accept",
    reason: "Good.",
    doorDigest: door.digest,
  });
  expect(late.status).toBe(409);
  await board.reaches(requirement, "implemented");

  const waiting = () => api.get(`/requirements/${requirement.id}/door`);
  await expect.poll(async () => (await waiting()).missing).toContain("CI has not ended: slow.");
  const { data } = await api.get(`/requirements/${requirement.id}/evidence`);
  expect(data.filter((piece) => piece.head === door.head).map(({ stale }) => stale)).not.toContain(
    false,
  );

  await repo.check(head, "slow");
  expect(await board.door(requirement)).toMatchObject({ head, ladder: [{ reading: "not_run" }] });
  await board.judge(requirement, "accept");
  await expect
    .poll(() => ours().map(({ body }) => body))
    .toEqual([expect.stringContaining("constat 1")]);
  expect(
    repo.checks.filter(({ sha, name }) => sha === head && name.startsWith("assay/evidence")),
  ).toHaveLength(1);
});

test("a verdict that races a check turning red is refused", async () => {
  const board = await witnessedBoard();
  const { requirement, pull, door } = await board.atDoor();
  const held = board.forge.fault(/GET .*check-runs/, { hold: "before" });
  await board.repo.check(pull.head, "ci", "failure");
  await held.reached;

  const verdict = board.move(requirement, "verdicts", {
    decision: "accept",
    reason: "Green.",
    doorDigest: door.digest,
  });
  held.release();
  expect((await verdict).body.code).toBe("door_moved");
});

test("at the deadline the door opens, and names what is missing or was cut short", async () => {
  const board = await witnessedBoard({ witness: { evidenceDeadlineSeconds: 1 } });
  const requirement = await board.ask({ envelope: { evidence: ["screenshot"] } });
  const head = board.repo.commit("work", cartChange);
  await board.repo.run(head, { artifacts: { tests: junit({ "adds up": "passed" }).slice(0, -5) } });
  await board.open(requirement, { files: undefined, branch: "work" });

  // The deadline may pass before the artifact has been read.
  await expect
    .poll(async () => (await board.door(requirement)).missing)
    .toEqual(
      expect.arrayContaining([
        expect.stringContaining("expects screenshot"),
        expect.stringMatching(/tests was not read.*cut short/),
      ]),
    );
  expect((await board.door(requirement)).ladder[0].reading).toBe("not_run");
});

test("a stranger's pull request takes no lane until a member allows it, and a draft holds one", async () => {
  const board = await witnessedBoard({ lanes: 1 });
  const [first, second] = [await board.ask(), await board.ask()];
  const pull = await board.open(first, { author: people.stranger, fork: true, draft: true });

  const arrivals = async () =>
    (await board.api.get(`/requirements/${first.id}/pull-requests`)).data;
  await expect.poll(arrivals).toMatchObject([{ number: pull.number, waitsForAllowance: true }]);
  expect((await board.read(first)).state).toBe("approved");

  await board.move(first, `pull-requests/${pull.number}/allow`);
  await board.reaches(first, "building");
  await board.open(second);
  await expect.poll(() => board.waiting(second)).toContain("no_free_lane");

  await pull.ready();
  await board.reaches(second, "implemented");
  await pull.close();
  await board.reaches(first, "blocked");
});

test("a stranger's pull request can be allowed from the requirement's page", async () => {
  const board = await witnessedBoard();
  const requirement = await board.ask();
  await board.open(requirement, { author: people.stranger, fork: true, draft: true });

  const browser = await signedIn(board.api, (await board.api.get("/me")).id);
  const page = `/w/${board.api.slug}/requirements/${requirement.id}`;
  await expect.poll(async () => (await browser.get(page)).text).toContain("until you allow it");
  await fillIn(browser, page, "allow");
  await board.reaches(requirement, "building");
});

test("red CI is retried on the same pull request, with the failing tests in the packet", async () => {
  const board = await witnessedBoard();
  const requirement = await board.ask({ envelope: { automaticRetries: 1 } });
  const red = (head) =>
    board.repo.run(head, {
      conclusion: "failure",
      artifacts: { tests: junit({ "adds up": "failed" }) },
    });

  const first = await board.claim();
  const pull = await board.open(requirement, { branch: first.packet.branch });
  await red(pull.head);
  await first.finish({ head: pull.head, pullRequest: pull.number });
  await board.reaches(requirement, "approved");

  const second = await board.claim();
  expect(second.packet.prompt).toContain("cart > adds up: expected 2, got 3");
  await red(await pull.push({ "src/more.js": "1\n" }));
  await second.finish({ head: pull.head });
  expect(await board.door(requirement)).toMatchObject({
    pullRequest: { number: pull.number },
    ladder: [{ reading: "failed" }],
  });
});

test("the forge, not the attempt, says what the pull request's head is", async () => {
  const board = await witnessedBoard();
  const requirement = await board.ask();
  const lease = await board.claim();
  const pull = await board.repo.openPull({ files: cartChange, branch: "own-name" });
  const green = pull.head;
  await board.pass(green);
  const head = await pull.push({ "src/more.js": "1\n" });
  await board.repo.run(head, { conclusion: "failure" });

  await lease.finish({ head: green, pullRequest: pull.number, claims: [{ kind: "tests_pass" }] });
  expect(await board.door(requirement)).toMatchObject({
    head,
    claims: [{ standing: "contradicted" }],
  });
});
