import type { TestName } from "../reports/report.ts";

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

/** Each file, class and suite, with the places of the tests that it holds. */
export function containersOf(tests: TestName[]): Map<string, number[]> {
  const containers = new Map<string, number[]>();
  function add(container: string | undefined, place: number): void {
    if (!container) return;
    const places = containers.get(container);
    if (!places) containers.set(container, [place]);
    else if (places.at(-1) !== place) places.push(place);
  }

  tests.forEach(({ file, group, suite }, place) => {
    add(file, place);
    add(group, place);
    add(suite, place);
  });
  return containers;
}

/**
 * Narrows a report to the few tests that are worth comparing with a text, by the n-grams of their
 * names and containers. Hashes collide, so it finds more tests than hold a gram, and never fewer.
 */
export class GramSearch {
  readonly #tests: TestName[];
  readonly #containers: Map<string, number[]>;
  readonly #shift: number;
  readonly #counts = new Uint32Array(gramCount);

  constructor(tests: TestName[], containers: Map<string, number[]>, width: 3 | 6) {
    this.#tests = tests;
    this.#containers = containers;
    this.#shift = gramBits / width;
    for (const { name } of tests) this.#count(name, 1);
    for (const [container, places] of containers) this.#count(container, places.length);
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
    function scan(text: string, places: number[]): void {
      for (let at = 0, gram = 0; at < text.length; at += 1) {
        gram = nextGram(gram, text.charCodeAt(at), shift);
        const held = wanted[gram] === 1 && found.get(gram);
        if (!held || (places.length === 1 && held.at(-1) === places[0])) continue;
        for (const place of places) if (held.length < atMost) held.push(place);
        if (held.length >= atMost) wanted[gram] = 0;
      }
    }

    for (const [place, { name }] of this.#tests.entries()) scan(name, [place]);
    for (const [container, places] of this.#containers) scan(container, places);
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
