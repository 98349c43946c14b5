import type { Declaration, Lines } from "../../../platform/syntax/outline.ts";
import { isProse, isTest } from "../../practices/catalogue/reading/paths.ts";
import { type Focus, holds, type Studied } from "./focus.ts";

/** Lines of one file that are worth showing together. */
export interface Excerpt {
  file: Studied;
  /** Worked out only for an excerpt that ranks well enough to be shown. */
  stretches(): Lines[];
  score: number;
  /** Why a file that is not part of the work is shown. */
  about?: { relation: "defines" | "uses"; name: string };
}

/** In lines: how much is shown whole, and how far to each side of a place in anything longer. */
const extents = {
  enclosing: { whole: 120, around: 20 },
  caller: { whole: 30, around: 6 },
};
const definitionLines = { function: 50, type: 30, value: 20 };
const commentLines = 8;
const headingsAtMost = 4;

const lengthOf = ({ first, last }: Lines): number => last - first + 1;
const lineOnly = (line: number): Lines => ({ first: line, last: line });

function around(file: Studied, place: Lines, extent: typeof extents.caller): Lines[] {
  const holding = (file.outline?.declarations ?? []).filter(
    (each) => holds(each, place.first) || holds(each, place.last),
  );
  const headings = holding.slice(0, headingsAtMost).map(({ heading }) => lineOnly(heading));
  const wholeAt = (line: number): Lines => {
    const here = holding.filter((each) => holds(each, line));
    const functions = here.filter(({ kind }) => kind === "function");
    const [outermost] = functions;
    // A small closure in a long function says too little.
    const enough = (each: Lines) => each === outermost || lengthOf(each) > extent.around;
    const whole = (outermost ? functions.filter(enough) : here.slice(-1)).find(
      (each) => lengthOf(each) <= extent.whole,
    );
    if (whole) return whole;

    // Between declarations, there is nothing to complete.
    const reach = file.outline && here.length === 0 ? 2 : extent.around;
    return {
      first: Math.max(line - reach, outermost?.first ?? 1),
      last: Math.min(line + reach, outermost?.last ?? Infinity),
    };
  };
  return [...headings, ...[place.first, place.last].map(wholeAt)];
}

/** The function around each place, or a plain window. */
export function enclosing(focus: Focus): Excerpt[] {
  const score = (focus.outline ? 2 : 1) * (isTest(focus.path) ? 0.4 : 1);
  return focus.places.map((place) => ({
    file: focus,
    stretches: () => around(focus, place, isProse(focus.path) ? extents.caller : extents.enclosing),
    score,
  }));
}

/** The statements that bring in what the places use. */
export function importsUsed(file: Focus): Excerpt[] {
  const { outline, uses } = file;
  const used = outline?.imports.filter(({ words }) => [...words].some((word) => uses.has(word)));
  return (used ?? []).map((lines) => ({ file, stretches: () => [lines], score: 1 }));
}

/** A declaration, with the comment above it and the heading of its type. */
export function definition(file: Studied, declared: Declaration): Lines[] {
  const { kind, heading } = declared;
  const holders = (file.outline?.declarations ?? []).filter(
    (each) => each.kind === "type" && holds(each, heading),
  );
  const row = file.rows.findIndex(({ newLine }) => newLine === declared.first);
  const above = file.rows.slice(Math.max(0, row - commentLines), Math.max(0, row)).reverse();
  const end = above.findIndex(({ text }) => !/^(?:\/[/*]|[*#@])/.test(text.trimStart()));
  const first = declared.first - (end < 0 ? above.length : end);
  return [
    ...holders.slice(0, headingsAtMost).map((each) => lineOnly(each.heading)),
    { first, last: Math.min(declared.last, heading + definitionLines[kind]) },
  ];
}

export function caller(file: Studied, line: number): Lines[] {
  return around(file, lineOnly(line), extents.caller);
}
