import { expect, onTestFinished } from "vitest";
import { patchOf } from "../../../core/review/examine/capture.ts";
import { startModelServer } from "../../../servers/model.ts";
import { answerReviews } from "../../../support/answers.ts";
import { endedReview } from "../../../support/until.ts";
import { newWorkspace } from "../../../support/workspace.ts";

export const soon = { timeout: 60_000, interval: 40 };

/** A workspace with these practices of its own, and a model unless `answer` is null. */
export async function reviewing(practices = { p: {} }, answer = answerReviews(), setting = {}) {
  const api = await newWorkspace({ quietWindowMs: 0, feedbackMode: "off" });
  for (const [slug, fields] of Object.entries(practices)) {
    const definition = {
      title: `Practice ${slug}`,
      criteria: "Judge it.",
      severity: "major",
      ...fields,
    };
    await api.put(`/practices/${slug}`, { definition });
  }
  const model = answer && (await startModelServer({ answer }));
  if (model) {
    onTestFinished(() => model.stop());
    await api.post("/models", model.setting(setting));
  }

  const ended = async (id) => byPractice(await endedReview(api, id));
  return {
    api,
    model,
    ended,
    /** Reviews a change to `files` for the workspace's own practices alone. */
    async review(files, { sources, ...fields } = {}) {
      const { reviewId } = await api.post("/items", {
        kind: "commit_range",
        key: "change",
        title: "A change",
        ...fields,
        practices: Object.keys(practices),
        sources: { diff: patchOf(files), ...sources },
      });
      return ended(reviewId);
    },
    /** The review that an event started, once there are `count` and the newest has ended. */
    async reviewNumber(count) {
      const list = async () => (await api.get("/reviews")).data;
      await expect.poll(async () => (await list()).length, soon).toBe(count);
      return ended((await list())[0].id);
    },
  };
}

/** Adds `of`: each practice's entry together with its observation. */
function byPractice(review) {
  const entries = review.practices.map((entry) => [
    entry.practice,
    { ...review.observations.find(({ practice }) => practice === entry.practice), ...entry },
  ]);
  return { ...review, of: Object.fromEntries(entries) };
}
