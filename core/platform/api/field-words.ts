import { asSentence, figure, plural } from "../wording.ts";
import type { FieldError } from "./refusal.ts";

/** A limit below this, in the field's unit, is only a way of saying "not zero". */
const leastTold = 0.01;

function limitInWords({ rule, of, limit = 0, inclusive }: FieldError, unit: number): string {
  const small = rule === "too_small";
  const bound = small ? "at least" : "at most";
  if (of === "string") {
    return small && limit <= 1
      ? "Fill this in."
      : `Use ${bound} ${figure(limit)} ${plural(limit, "character")}.`;
  }
  if (of === "array") return `Give ${bound} ${limit === 1 ? "one" : figure(limit)}.`;

  const shown = limit / unit;
  if (small && shown > 0 && shown < leastTold) return "Use more than 0.";
  const strict = small ? "more than" : "less than";
  return `Use ${inclusive ? bound : strict} ${figure(shown)}.`;
}

const expectations: Record<string, string> = {
  int: "Use a whole number.",
  number: "Give a number.",
  url: "Give a web address that starts with https:// or http://.",
  date: "Give a date, such as 2030-12-31.",
  datetime: "Give a date and a time.",
};

/** How zod's own messages start. Any other was written for people, and stands. */
const stockMessage = /^(Too big|Too small|Invalid|Unrecognized)\b/;

/** What is wrong with a field, as a sentence. `unit` is the size of the unit that it was typed in. */
export function errorInWords(error: FieldError, unit = 1): string {
  const { message, rule, of = "" } = error;
  if (!rule || !stockMessage.test(message)) {
    return asSentence(message.charAt(0).toUpperCase() + message.slice(1));
  }
  if (rule === "too_big" || rule === "too_small") return limitInWords(error, unit);
  if (rule === "invalid_value") return "Choose one of the options.";
  return expectations[of] ?? (rule === "invalid_type" ? "Fill this in." : "This cannot be used.");
}
