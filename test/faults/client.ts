import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

/** Posts under a workspace's faults, and repeats under one key until the answer is definite. */
export function commandsFor(api) {
  return async (caller, path, body = {}, moreHeaders = {}) => {
    const headers = { "idempotency-key": randomUUID(), "x-faults-of": api.id, ...moreHeaders };
    for (let tries = 0; tries < 200; tries++) {
      const reply = await caller.send("POST", path, body, headers).catch(() => null);
      if (reply && reply.status < 500) return reply;
      await sleep(Math.min(25 * (tries + 1), 400));
    }
    throw new Error(`POST ${path} never got an answer`);
  };
}

/** Every page of a list. */
export async function listAll(api, path) {
  const rows = [];
  for (let cursor = ""; ; ) {
    const { data, next } = await api.get(`${path}?limit=200${cursor}`);
    rows.push(...data);
    if (!next) return rows;
    cursor = `&cursor=${encodeURIComponent(next)}`;
  }
}
