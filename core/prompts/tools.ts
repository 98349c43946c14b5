import * as z from "zod";
import { parseInput, parseJson } from "../api/parse.ts";
import { isRefusal } from "../api/refusal.ts";
import { type Checkout, searchQuery } from "../checkouts/checkout.ts";
import type { Tool, ToolCall } from "../models/call.ts";
import { numberedText, quoted } from "./blocks.ts";

const replyCharacters = 12_000;

interface CheckoutTool {
  description: string;
  input: z.ZodType;
  use(checkout: Checkout, input: unknown): Promise<string[]>;
}

function tool<Input>(
  description: string,
  input: z.ZodType<Input>,
  use: (checkout: Checkout, input: Input) => Promise<string[]>,
): CheckoutTool {
  return { description, input, use: (checkout, given) => use(checkout, given as Input) };
}

const tools: Record<string, CheckoutTool> = {
  read_file: tool(
    'Read a file at the reviewed commit. Cite it with source "checkout".',
    z.object({ path: z.string(), startLine: z.number().min(1).optional() }),
    async (checkout, { path, startLine = 1 }) => {
      const text = await checkout.readFile(path);
      if (text === null) return ["There is no such text file."];
      const skipped = Math.floor(startLine) - 1;
      const rest = text.split("\n").slice(skipped).join("\n");
      return [`## checkout ${quoted({ path })}`, ...numberedText(rest, skipped + 1)];
    },
  ),
  search: tool(
    "Search the lines and paths of the repository at the reviewed commit.",
    searchQuery,
    async (checkout, query) => {
      const { hits, total, unsearched } = await checkout.search(query);
      const caveat =
        unsearched > 0 ? " Some files could not be searched, so this proves no absence." : "";
      return [`${total} hits.${caveat}`, ...hits.map(quoted)];
    },
  ),
  list_files: tool(
    "List the repository's files.",
    z.object({ glob: searchQuery.shape.glob }),
    async (checkout, { glob }) => {
      const paths = await checkout.listFiles(glob);
      return [`${paths.length} files.`, ...paths.map(quoted)];
    },
  ),
};

export function checkoutTools(): Tool[] {
  return Object.entries(tools).map(([name, { description, input }]) => {
    const { $schema: _dialect, ...parameters } = z.toJSONSchema(input, { io: "input" });
    return { name, description, parameters };
  });
}

function fitted(lines: string[]): string {
  let left = replyCharacters;
  const kept = lines.filter((line) => {
    left -= line.length + 1;
    return left >= 0;
  });
  const more = lines.length - kept.length;
  return [...kept, ...(more > 0 ? [`(${more} more lines are not shown.)`] : [])].join("\n");
}

/** What the model is told in reply to a tool call, also when it got the call wrong. */
export async function useTool(checkout: Checkout, call: ToolCall): Promise<string> {
  const used = Object.hasOwn(tools, call.name) ? tools[call.name] : undefined;
  if (!used) return "There is no such tool.";

  const json = parseJson(call.arguments || "{}", "arguments");
  const input = isRefusal(json) ? json : parseInput(used.input, json.value, "arguments");
  return isRefusal(input) ? input.detail : fitted(await used.use(checkout, input.value));
}
