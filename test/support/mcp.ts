import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { launcher } from "../../cli/platform/launch/build.js";
import { scratchFolder } from "./cli.ts";

/** The official client. `faults` gathers what it could not read, such as a line that is not protocol. */
async function connect(transport, options) {
  const client = new Client({ name: "test", version: "1" }, options);
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport);
  onTestFinished(() => client.close());

  return {
    client,
    faults,
    names: async () => (await client.listTools()).tools.map(({ name }) => name),
    async call(name, given = {}, more = undefined) {
      const { content, isError } = await client.callTool({ name, arguments: given }, more);
      return { text: content[0].text, isError: Boolean(isError) };
    },
  };
}

/** The protocol's two openings: a handshake, and from 2026 a version in each request. */
export const eras = {
  handshake: {},
  "per request": { versionNegotiation: { mode: { pin: "2026-07-28" } } },
};

export function overHttp({ base, token }, options = undefined) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  const transport = new StreamableHTTPClientTransport(new URL(`${base}/mcp`), { requestInit });
  return connect(transport, options);
}

export function overStandardInput(cwd, variables = {}, options = undefined, assay = launcher) {
  const env = { XDG_CONFIG_HOME: scratchFolder(), XDG_CACHE_HOME: scratchFolder(), ...variables };
  const server = { command: process.execPath, args: [assay, "mcp"], cwd, env, stderr: "ignore" };
  return connect(new StdioClientTransport(server), options);
}
