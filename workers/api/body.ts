import { Buffer } from "node:buffer";
import { type Refusal, refuse } from "../../core/api/refusal.ts";

export function bodyTooLarge(maxBytes: number): Refusal {
  const detail = `The body is larger than the limit of ${maxBytes} bytes.`;
  return refuse("too_large", "body_too_large", detail, { maxBytes });
}

/** Reads a body, and stops as soon as it is known to be past the limit. */
export async function readBody(request: Request, maxBytes: number): Promise<Uint8Array | Refusal> {
  const declared = request.headers.get("content-length");
  if (declared !== null) {
    return Number(declared) > maxBytes ? bodyTooLarge(maxBytes) : request.bytes();
  }

  const chunks: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of request.body ?? []) {
    length += chunk.byteLength;
    if (length > maxBytes) return bodyTooLarge(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
