import type { Input, PartialParse, Tree } from "@lezer/common";
import type { LRParser } from "@lezer/lr";
import type { Steps } from "../steps.ts";

/** Small, since Python's tokenizer asks for a new chunk whenever it looks back. */
const chunkCharacters = 32;
const effortPerStep = 15_000;

/** Several times what real code takes, for each character. */
const allowed = { read: 16, effort: 2 };
const smallestFileCharacters = 2000;
const recoveryEffort = 8;
/** Each fork copies its stack. Real code stays under 300. */
const deepestStack = 900;

/** What Lezer's parse holds beyond its declared type. The tests of hostile text rest on it. */
interface Progress extends PartialParse {
  stacks: { stack: unknown[] }[];
  recovering: number;
}

/**
 * Parses somebody else's text, or gives up with null. A tokenizer may read to the end of the file
 * from every position, and an ambiguity or an error forks the parse, so both are counted.
 */
export function* parseBounded(parser: LRParser, text: string): Steps<Tree | null> {
  const size = text.length + smallestFileCharacters;
  let toRead = size * allowed.read;
  const input: Input = {
    length: text.length,
    lineChunks: false,
    read: (from, to) => text.slice(from, to),
    chunk(from) {
      toRead -= chunkCharacters;
      if (toRead < 0) throw new RangeError("the text takes too long to parse");
      return text.slice(from, from + chunkCharacters);
    },
  };

  try {
    const parse = parser.startParse(input) as Progress;
    for (let effort = 0, pauseAt = effortPerStep; effort <= size * allowed.effort; ) {
      const tree = parse.advance();
      if (tree) return tree;
      if (parse.stacks.some(({ stack }) => stack.length > deepestStack)) break;

      effort += parse.stacks.length * (parse.recovering ? recoveryEffort : 1);
      if (effort < pauseAt) continue;
      pauseAt += effortPerStep;
      yield;
    }
  } catch (error) {
    // Nesting that overflows the stack is a `RangeError` too.
    if (!(error instanceof RangeError)) throw error;
  }
  return null;
}
