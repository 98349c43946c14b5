import { expect } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { startModelServer } from "../../servers/model.ts";
import { answerReviews } from "../../support/answers.ts";
import { uploadFiles } from "../../support/archives.ts";
import { assay } from "../../support/cli.ts";
import {
  addReviewingModel,
  findsTheFlaw,
  flawedFiles,
  flawedLines,
  placesOf,
} from "../../support/flawed.ts";
import { newBoard } from "../../workers/ledger/board.ts";
import { witnessedBoard } from "../../workers/witness/witnessed.ts";

const list = async (api, path) => (await api.get(path)).data;
const listed = (api, path) => expect.poll(() => list(api, path));
const hang = () => ({ text: "{", hang: true });

/** A flawed pull request, which must end with one review, one summary and one note on each flaw. */
async function flawedPull(api, answer) {
  const { forge, repo } = await connectForge(api);
  const model = await addReviewingModel(api, answer);
  await api.post("/projects/shop/poll");

  async function postedOnce(review = {}) {
    await listed(api, "/reviews").toMatchObject([{ status: "complete", ...review }]);
    await expect
      .poll(async () => (await list(api, "/actions")).map(({ status }) => status))
      .toEqual(Array(2).fill(expect.stringMatching(/^(published|reconciled)$/)));
    expect(placesOf(repo.pull(1).notes)).toEqual(flawedLines);
    expect(repo.pull(1).comments).toHaveLength(1);

    const practices = (await list(api, "/observations?limit=200")).map(({ practice }) => practice);
    expect(practices).toEqual([...new Set(practices)]);
  }
  return { forge, repo, model, postedOnce, open: () => repo.openPull({ files: flawedFiles() }) };
}

async function quietWindow(api) {
  await api.patch("", { quietWindowMs: 180_000 });
  const { model, open, postedOnce } = await flawedPull(api);
  return {
    model,
    begin: open,
    async isInFlight() {
      await listed(api, "/events").toContainEqual(expect.objectContaining({ status: "waiting" }));
      expect(await list(api, "/reviews")).toEqual([]);
    },
    finishedOnce: postedOnce,
  };
}

async function modelCall(api) {
  const { model, open, postedOnce } = await flawedPull(api, hang);
  return {
    model,
    begin: open,
    async isInFlight() {
      await expect.poll(() => model.requests.length).toBeGreaterThan(0);
      expect(await list(api, "/reviews")).toMatchObject([{ status: "running", sealedAt: null }]);
    },
    whileDown: () => model.set({ answer: findsTheFlaw }),
    finishedOnce: postedOnce,
  };
}

async function composition(api) {
  const { repo, model, open, postedOnce } = await flawedPull(api, async (request) => {
    const reply = await findsTheFlaw(request);
    return reply.json ? reply : hang();
  });
  await api.put("/model-assignments/compose/standard", { model: "test-model" });
  const composing = () => model.requests.filter(({ prompt }) => prompt.includes('"pieces":[{'));

  function word(request) {
    const { pieces } = JSON.parse(request.messages[0].text);
    return { json: { pieces: pieces.map(({ id }) => ({ id, message: "Kind words." })) } };
  }
  return {
    model,
    begin: open,
    async isInFlight() {
      await expect.poll(composing).toHaveLength(1);
      const sealed = { sealedAt: expect.anything(), endedAt: null };
      expect(await list(api, "/reviews")).toMatchObject([sealed]);
    },
    whileDown: () => model.set({ answer: word }),
    async finishedOnce() {
      await postedOnce();
      expect(composing()).toHaveLength(2);
      for (const { body } of repo.pull(1).notes) expect(body).toContain("Kind words");
    },
  };
}

/** The post reaches the forge if `moment` is "after", and either way its reply never comes. */
const sending = (moment) => async (api) => {
  const { forge, model, open, postedOnce } = await flawedPull(api);
  const held = forge.fault(/^POST .*reviews$/, { hold: moment, drop: moment });
  return {
    model,
    begin: open,
    isInFlight: () => held.reached,
    carryOn: held.release,
    async finishedOnce() {
      await postedOnce();
      expect(forge.seen(/^POST .*reviews$/)).toHaveLength(moment === "after" ? 1 : 2);
    },
  };
};

async function scan(api) {
  const names = Array.from({ length: 6 }, (_, index) => `file${index}.ts`);
  const model = await startModelServer({
    answer: (request) => (request === model.requests[0] ? answerReviews()(request) : hang()),
  });
  const definition = {
    title: "Sound files",
    criteria: "Judge it.",
    kinds: ["file"],
    reads: { file: "required" },
  };
  await api.put("/practices/sound", { definition });
  await api.post("/models", model.setting());
  await api.post("/projects", { slug: "shop" });
  const files = Object.fromEntries(names.map((name) => [name, `export default "${name}";\n`]));
  const checkout = await uploadFiles(api, files);
  const path = `/scans/${(await api.post("/projects/shop/scans", { checkout })).scanId}`;

  async function ended(scanPath) {
    await expect.poll(async () => (await api.get(scanPath)).endedAt).not.toBeNull();
    return api.get(scanPath);
  }
  return {
    model,
    async isInFlight() {
      await expect.poll(() => model.requests).toHaveLength(names.length);
      await expect.poll(() => api.get(path)).toMatchObject({ progress: { ended: 1 } });
    },
    whileDown: () => model.set({ answer: answerReviews() }),
    async finishedOnce() {
      // What the lost calls cost is unknown, so the scan spends no more until it is resumed.
      const stopped = await ended(path);
      expect(stopped).toMatchObject({ status: "partial", stopReason: "usage_unverifiable" });
      expect(stopped.files).toEqual({ examined: 1, partial: 5 });
      expect(model.requests).toHaveLength(names.length);

      const resumed = await ended(`/scans/${(await api.post(`${path}/resume`)).scanId}`);
      expect(resumed.status).toBe("complete");
      expect(resumed.practices.sound).toMatchObject({ outcomes: { met: 6 }, reused: 1 });
      expect(model.requests).toHaveLength(names.length + 5);
    },
  };
}

