import { Buffer } from "node:buffer";
import { type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { apiLimits } from "../../core/platform/limits.ts";

/** How long a refused body may fall silent, and how long it may go on in all. */
const silenceMs = 5000;
const patienceMs = 60_000;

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
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    length += chunk.byteLength;
    if (length > maxBytes) return bodyTooLarge(maxBytes);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** V8 lets tens of megabytes of dead buffers gather before it collects them. A small one may be shared. */
export function releaseBody({ buffer, length }: Uint8Array): void {
  if (length > apiLimits.bodyBytes) (buffer as ArrayBuffer).transfer(0);
}

/**
 * workerd closes a connection whose request was not read to its end, and a client that is still
 * sending then sees a broken pipe instead of the reply. Nothing of what is read here is kept.
 */
export async function discardUnread({ body }: Request): Promise<void> {
  if (!body || body.locked) return;

  const endsAt = Date.now() + patienceMs;
  await new Promise<void>((resolve) => {
    let timer = setTimeout(resolve, silenceMs);
    const write = (): void => {
      clearTimeout(timer);
      timer = setTimeout(resolve, Math.min(silenceMs, endsAt - Date.now()));
    };
    const done = (): void => {
      clearTimeout(timer);
      resolve();
    };
    body.pipeTo(new WritableStream({ write })).then(done, done);
  });
}
