import { errorInWords } from "../../../core/platform/api/field-words.ts";
import type { FieldError, Refusal } from "../../../core/platform/api/refusal.ts";
import type { Failure } from "./drawing.ts";
import { isId, sentence } from "./words.ts";

/** One thing that was wrong with a post, and the field of the form that it belongs beside. */
export interface Problem {
  name?: string;
  text: string;
}

function withoutIds(text: string): string {
  return text.replaceAll(/ "?(\w{23,45})"?/g, (whole, word) => (isId(word) ? "" : whole));
}

/** A refusal that is about no one field. */
export function refusalInWords({ refused, code, detail }: Refusal): string {
  if (code === "forbidden") return "Your role does not allow this.";

  const text = withoutIds(detail);
  if (refused !== "not_found" || text === detail) return text;
  return `That ${sentence(code.replace("_not_found", "")).toLowerCase()} is not here.`;
}

/** A refusal names its field in `errors`, or before a colon, or as the first word of its code. */
function errorsOf({ refusal: { code, detail, facts }, drawn }: Failure): FieldError[] {
  if (Array.isArray(facts.errors)) return facts.errors;

  const [, field, message] = /^([a-z][\w.]{0,60}): (.+)/s.exec(detail) ?? [];
  if (field && message) return [{ field, message }];
  const [first = ""] = code.split("_");
  return drawn.has(first) ? [{ field: first, message: detail }] : [];
}

export function problemsOf(failure: Failure): Problem[] {
  const { fields, drawn, refusal } = failure;
  const problems = errorsOf(failure).map((error): Problem => {
    const path = (fields.sentAs.get(error.field) ?? error.field).split(".");
    const name = [path.join("."), ...path.toReversed()].find((one) => drawn.has(one));
    const text = withoutIds(errorInWords(error, fields.units.get(name ?? "")));
    if (!name) {
      const named = path.findLast((part) => Number.isNaN(Number(part))) ?? "body";
      return { text: named === "body" ? text : `${sentence(named)}: ${text}` };
    }

    const entry = path.at(-2) === name ? Number(path.at(-1)) + 1 : Number.NaN;
    return { name, text: entry ? `Entry ${entry}: ${text}` : text };
  });
  const distinct = problems.filter(
    ({ name }, index) => !name || index === problems.findIndex((other) => other.name === name),
  );
  return distinct.length > 0 ? distinct : [{ text: refusalInWords(refusal) }];
}

/** Whether the post was refused because someone else saved the same thing first. */
export function wasOvertaken({ refusal, fields }: Failure): boolean {
  return fields.flag("ifVersion") && refusal.code.endsWith("_changed");
}
