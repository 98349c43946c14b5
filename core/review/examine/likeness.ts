const quoted = /"[^"]*"?|'[^']*'?|`[^`]*`?/g;
const testWord = /test|spec|^(?:[fx]?(?:it|describe|context)|suite|scenario|Run|DisplayName)$/i;
const wordsSharedAtLeast = 4;

/** A line of code, as far as it can be recognised after an edit. */
export interface LineTraits {
  /** With its spacing evened out. */
  text: string;
  /** The same, without the title if it declares a test. */
  untitled: string;
  words: Set<string>;
}

function wordsIn(text: string): string[] {
  return text.match(/\w+/g) ?? [];
}

/** Of a quote's first line. It comes from any language and has no file around it, so is not parsed. */
export function traitsOf(quote: string): LineTraits {
  const [line = ""] = quote.trim().split("\n", 1);
  const text = line.replace(/\s+/g, " ").trim();
  const [opening = ""] = text.split(/["'`]/, 1);
  const titled = opening.endsWith("fun ") || wordsIn(opening).some((word) => testWord.test(word));
  const untitled = titled
    ? text.replace(quoted, '""').replace(/\w+/g, (word) => (/^test/i.test(word) ? "test" : word))
    : text;
  return { text, untitled, words: new Set(wordsIn(text)) };
}

/** Whether one name was changed, in a line that has enough others to know it by. */
export function differsByOneWord(a: LineTraits, b: LineTraits): boolean {
  const shared = [...a.words].filter((word) => b.words.has(word)).length;
  return shared >= wordsSharedAtLeast && Math.max(a.words.size, b.words.size) - shared <= 1;
}
