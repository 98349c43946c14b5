import type { TestName } from "./reports/report.ts";

const gramBits = 18;
const gramCount = 2 ** gramBits;

/** Case is folded, and all of ASCII's punctuation and space is one symbol, 0. */
const symbols = Uint8Array.from({ length: 128 }, (_, code) => {
  const digit = Number.parseInt(String.fromCharCode(code), 36);
  return Number.isNaN(digit) ? 0 : digit + 1;
});

/** Shifts one character into a hash that remembers only the last few. */
function nextGram(gram: number, code: number, shift: number): number {
  return (
    ((gram << shift) ^ (code < 128 ? (symbols[code] ?? 0) : 37 + (code % 27))) & (gramCount - 1)
  );
}

/** The hash of the `width` characters that end at each place in a text. */
export function gramsOf(text: string, width: 3 | 6): number[] {
  let gram = 0;
  return Array.from({ length: text.length }, (_, at) => {
    gram = nextGram(gram, text.charCodeAt(at), gramBits / width);
    return gram;
  });
}

/** Visits each file, class and suite, once for each stretch of neighbouring tests that it holds. */
export function eachContainer(
  tests: TestName[],
  visit: (container: string, from: number, to: number) => void,
): void {
  const fields: ((test: TestName) => string | undefined)[] = [
    ({ file }) => file,
    ({ group }) => group,
    ({ suite, group }) => (suite === group ? undefined : suite),
  ];
  for (const fieldOf of fields) {
    let container: string | undefined;
    let from = 0;
    tests.forEach((test, place) => {
      const next = fieldOf(test);
      if (next === container) return;
      if (container) visit(container, from, place);
      container = next;
      from = place;
    });
    if (container) visit(container, from, tests.length);
  }
}

/**
 * Narrows a report to the few tests that are worth comparing with a text, by the n-grams of their
 * names and containers. Hashes collide, so it finds more tests than hold a gram, and never fewer.
 */
export class GramSearch {
  readonly #tests: TestName[];
  readonly #shift: number;
  readonly #counts = new Uint32Array(gramCount);

  constructor(tests: TestName[], width: 3 | 6) {
    this.#tests = tests;
    this.#shift = gramBits / width;
    for (const { name } of tests) this.#count(name, 1);
    eachContainer(tests, (container, from, to) => this.#count(container, to - from));
  }

  /** About how many tests hold a gram. */
  frequency(gram: number): number {
    return this.#counts[gram] ?? 0;
  }

  rarestFirst(grams: number[]): number[] {
    return [...new Set(grams)].sort((a, b) => this.frequency(a) - this.frequency(b));
  }

  /** The places of the tests that hold each of these grams, found in one pass. */
  holders(grams: number[], atMost = Infinity): Map<number, number[]> {
    const found = new Map<number, number[]>(grams.map((gram) => [gram, []]));
    const wanted = new Uint8Array(gramCount);
    for (const gram of grams) if (this.frequency(gram) > 0) wanted[gram] = 1;
    if (!wanted.includes(1)) return found;

    const shift = this.#shift;
    const lastHolder = new Uint32Array(gramCount);
    let texts = 0;
    function scan(text: string, from: number, to: number): void {
      texts += 1;
      for (let at = 0, gram = 0; at < text.length; at += 1) {
        gram = nextGram(gram, text.charCodeAt(at), shift);
        const held = wanted[gram] === 1 && found.get(gram);
        if (!held || lastHolder[gram] === texts) continue;
        lastHolder[gram] = texts;
        for (let place = from; place < to && held.length < atMost; place += 1) held.push(place);
        if (held.length >= atMost) wanted[gram] = 0;
      }
    }

    this.#tests.forEach(({ name }, place) => {
      scan(name, place, place + 1);
    });
    eachContainer(this.#tests, scan);
    return found;
  }

  #count(text: string, tests: number): void {
    const [counts, shift] = [this.#counts, this.#shift];
    for (let at = 0, gram = 0; at < text.length; at += 1) {
      gram = nextGram(gram, text.charCodeAt(at), shift);
      counts[gram] = (counts[gram] ?? 0) + tests;
    }
  }
}
