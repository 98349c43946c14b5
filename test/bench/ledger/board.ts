import { Agent, request } from "node:http";
import { text } from "node:stream/consumers";
import pLimit from "p-limit";
import { createWorkspace } from "../../support/api.ts";
import { scratchFolder } from "../../support/cli.ts";
import { startServer } from "../../support/runtime.ts";

const agent = new Agent({ keepAlive: true });

/** A server of its own, with its state on disk, and one project. `fetch` would cost more than a claim. */
export async function openBoard(lanes) {
  const server = await startServer({ dataFolder: scratchFolder() });
  const api = await createWorkspace(server);
  const project = await api.post("/projects", { slug: "shop", lanes });
  const runner = await api.agent("runner");

  async function post(token, path, body = {}) {
    const options = { method: "POST", agent, headers: { authorization: `Bearer ${token}` } };
    const response = await new Promise((resolve, reject) => {
      request(api.base + path, options, resolve)
        .on("error", reject)
        .end(JSON.stringify(body));
    });
    const reply = await text(response);
    if (response.statusCode >= 300) throw new Error(`${path}: ${reply}`);
    return reply ? JSON.parse(reply) : null;
  }

  const draft = (scopeKey, more = {}) =>
    post(api.token, "/requirements", {
      project: "shop",
      title: "Export the invoices",
      objective: "Customers can download them.",
      criteria: [{ text: "One row for each invoice." }],
      scopeKeys: [scopeKey],
      ...more,
    });
  const approve = ({ id }) => post(api.token, `/requirements/${id}/approve`);

  return {
    server,
    api,
    project,
    runner,
    draft,
    approve,
    approveMany: (keys) => pLimit(16).map(keys, async (key) => approve(await draft(key))),
    claim: (token = runner.token) => post(token, "/projects/shop/claim"),
    async finish({ attemptId, token }) {
      await post(token, `/attempts/${attemptId}/checkpoints`, {
        summary: "Done.",
        proof: "A diff.",
      });
      await post(token, `/attempts/${attemptId}/finish`, { claims: [] });
    },
  };
}