async function conversationTurn(api) {
  const model = await addReviewingModel(api, () => ({ text: "Before, ", hang: true }));
  const turns = `/conversations/${(await api.post("/conversations", {})).id}/turns`;
  let turn = "";
  return {
    model,
    async begin() {
      turn = `${turns}/${(await api.post(turns, { question: "Well?" })).id}`;
    },
    isInFlight: () => expect.poll(() => api.get(turn)).toMatchObject({ answer: "Before, " }),
    whileDown: () => model.set({ answer: () => "and after." }),
    // Its lease lapses by the real clock. A skip would also end the next run's, if still in the queue.
    carryOn: () => expect.poll(() => api.get(turn)).not.toMatchObject({ status: "running" }),
    async finishedOnce() {
      const resumed = { status: "complete", answer: "Before, and after.", epoch: 2 };
      await expect.poll(() => api.get(turn)).toMatchObject(resumed);
      expect(model.requests).toHaveLength(2);
    },
  };
}

async function replaysWhole(api, { id }) {
  expect((await api.get(`/requirements/${id}/replay`)).divergences).toEqual([]);
}

async function attempt(api) {
  const board = await newBoard({}, api);
  const requirement = await board.approved();
  const lease = await board.claim();
  await lease.checkpoint();
  return {
    isInFlight: () => board.reaches(requirement, "building"),
    async carryOn() {
      expect(await board.claim()).toBeNull();
      await lease.finish();
    },
    async finishedOnce() {
      await board.reaches(requirement, "validating");
      expect((await board.judge(requirement, "accept")).status).toBe(201);
      expect(await list(api, "/attempts")).toMatchObject([{ id: lease.attemptId }]);
      expect(await list(api, "/projects/shop/constats")).toHaveLength(1);
      await replaysWhole(api, requirement);
    },
  };
}

async function doorWaitingForCi(api) {
  const board = await witnessedBoard({ workspace: api });
  const requirement = await board.ask();
  const pull = await board.open(requirement);
  await board.repo.check(pull.head, "ci", null);
  return {
    async isInFlight() {
      const waiting = { state: "implemented", attempt: { head: pull.head }, door: null };
      await expect.poll(() => board.read(requirement)).toMatchObject(waiting);
    },
    async carryOn() {
      await board.repo.check(pull.head, "ci", "success");
      await board.pass(pull.head);
    },
    async finishedOnce() {
      const door = await board.door(requirement);
      expect(door.head).toBe(pull.head);
      expect(door.ladder[0].rungs[1].answer).toBe("yes");
      expect((await board.judge(requirement, "accept")).status).toBe(201);
      expect(await list(api, "/projects/shop/constats")).toHaveLength(1);
      await replaysWhole(api, requirement);
    },
  };
}

async function queuedRelease(api) {
  const board = await witnessedBoard({ workspace: api });
  const { requirement, pull } = await board.atDoor();
  await board.judge(requirement, "accept");
  const env = { ASSAY_FORGE_TOKEN: board.forge.token };
  return {
    isInFlight: () => board.releaseIs("queued"),
    async finishedOnce() {
      for (const _run of ["merges", "finds nothing"]) {
        const ran = await assay(["runner", "--release", "--once"], { api: board.runner, env });
        expect(ran.exitCode, ran.stdout + ran.stderr).toBe(0);
      }
      await expect.poll(board.releases).toMatchObject([{ state: "merged" }]);
      expect(pull.state).toBe("merged");
      expect(board.forge.seen(/^PUT .*merge$/)).toHaveLength(1);
      await replaysWhole(api, requirement);
    },
  };
}

/**
 * Each prepares a workspace on the old server. There `begin` starts what cannot be held for long, and
 * `isInFlight` proves where the work stands. `whileDown` comes between the two servers, since a
 * lease can lapse before the new one has started. On that, `carryOn` is what the world does next.
 */
export const workInFlight = {
  "a scan half done": scan,
  "a webhook in its quiet window": quietWindow,
  "a review in a model call": modelCall,
  "a composition under way": composition,
  "a post that has landed unanswered": sending("after"),
  "a post on its way": sending("before"),
  "a conversation's turn under way": conversationTurn,
  "an attempt under its lease": attempt,
  "a door waiting for CI": doorWaitingForCi,
  "a release in the queue": queuedRelease,
};
