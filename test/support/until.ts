import { setTimeout as sleep } from "node:timers/promises";
import { apiClient } from "./api.ts";

/** The first truthy result of `look`. For code that also runs outside vitest. */
export async function until(look, patienceMs = 60_000) {
  for (const startedAt = Date.now(); Date.now() - startedAt < patienceMs; await sleep(40)) {
    const result = await look();
    if (result) return result;
  }
  throw new Error(`never came true: ${look}`);
}

/** A review, once it has ended. One `?wait=` may run out first. */
export function endedReview(api, id) {
  return until(async () => {
    const review = await api.get(`/reviews/${id}?wait=20`);
    return review.endedAt && review;
  });
}

/** Waits until no item has a step to take soon. Each drops its letters seconds after its last. */
export async function atRest({ slug, server }, { except } = {}) {
  const operator = apiClient(server.url, server.adminToken);
  await until(async () => {
    const { data } = await operator.get(`/v1/exports/${slug}/tables/items`);
    return data
      .filter(({ kind }) => kind !== except)
      .every((item) => item.due_at === null || item.due_at > Date.now() + 60_000);
  });
}
