import type { CallToolResult, Tool } from "@modelcontextprotocol/server";
import { createParser } from "eventsource-parser";
import { finishReport } from "../../../core/ledger/attempts/reports.ts";
import { isRefusal, parseInput } from "../../../core/platform/api/refusal.ts";
import { noteClaims } from "../../ledger/attempts/claims.ts";
import { ApiClient } from "../../platform/client/client.ts";
import { currentLogin, hasToken } from "../../platform/client/login.ts";
import { CliError } from "../../platform/terminal.ts";

/** An agent gives a server only some seconds to start, and the local tools must not miss that. */
const listingMs = 5000;

/** One request to the worker's own MCP route, which keeps no session. */
async function ask<Result>(method: string, params: object, signal: AbortSignal): Promise<Result> {
  const request = { jsonrpc: "2.0", id: 1, method, params };
  const options = { accept: "application/json, text/event-stream", signal };
  const bytes = await new ApiClient(currentLogin()).send("POST", "/mcp", request, options);

  let last = bytes.toString();
  const onEvent = ({ data }: { data: string }): void => {
    last = data;
  };
  createParser({ onEvent }).feed(last);
  const { result, error } = JSON.parse(last);
  if (error) throw new CliError(error.message);
  return result;
}

/** What the server offers this token. With no token, or no server, there are none. */
export async function remoteTools(): Promise<Tool[]> {
  try {
    if (!hasToken()) return [];
    return (await ask<{ tools: Tool[] }>("tools/list", {}, AbortSignal.timeout(listingMs))).tools;
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    console.error(`assay: only review and prove are offered. ${error.message}`);
    return [];
  }
}

export async function callRemote(
  name: string,
  given: Record<string, unknown>,
  signal: AbortSignal,
): Promise<CallToolResult> {
  // Finishing at the server would end the lease before the runner has pushed.
  const file = process.env.ASSAY_CLAIMS_FILE;
  if (name !== "finish" || !file) return ask("tools/call", { name, arguments: given }, signal);

  const { attemptToken: _, ...report } = given;
  const read = parseInput(finishReport, report, "arguments");
  if (isRefusal(read)) throw new CliError(`${read.detail} (${read.code})`);
  return { content: [{ type: "text", text: noteClaims(file, read.value.claims) }] };
}
