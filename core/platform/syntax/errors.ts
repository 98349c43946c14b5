import type { SyntaxNode } from "@lezer/common";
import { atOnce } from "../steps.ts";
import { parseBounded } from "./bounded.ts";
import { grammarOf } from "./grammars.ts";

function isJson(text: string): boolean {
  try {
    JSON.parse(text.replace(/^\uFEFF/, ""));
    return true;
  } catch {
    return false;
  }
}

/** Python's grammar here takes statements of one block at any depths, which Python does not. */
function isRagged(block: SyntaxNode, text: string): boolean {
  const indents = block
    .getChildren("Statement")
    .map(({ from }) => text.slice(text.lastIndexOf("\n", from - 1) + 1, from))
    .filter((before) => before.trim() === "");
  return new Set(indents).size > 1;
}

/** Infinite for text that is too costly to parse. */
async function errorsIn(path: string, given: string): Promise<number> {
  if (/\.ya?ml$/i.test(path)) {
    const { parseAllDocuments } = await import("yaml");
    return [...parseAllDocuments(given)].flatMap(({ errors }) => errors).length;
  }
  // Settings files have comments and trailing commas, which JavaScript allows too.
  if (/\.json[c5]?$/i.test(path)) return errorsIn("value.js", `(${given}\n)`);

  const grammar = grammarOf(path);
  if (!grammar) return 0;
  const text = given.replace(/^\uFEFF/, "\n");
  const tree = atOnce(parseBounded(await grammar.load(), grammar.respell?.(text) ?? text));
  if (!tree) return Infinity;

  let errors = 0;
  tree.iterate({
    enter(at) {
      const block = grammar.language === "python" && (at.name === "Body" || at.type.isTop);
      if (at.type.isError || (block && isRagged(at.node, text))) errors += 1;
    },
  });
  return errors;
}

/**
 * Whether an edit brings a syntax error, or cannot be checked. Errors are counted, since a grammar
 * may refuse valid code elsewhere in the file. Nothing breaks a language that has no parser here.
 */
export async function breaksSyntax(path: string, before: string, after: string): Promise<boolean> {
  if (/\.json$/i.test(path) && isJson(before)) return !isJson(after);

  try {
    const errors = await errorsIn(path, after);
    return errors === Infinity || (errors > 0 && errors > (await errorsIn(path, before)));
  } catch (error) {
    // YAML that is nested past the stack.
    if (error instanceof RangeError) return true;
    throw error;
  }
}
