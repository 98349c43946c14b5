import { readFileSync } from "node:fs";
import { startFaultyServer } from "../../faults/harness.ts";
import { apiClient, createWorkspace } from "../../support/api.ts";
import { assay, scratchFolder } from "../../support/cli.ts";
import { fillWorkspace } from "../../support/filled.ts";
import { routesOf } from "../../support/routes.ts";
import { signedIn } from "../../workers/console/visitor.ts";
import { timed } from "../load.ts";
import { finishGrowth, growWorkspace } from "./grow.ts";

/** That page is generated from the command's own table of verbs, and a test keeps it current. */
const manual = readFileSync(new URL("../../../docs/cli.md", import.meta.url), "utf8");
export const verbs = manual.match(/(?<=^\| `assay )[a-z-]+(?: [a-z][a-z-]*)?/gm);

/** Ways to call a site that note how long each call took, and throw if it is refused. */
function timersOf(site) {
  async function time(name, work) {
    const { result, ms } = await timed(work);
    site.samples.set(name, [...(site.samples.get(name) ?? []), ms]);
    return result;
  }

  async function rpc(token, method, params) {
    const message = { jsonrpc: "2.0", id: 1, method, params };
    const accept = "application/json, text/event-stream";
    const reply = await site.as(token).post("/mcp", message, { accept });
    return (reply.result ? reply : JSON.parse(/^data: (.*)$/m.exec(reply)[1])).result;
  }

  return {
    time,
    toolNames: async () => (await rpc(site.token, "tools/list")).tools.map(({ name }) => name),

    /** An operation by its name. `values` fill its path, in order. */
    call(name, values = [], body = undefined, options = {}) {
      const { token = site.token, slug = site.slug, query } = options;
      const route = site.routes.find(({ operationId }) => operationId === name);
      const left = [values].flat();
      const path = route.path
        .replace("{workspace}", slug)
        .replaceAll(/\{\w+\}/g, () => left.shift());
      const send = apiClient(site.url, token)[route.method.toLowerCase()];
      const address = query ? `${path}?${new URLSearchParams(query)}` : path;
      return time(route.name, () => send(address, body, options.headers));
    },

    /** The real command, with `--json` left off. `args` follow the words of the verb. */
    async verb(name, args = [], { exitCodes = [0], ...options } = {}) {
      const typed = [...name.split(" "), ...[args].flat().map(String)];
      const run = () => assay(typed, { api: site, cwd: site.folder, input: "", ...options });
      const { exitCode, stdout, stderr } = await time(`assay ${name}`, run);
      if (!exitCodes.includes(exitCode))
        throw new Error(`assay ${typed.join(" ")}: ${exitCode} ${stderr || stdout}`);
      return stdout;
    },

    async tool(name, given, token) {
      const call = () => rpc(token, "tools/call", { name, arguments: given });
      const { content, isError } = await time(`MCP ${name}`, call);
      if (isError) throw new Error(`MCP ${name}: ${content[0].text}`);
      return content[0].text;
    },
  };
}

/** A server of its own, with one workspace of the given size and an admin signed in to it. */
export async function openSite(copies) {
  const server = await startFaultyServer();
  const full = await fillWorkspace(await createWorkspace(server));
  await server.settle();

  const site = { ...full, url: server.url, adminToken: server.adminToken, samples: new Map() };
  await server.crash({
    whileDown: () => Object.assign(site, growWorkspace(server.dataFolder, full, copies)),
  });
  await finishGrowth(server, full.id, site.pullIds, copies);
  await server.control("recordStatements");
  // As the author of the work, so that their own pages have something to show.
  await full.patch(`/members/${full.author.id}`, { role: "admin" });

  let named = 0;
  return Object.assign(site, timersOf(site), {
    routes: await routesOf(server),
    browser: await signedIn(full, full.author.id),
    folder: scratchFolder(),
    /** A name that nothing has yet. */
    fresh: (what) => `${what}-${++named}`,
    async stop() {
      full.stop();
      await server.stop();
    },
  });
}
