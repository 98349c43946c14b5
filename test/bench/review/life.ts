import { setTimeout as sleep } from "node:timers/promises";
import { catalogue } from "../../../core/review/practices/catalogue/catalogue.ts";
import { connectForge } from "../../servers/forge/connect.ts";
import { createWorkspace } from "../../support/api.ts";
import { snapshot } from "./baseline.ts";
import { busyMs, firstTokenMs, startChargingModel } from "./model.ts";

/** Long enough for a burst to fall into one window on a busy machine. */
const quietWindowMs = 2500;
const usualPace = { firstTokenMs, tokensPerSecond: 40 };

/** Waits until no event of the workspace is waiting and no review is open. */
async function settle(api) {
  await sleep(quietWindowMs + 500);
  for (let quiet = 0; quiet < 3; await sleep(150)) {
    const { data } = await api.get("/reviews");
    const open = data.find(({ endedAt }) => !endedAt);
    if (open) await api.get(`/reviews/${open.id}?wait=30`);
    quiet = open ? 0 : quiet + 1;
  }
}

/**
 * Opens a pull request on the real worker, with the whole catalogue on, and waits until its first
 * review is with the model. `first` is that review's cost, and `rest` lives the rest of its life.
 */
export async function open(server, { base, opening, bursts }, pace = usualPace) {
  const api = await createWorkspace(server, { quietWindowMs, feedbackMode: "off" });
  const model = await startChargingModel(pace);
  await api.post("/models", model.setting());
  for (const { version } of catalogue())
    await api.patch(`/practices/${version.practice}`, { enabled: true });
  const { repo } = await connectForge(api, { files: { ...base, NOTICE: "First\n" } });

  const [title, ...body] = opening.message.split("\n");
  const pull = await repo.openPull({
    files: opening.files,
    message: opening.message,
    title,
    body: body.join("\n").trim(),
  });
  const snapshots = [snapshot(repo, pull, "opened")];
  const first = firstReview(api, model);
  const ended = first.then(() => true);
  while (model.requests.length === 0) if (await Promise.race([ended, sleep(100)])) break;
  await sleep(firstTokenMs);

  const life = { api, model, repo, pull, snapshots };
  return { first, model, rest: () => liveOn(life, title, bursts) };
}

async function firstReview(api, model) {
  await settle(api);
  const [review] = (await api.get("/reviews")).data;
  const { data: events } = await api.get("/events");
  const closedAt =
    Date.parse(events.find(({ name }) => name === "opened").createdAt) + quietWindowMs;
  const totalMs = Date.parse(review.sealedAt) - closedAt;
  return {
    calls: model.requests.length,
    uncachedTokens: model.metered.inputTokens - model.metered.cachedTokens,
    totalMs,
    oursMs: totalMs - busyMs(model.requests),
  };
}

async function liveOn({ api, model, repo, pull, snapshots }, title, bursts) {
  // The model's pace does not change what is billed, so only the first review waits for it.
  model.set({ tokensPerSecond: Infinity });
  for (const burst of bursts) {
    for (const push of burst) {
      await pull.push(push.files, { message: push.message });
      snapshots.push(snapshot(repo, pull, "pushed", push === burst.at(-1)));
    }
    await settle(api);
  }

  repo.commit("main", { NOTICE: "Second\n" });
  const endings = {
    edited: () => pull.edit({ title: `${title}, and more` }),
    pushed: () => pull.rebase(),
    merged: () => pull.merge(),
  };
  for (const [occasion, happen] of Object.entries(endings)) {
    await happen();
    snapshots.push(snapshot(repo, pull, occasion));
    await settle(api);
  }

  const unfinished = (await api.get("/reviews")).data.find(({ status }) => status !== "complete");
  if (unfinished)
    throw new Error(`A review ended ${unfinished.status}: ${JSON.stringify(unfinished.practices)}`);
  await model.stop();
  return { snapshots, metered: { calls: model.requests.length, ...model.metered } };
}
