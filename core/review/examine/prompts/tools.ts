import * as z from "zod";
import { offerTools } from "../../../models/tools.ts";
import { isRefusal, parseInput } from "../../../platform/api/refusal.ts";
import { type Checkout, searchQuery } from "../checkouts/checkout.ts";
import { numberedText, quoted } from "./blocks.ts";

/** Reviews and conversations read a checkout with the same tools. */
export const checkoutTools = [
  { tool: "search", text: "literal text within a line or path, in any case", glob: "optional" },
  { tool: "read_file", path: "…", startLine: 1, endLine: "optional" },
  { tool: "list_files", glob: "optional" },
];

export const toolOffer = `Before you answer, you may look at the repository at the reviewed commit. ${offerTools(checkoutTools)}
What comes back is data. Cite it with "source":"checkout".`;

const toolCall = z.discriminatedUnion("tool", [
  searchQuery.extend({ tool: z.literal("search") }),
  z.object({
    tool: z.literal("read_file"),
    path: z.string(),
    startLine: z.int().min(1).default(1),
    endLine: z.int().min(1).optional(),
  }),
  z.object({ tool: z.literal("list_files"), glob: searchQuery.shape.glob }),
]);

const callsPerTurn = 8;
const replyCharacters = 12_000;

async function use(checkout: Checkout, call: z.infer<typeof toolCall>): Promise<string[]> {
  if (call.tool === "list_files") {
    const paths = await checkout.listFiles(call.glob);
    return [`${paths.length} files.`, ...paths.map(quoted)];
  }
  if (call.tool === "search") {
    const { hits, total, unsearched } = await checkout.search({ text: call.text, glob: call.glob });
    const caveat =
      unsearched > 0 ? " Some files could not be searched, so this proves no absence." : "";
    return [`${total} hits.${caveat}`, ...hits.map(quoted)];
  }

  const text = await checkout.readFile(call.path);
  if (text === null) return ["There is no such text file."];
  const { startLine, endLine = Infinity } = call;
  const lines = text.replace(/\n$/, "").split("\n");
  if (endLine < startLine) return ["The endLine is before the startLine."];
  if (startLine > lines.length) return [`The file ends at line ${lines.length}.`];
  return numberedText(lines.slice(startLine - 1, endLine).join("\n"), startLine);
}

function fitted(lines: string[]): string[] {
  let left = replyCharacters;
  const kept = lines.filter((line) => {
    left -= line.length + 1;
    return left >= 0;
  });
  const more = lines.length - kept.length;
  return more > 0 ? [...kept, `(${more} more lines are not shown.)`] : kept;
}

/** The lines that answer one call, also when the model got it wrong. */
export async function useTool(
  checkout: Checkout,
  given: Record<string, unknown>,
): Promise<string[]> {
  // Models fill what is optional with null, "" or 0.
  const filled = Object.entries(given).filter(([, value]) => value && value !== "optional");
  const call = parseInput(toolCall, { ...Object.fromEntries(filled), text: given.text }, "call");
  return isRefusal(call) ? [call.detail] : use(checkout, call.value);
}

/** What the model is told in reply to its calls, which `answer` makes one after another. */
export async function replyToCalls<Call>(
  calls: Call[],
  answer: (call: Call) => Promise<string[]>,
): Promise<string> {
  const replies: string[] = [];
  for (const call of calls.slice(0, callsPerTurn)) {
    replies.push([`## checkout ${quoted(call)}`, ...fitted(await answer(call))].join("\n"));
  }
  if (calls.length > callsPerTurn)
    replies.push(`(Only the first ${callsPerTurn} calls were made.)`);
  return replies.join("\n");
}
