import { setTimeout as sleep } from "node:timers/promises";

/** The first truthy result of `look`. For code that also runs outside vitest. */
export async function until(look, patienceMs = 60_000) {
  for (const startedAt = Date.now(); Date.now() - startedAt < patienceMs; await sleep(40)) {
    const result = await look();
    if (result) return result;
  }
  throw new Error(`never came true: ${look}`);
}
