import type * as z from "zod";
import {
  isRefusal,
  parseInput,
  parseJson,
  type Refusal,
} from "../../../core/platform/api/refusal.ts";
import { apiLimits } from "../../../core/platform/limits.ts";
import { readBody } from "../../platform/body.ts";

/** A page makes many calls and treats every refusal alike, so here alone a refusal is thrown. */
class Refused extends Error {
  readonly refusal: Refusal;

  constructor(refusal: Refusal) {
    super(refusal.code);
    this.refusal = refusal;
  }
}

export function must<Value>(value: Value | Refusal): Value {
  if (isRefusal(value)) throw new Refused(value);
  return value;
}

export function orRefusal<Value>(work: Promise<Value>): Promise<Value | Refusal> {
  return work.catch((error: unknown) => {
    if (error instanceof Refused) return error.refusal;
    throw error;
  });
}

/** For a part of a page that may be gone or closed to this person, while the rest still shows. */
export async function orNull<Value>(work: Promise<Value>): Promise<Value | null> {
  const value = await orRefusal(work);
  return isRefusal(value) ? null : value;
}

/** A posted form, read into the values that operations take. They do the checking. */
export class Fields {
  readonly #posted: URLSearchParams;
  /** The size of the unit that each number was read in, so that a limit can be told in it. */
  readonly units = new Map<string, number>();
  /** The field behind a path of the request, where the path does not end in the field's name. */
  readonly sentAs = new Map<string, string>();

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
    if (unit) this.units.set(name, unit);
    const text = this.optional(name);
    if (text === undefined) return undefined;
    return unit ? Math.round(Number(text) * unit) : Number(text);
  }

  replace(name: string, text: string): void {
    this.#posted.set(name, text);
  }

  flag(name: string): boolean {
    return this.#posted.has(name);
  }

  all(name: string): string[] {
    return this.#posted.getAll(name);
  }

  entries(): [name: string, value: string][] {
    return [...this.#posted];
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

export async function readFields(request: Request): Promise<Fields | Refusal> {
  const bytes = await readBody(request, apiLimits.bodyBytes);
  return isRefusal(bytes)
    ? bytes
    : new Fields(new URLSearchParams(new TextDecoder().decode(bytes)));
}
