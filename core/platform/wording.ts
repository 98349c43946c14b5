import { daySeconds } from "./time.ts";

export function plural(count: number, one: string, many = `${one}s`): string {
  return count === 1 ? one : many;
}

/** `1 file`, `2 files`. */
export function counted(count: number, one: string, many?: string): string {
  return `${count} ${plural(count, one, many)}`;
}

/** A number with its thousands set apart. */
export function figure(value: number): string {
  return value.toLocaleString("en");
}

/** A cost is rounded. A cap, and what is held against one, is `exact`, so that the two compare. */
export function dollars(usd: number, { exact = false } = {}): string {
  if (exact) return `$${usd}`;
  const maximumFractionDigits = usd < 0.1 ? 4 : 2;
  return usd.toLocaleString("en", { style: "currency", currency: "USD", maximumFractionDigits });
}

const units = [
  ["day", daySeconds],
  ["hour", 3600],
  ["minute", 60],
  ["second", 1],
] as const;

/** A length of time in the largest unit that keeps it whole, or else roughly. */
export function duration(seconds: number, { rough = false } = {}): string {
  const fits = ([, size]: (typeof units)[number]): boolean =>
    seconds >= size && (rough || seconds % size === 0);
  const [unit, size] = units.find(fits) ?? units[3];
  const length = Math.round(seconds / size);
  return `${figure(length)} ${plural(length, unit)}`;
}

interface Lines {
  path: string;
  startLine: number;
  endLine?: number;
}

/** `path:3` or `path:3-5`. Line 0 stands for the whole file. */
export function cite({ path, startLine, endLine = startLine }: Lines, dash = "-"): string {
  if (startLine < 1) return path;
  return endLine > startLine ? `${path}:${startLine}${dash}${endLine}` : `${path}:${startLine}`;
}

/** Cuts text to a length, never inside a character. */
export function clip(text: string, maxCharacters: number): string {
  return text
    .slice(0, maxCharacters)
    .replace(/[\ud800-\udbff]$/, "")
    .toWellFormed();
}

/** As `clip`, and shows that it cut. */
export function shorten(text: string, maxCharacters: number): string {
  return text.length <= maxCharacters ? text : `${clip(text, maxCharacters - 1)}…`;
}

/** Another program's words, closed so that a sentence of ours can follow. */
export function asSentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}
