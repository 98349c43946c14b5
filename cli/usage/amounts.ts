import { InvalidArgumentError } from "commander";

const multiples: Record<string, number> = { "": 1, k: 1e3, m: 1e6, b: 1e9 };

/** Reads a cap as people write one: `50000000`, `50,000,000`, `50M`, `$12.50`, or `none`. */
export function cap(text: string): number | "none" {
  if (text.toLowerCase() === "none") return "none";

  const [, digits, multiple = ""] =
    /^\$?((?:\d{1,3}(?:[,_]\d{3})+|\d+)(?:\.\d+)?)([kmb]?)$/.exec(text.trim().toLowerCase()) ?? [];
  if (digits === undefined) throw new InvalidArgumentError("Give an amount such as 50M, or none.");
  const amount = Number(digits.replaceAll(/[,_]/g, "")) * (multiples[multiple] ?? 1);
  return Number(amount.toFixed(6));
}

/** Commander takes a parser's null for "no value", so `cap` says "none" and the API gets null. */
export function capOrNull(given: number | "none" | undefined): number | null | undefined {
  return given === "none" ? null : given;
}
