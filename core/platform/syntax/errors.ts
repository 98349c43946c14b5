import { parse } from "./tree.ts";

function isJson(text: string): boolean {
  try {
    JSON.parse(text.replace(/^\uFEFF/, ""));
    return true;
  } catch {
    return false;
  }
}

async function errorsIn(path: string, text: string): Promise<number> {
  if (/\.ya?ml$/i.test(path)) {
    const { parseAllDocuments } = await import("yaml");
    return [...parseAllDocuments(text)].flatMap(({ errors }) => errors).length;
  }
  // Settings files have comments and trailing commas, which JavaScript allows too.
  const tree = /\.json[c5]?$/i.test(path) ? parse("value.js", `(${text}\n)`) : parse(path, text);
  return (await tree)?.errors.length ?? 0;
}

/**
 * Whether an edit brings a syntax error. Errors are counted, since a grammar may refuse valid code
 * elsewhere in the file. Nothing breaks a language that has no parser here.
 */
export async function breaksSyntax(path: string, before: string, after: string): Promise<boolean> {
  if (/\.json$/i.test(path) && isJson(before)) return !isJson(after);

  try {
    const errors = await errorsIn(path, after);
    return errors > 0 && errors > (await errorsIn(path, before));
  } catch (error) {
    // Nested past the stack, so it cannot be checked.
    if (error instanceof RangeError) return true;
    throw error;
  }
}
