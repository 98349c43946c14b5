import {
  type CallToolResult,
  createMcpHandler,
  type Tool as Listed,
  ProtocolError,
  ProtocolErrorCode,
  Server,
} from "@modelcontextprotocol/server";
import * as z from "zod";
import { failureOf } from "../../../adapters/platform/failures.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { apiLimits } from "../../../core/platform/limits.ts";
import manifest from "../../../package.json" with { type: "json" };
import type { Operation, Scope } from "../../platform/operation.ts";
import { argumentsOf, callTool, type Tool, toolsAmong, toolsFor } from "./tools.ts";

function listed(tool: Tool): Listed {
  const { name, advice, declared } = tool;
  return {
    name,
    description: `${declared.summary}. ${advice}`,
    inputSchema: z.toJSONSchema(argumentsOf(tool), { io: "input" }) as Listed["inputSchema"],
    annotations: {
      readOnlyHint: declared.method === "GET",
      destructiveHint: false,
      openWorldHint: false,
    },
  };
}

async function called(
  tool: Tool,
  scope: Scope,
  given: Record<string, unknown>,
): Promise<CallToolResult> {
  const reply = await callTool(tool, scope, given).catch((error: unknown) =>
    failureOf(scope.env, error, {
      event: "request.failed",
      fields: { tool: tool.name },
      otherwise: (id) =>
        `The call could not be finished, and may have taken effect. Its id is ${id}.`,
    }),
  );
  const text = isRefusal(reply) ? `${reply.detail} (${reply.code})` : reply;
  return { content: [{ type: "text", text }], isError: isRefusal(reply) };
}

function serverFor(tools: Tool[], scope: Scope): Server {
  const server = new Server(
    { name: manifest.name, version: manifest.version },
    { capabilities: { tools: {} } },
  );
  server.setRequestHandler("tools/list", () => ({ tools: tools.map(listed) }));
  server.setRequestHandler("tools/call", ({ params }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (tool) return called(tool, scope, params.arguments ?? {});
    const detail = `This token has no tool named ${params.name}.`;
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, detail);
  });
  return server;
}

/** Streamable HTTP with no session: each request has a server of its own, for its own token. */
export function serveMcp(
  operations: Operation[],
  scope: Scope,
  request: Request,
): Promise<Response> {
  const tools = toolsFor(toolsAmong(operations), scope);
  const options = { maxRequestBodySize: apiLimits.bodyBytes };
  return createMcpHandler(() => serverFor(tools, scope), options).fetch(request);
}
