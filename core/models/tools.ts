import { fieldsOf, jsonValuesIn, listOf, withLineNumbers, withoutThought } from "./reply.ts";

// Tools are offered in words, and asked for in the text of a reply, which every model can do.
// Native tools differ by vendor: some refuse them beside reasoning, and some want signed thoughts
// sent back. Their list also goes in front of the prompt, where it would break a cached prefix.

/** `examples` has one call of each tool, with a hint as each value. */
export function offerTools(examples: object[]): string {
  const calls = examples.map((example) => JSON.stringify(example));
  return ['To do so, reply with only {"tools":[…]}, listing any of:', ...calls].join("\n");
}

/** A native call, which some servers make of what a model writes although none was offered. */
export interface NativeCall {
  name: string;
  arguments: string;
}

/** Words native calls as the reply that was asked for. One may wrap that whole reply. */
export function asReply(calls: NativeCall[]): string {
  const replies = calls.map(({ name, arguments: text }) => {
    const given = fieldsOf(jsonValuesIn(text)[0]);
    if ("tools" in given || "answers" in given) return given;
    return { tools: [{ tool: name.split(".").at(-1), ...given }] };
  });
  return replies.map((reply) => JSON.stringify(reply)).join("\n");
}

/** The calls that a reply asks for, unchecked. None if it is an answer. */
export function toolCallsIn(reply: string): Record<string, unknown>[] {
  return jsonValuesIn(reply)
    .map(fieldsOf)
    .flatMap(({ tools, answers }) => (listOf(answers).length > 0 ? [] : listOf(tools)))
    .map(withLineNumbers)
    .filter((call) => "tool" in call);
}

const request = '{"tools"';
const longestOpening = 40;

/** Whether text that is still being written is, or may turn into, a request for tools. */
function mayAskForTools(text: string): boolean {
  const bare = text.slice(0, longestOpening).replace(/\s/g, "");
  return [request, `\`\`\`${request}`, `\`\`\`json${request}`].some(
    (opening) => bare.startsWith(opening) || opening.startsWith(bare),
  );
}

/** Passes a reply on as it is written, less its reasoning and any request for tools. */
export class Speech {
  #heard = "";
  #shown = 0;

  /** What can be shown now that `piece` has come. */
  hear(piece: string): string {
    this.#heard += piece;
    if ("<think>".startsWith(this.#heard.trimStart())) return "";

    const fresh = withoutThought(this.#heard).slice(this.#shown);
    const held = fresh.matchAll(/[`{]/g).find(({ index }) => mayAskForTools(fresh.slice(index)));
    const shown = fresh.slice(0, held?.index);
    this.#shown += shown.length;
    return shown;
  }

  /** What was held back, for a reply that turned out to ask for no tool. */
  rest(): string {
    return withoutThought(this.#heard).slice(this.#shown);
  }

  get hasSpoken(): boolean {
    return this.#shown > 0;
  }
}
