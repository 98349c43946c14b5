import { Buffer } from "node:buffer";
import { deflateRawSync, inflateRawSync } from "node:zlib";

/** A value that repeats itself and that no query reads, as a short text. */
export function deflated(value: unknown): string {
  return Buffer.from(deflateRawSync(JSON.stringify(value))).toString("base64");
}

export function inflated<Value>(text: string): Value {
  return JSON.parse(inflateRawSync(Buffer.from(text, "base64")).toString());
}
