import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished } from "vitest";
import { startModelServer } from "../../servers/model.ts";
import { newWorkspace } from "../../support/workspace.ts";

/** A provider that is stopped when the test ends. */
export async function newProvider(options) {
  const provider = await startModelServer({ answer: () => "Fine.", ...options });
  onTestFinished(provider.stop);
  return provider;
}

/** A workspace whose one model, `test-model`, is at a new provider. */
export async function withModel(options, fields) {
  const [api, provider] = await Promise.all([newWorkspace(), newProvider(options)]);
  await api.post("/models", provider.setting(fields));
  return { api, provider, call: () => api.post("/models/test-model/try") };
}

/** One conversation turn, once it has ended. It takes the model that is assigned to it. */
export async function converse(api) {
  const turns = `/conversations/${(await api.post("/conversations", {})).id}/turns`;
  const { id } = await api.post(turns, { question: "How am I doing?" });
  const turn = () => api.get(`${turns}/${id}`);
  await expect.poll(async () => (await turn()).status).not.toMatch(/queued|running/);
  return turn();
}

/** The kinds of the notices that the workspace sends from now on, as they arrive. */
export async function hearNotices(api) {
  const kinds = [];
  const server = createServer(async (request, response) => {
    kinds.push((await json(request)).kind);
    response.writeHead(204).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  await api.post("/notice-hooks", { url: `http://127.0.0.1:${server.address().port}` });
  return () => kinds.toSorted();
}
