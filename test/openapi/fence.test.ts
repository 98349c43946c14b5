import { expect, onTestFinished, test } from "vitest";
import { startLoopback } from "../servers/forge/http.ts";
import { createWorkspace } from "../support/api.ts";
import { startServer } from "../support/runtime.ts";
import { createFence } from "./fence.ts";

test("behind the fence, the worker and the test reach only the servers that are admitted", async () => {
  const fence = createFence();
  const server = await startServer({ outbound: fence.outbound });
  const [inside, outside] = [await startLoopback(), await startLoopback()];
  onTestFinished(() => Promise.all([server.stop(), inside.stop(), outside.stop()]));
  inside.app.all("/moved/*", (context) => context.redirect(outside.url, 307));
  const api = await createWorkspace(server);

  async function callFromEverywhere(url, slug) {
    const hook = await api.post("/notice-hooks", { url });
    await api.send("POST", `/notice-hooks/${hook.id}/test`);
    await api.send("POST", "/connections", {
      forge: "gitea",
      apiUrl: url,
      token: "t",
      check: true,
    });
    await api.post("/models", { slug, protocol: "openai", baseUrl: url, model: "m" });
    await api.send("POST", `/models/${slug}/try`);
    await fence
      .around(fetch)(url)
      .catch(() => null);
  }

  fence.admitOnly([inside.url]);
  await callFromEverywhere(`${inside.url}/moved/on`, "inside");
  await callFromEverywhere(outside.url, "outside");

  expect(inside.requests.length).toBeGreaterThanOrEqual(4);
  expect(fence.refused.length).toBeGreaterThanOrEqual(4);
  expect(outside.requests).toEqual([]);
});
