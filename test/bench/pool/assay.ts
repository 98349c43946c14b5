import { setTimeout as sleep } from "node:timers/promises";
import { createWorkspace } from "../../support/api.ts";
import { scratchFolder } from "../../support/cli.ts";
import { startServer } from "../../support/runtime.ts";

export function startAssay() {
  return startServer({ entry: "test/bench/pool/worker/entry.ts", dataFolder: scratchFolder() });
}

/** A new workspace whose one model is at this provider. */
export async function workspaceOn(server, provider) {
  const api = await createWorkspace(server);
  await api.post("/models", provider.setting());

  const send = (calls, band = "batch") =>
    fetch(`${server.url}/bench/calls`, {
      method: "POST",
      body: JSON.stringify({
        workspaceId: api.id,
        band,
        calls: calls.map(({ index, characters }) => ({ index, characters })),
      }),
    });
  /** Calls whose answer was read to the end and metered. */
  const answered = async () =>
    (await api.get("/usage")).data.reduce((sum, day) => sum + day.calls - day.unknownCalls, 0);
  return { ...api, send, answered };
}

/** False if it had not happened when the time was up. */
export async function until(happened, withinMs) {
  for (const deadline = Date.now() + withinMs; !(await happened()); await sleep(100)) {
    if (Date.now() > deadline) return false;
  }
  return true;
}
