import type * as z from "zod";
import { parseInput, parseJson } from "../../../core/api/parse.ts";
import { must } from "./refused.ts";

/** A posted form, read into the values that operations take. They do the checking. */
export class Fields {
  readonly #posted: URLSearchParams;

  constructor(posted: URLSearchParams) {
    this.#posted = posted;
  }

  /** A browser sends every line end as CRLF, whatever was typed. */
  text(name: string): string {
    return (this.#posted.get(name) ?? "").replaceAll("\r\n", "\n");
  }

  optional(name: string): string | undefined {
    return this.text(name).trim() || undefined;
  }

  /** The number in the field, times the size of the unit that the field is in. */
  number(name: string, unit?: number): number | undefined {
    const text = this.optional(name);
    if (text === undefined) return undefined;
    return unit ? Math.round(Number(text) * unit) : Number(text);
  }

  flag(name: string): boolean {
    return this.#posted.has(name);
  }

  all(name: string): string[] {
    return this.#posted.getAll(name);
  }

  lines(name: string, separator = /\n/): string[] {
    const lines = this.text(name).split(separator);
    return lines.map((line) => line.trim()).filter(Boolean);
  }

  json<Value>(name: string, shape: z.ZodType<Value>): Value {
    const { value } = must(parseJson(this.text(name), name));
    return must(parseInput(shape, value, name)).value;
  }
}
