import * as z from "zod";
import type { Prompt } from "./call.ts";
import { answerSchema, fieldsOf, jsonValuesIn } from "./reply.ts";
import { offerTools, toolCallsIn } from "./tools.ts";

const word = "heron";

/** Small, but made as a review is: instructions, a turn with a tool, a schema and the full room. */
export function trialPrompt(maxOutputTokens: number): Prompt {
  const call = { tool: "read_file", path: "word.txt" };
  const reply = z.object({
    tools: z.array(z.object({ tool: z.enum([call.tool]), path: z.string() })).optional(),
    word: z.string().optional(),
  });
  return {
    system: 'Answer with JSON only: {"word":"…"}',
    messages: [
      { role: "user", text: `Which word is in word.txt? You may read it. ${offerTools([call])}` },
      { role: "assistant", text: JSON.stringify({ tools: [call] }) },
      { role: "user", text: `word.txt holds: ${word}` },
    ],
    schema: answerSchema(reply),
    maxOutputTokens,
  };
}

/** What is amiss with an answer to the trial, if anything. */
export function doubtAbout(answer: string): string | null {
  const words = jsonValuesIn(answer).map((value) => String(fieldsOf(value).word).toLowerCase());
  if (words.includes(word)) return null;

  const fault = toolCallsIn(answer).length > 0 ? "asked for a tool again" : "gave another answer";
  return `It was asked for one word as JSON, and ${fault}, so it may not manage a review. \`assay eval\` will tell.`;
}
