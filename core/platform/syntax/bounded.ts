import type { Input, Tree } from "@lezer/common";
import type { LRParser } from "@lezer/lr";
import type { Steps } from "../steps.ts";

const chunkCharacters = 256;
const advancesPerStep = 5000;

/** Real code is read under three times over, in under one advance a character. */
const effortPerCharacter = { read: 24, advances: 2 };
const smallestFileCharacters = 2000;

/**
 * Parses somebody else's text, or gives up with null. A tokenizer may read to the end of the file
 * from every position, and recovery from errors may fork without end, so both are counted.
 */
export function* parseBounded(parser: LRParser, text: string): Steps<Tree | null> {
  const size = text.length + smallestFileCharacters;
  let toRead = size * effortPerCharacter.read;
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
    const parse = parser.startParse(input);
    for (let advances = 1; advances <= size * effortPerCharacter.advances; advances++) {
      const tree = parse.advance();
      if (tree) return tree;
      if (advances % advancesPerStep === 0) yield;
    }
  } catch (error) {
    // Nesting that overflows the stack is a `RangeError` too.
    if (!(error instanceof RangeError)) throw error;
  }
  return null;
}
