import { createParser } from "eventsource-parser";
import { modelLimits } from "../../core/platform/limits.ts";
import type { Dialect, Draft } from "./protocol.ts";

export interface Progress {
  /** Called after each event, with the text that it added. */
  onEvent(text: string): void;
  onChunk(): void;
}

/** Reads into one buffer. A new one for each chunk is a third of what a stream costs. */
async function* textOf(response: Response): AsyncGenerator<string> {
  const reader = response.body?.getReader({ mode: "byob" });
  if (!reader) return;

  const decoder = new TextDecoder();
  try {
    let read = await reader.read(new Uint8Array(16_384));
    while (!read.done) {
      yield decoder.decode(read.value, { stream: true });
      read = await reader.read(new Uint8Array(read.value.buffer));
    }
  } finally {
    await reader.cancel();
  }
}

/** A body that is not a stream, up to the length of the longest answer. */
export async function readWhole(response: Response): Promise<string> {
  let whole = "";
  for await (const text of textOf(response)) {
    whole += text;
    if (whole.length > modelLimits.answerCharacters) break;
  }
  return whole;
}

function lengthOf({ text, toolCalls }: Draft): number {
  let length = text.length;
  for (const call of toolCalls.values()) length += call.name.length + call.arguments.length;
  return length;
}

/** Folds a reply into the draft: its events, or the one body of a server that did not stream. */
export async function readAnswer(
  response: Response,
  dialect: Dialect,
  draft: Draft,
  progress: Progress,
): Promise<void> {
  function absorb(data: string): void {
    if (data === "[DONE]") {
      // Some servers give no other sign that the model stopped.
      if (draft.begun) draft.finish ??= "answered";
      return;
    }
    const text = data === "" ? "" : dialect.absorb(draft, JSON.parse(data));
    draft.text += text;
    progress.onEvent(text);
  }
  if (response.headers.get("content-type")?.includes("application/json")) {
    return absorb(await readWhole(response));
  }

  const parser = createParser({
    maxBufferSize: modelLimits.answerCharacters,
    onEvent: ({ data }) => absorb(data),
    onError(error) {
      if (error.type === "max-buffer-size-exceeded") throw error;
    },
  });
  for await (const text of textOf(response)) {
    parser.feed(text);
    progress.onChunk();
    if (lengthOf(draft) <= modelLimits.answerCharacters) continue;

    draft.finish = "truncated";
    return;
  }
  parser.feed("\n\n");
}
