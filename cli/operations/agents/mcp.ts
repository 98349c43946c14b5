import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
  type Tool,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import * as z from "zod";
import { isRefusal, parseInput } from "../../../core/platform/api/refusal.ts";
import manifest from "../../../package.json" with { type: "json" };
import { hasToken } from "../../platform/client/login.ts";
import { CliError } from "../../platform/terminal.ts";
import { type CheckOrder, check } from "./checks.ts";
import { callRemote, remoteTools } from "./remote.ts";

/** A client may give up on a call that is silent, and one run of a suite can be long. */
const stillRunningMs = 10_000;

const word = z.string().refine((text) => !text.includes("\0"), "holds a NUL character");
const change = z.strictObject({
  commits: word
    .optional()
    .describe(
      "BASE..HEAD, or one commit. By default, all work since the default branch, committed or not.",
    ),
  repo: word.optional().describe("The repository's folder, if it is not the working one."),
  format: z.enum(["text", "json"]).optional(),
});

const localTools = {
  review: {
    description:
      "Review a change against the repository's practices. Each problem has its file and line, a quote, and what to do. It changes no file.",
    input: change,
    annotations: { readOnlyHint: true },
  },
  prove: {
    description:
      "Run the tests on a copy of a change, on its base, and with its lines broken. It finds tests that fail, were lost or prove nothing, and changed lines that no test checks. Call it before you say that you are done.",
    input: change.extend({
      test: word.optional().describe("A shell command that runs the tests, if no tool is found."),
      budget: z
        .int()
        .min(0)
        .optional()
        .describe("Seconds for each package's breaks; 600 by default."),
    }),
    annotations: { readOnlyHint: false, destructiveHint: false },
  },
};
type LocalName = keyof typeof localTools;

const listedHere = Object.entries(localTools).map(
  ([name, { input, ...tool }]): Tool => ({
    ...tool,
    name,
    inputSchema: z.toJSONSchema(input, { io: "input" }) as Tool["inputSchema"],
  }),
);

/** Findings are an answer. Only a check that could not run is an error. */
async function callLocal(
  name: LocalName,
  order: CheckOrder,
  { signal, notify, _meta }: ServerContext["mcpReq"],
): Promise<CallToolResult> {
  let [progress, latest] = [0, ""];
  const say = (message: string): void => {
    latest = message;
    if (_meta?.progressToken === undefined || signal.aborted) return;
    const params = { progressToken: _meta.progressToken, progress: ++progress, message };
    notify({ method: "notifications/progress", params }).catch(() => {});
  };

  say(`Starting ${name}.`);
  const beat = setInterval(() => say(latest), stillRunningMs);
  const { outcome, text } = await check(name, order, { signal, say }).finally(() =>
    clearInterval(beat),
  );
  return { content: [{ type: "text", text }], isError: outcome === "could_not_run" };
}

async function call(
  name: string,
  given: Record<string, unknown>,
  request: ServerContext["mcpReq"],
  repo: string | undefined,
): Promise<CallToolResult> {
  if (!Object.hasOwn(localTools, name)) {
    if (hasToken()) return callRemote(name, given, request.signal);
    const detail = `With no token, there is no tool named ${name}.`;
    throw new ProtocolError(ProtocolErrorCode.InvalidParams, detail);
  }
  const read = parseInput(localTools[name as LocalName].input, given, "arguments");
  if (isRefusal(read)) throw new CliError(read.detail);
  return callLocal(name as LocalName, { ...read.value, repo: read.value.repo || repo }, request);
}

function createServer(repo: string | undefined): Server {
  const server = new Server(
    { name: manifest.name, version: manifest.version },
    {
      capabilities: { tools: {} },
      instructions:
        "Before you call work on code done, call prove and review, and mend what they find.",
    },
  );
  server.setRequestHandler("tools/list", async () => ({
    tools: [...listedHere, ...(await remoteTools())],
  }));
  server.setRequestHandler("tools/call", ({ params }, { mcpReq }) =>
    call(params.name, params.arguments ?? {}, mcpReq, repo).catch((error: unknown) => {
      if (!(error instanceof CliError)) throw error;
      return { content: [{ type: "text" as const, text: error.message }], isError: true };
    }),
  );
  return server;
}

/** Serves until standard input ends, which also ends the checks that are running. */
export function serveOnStandardInput({ repo }: { repo?: string }): void {
  serveStdio(() => createServer(repo), { onerror: ({ message }) => console.error(message) });
}
