import { Buffer } from "node:buffer";
import { outgrows, takeTurn, waitingOn } from "../../platform/room.ts";
import { fail } from "./errors.ts";

/** Aborts a request when one of its waits lasts too long. No timer outlives the wait. */
export class Patience {
  readonly #controller = new AbortController();
  readonly #limitMs: number;
  readonly #request: string;

  constructor(request: string, limitMs: number) {
    this.#request = request;
    this.#limitMs = limitMs;
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  async wait<Value>(work: () => Promise<Value>): Promise<Value> {
    const timer = setTimeout(() => this.#controller.abort(), this.#limitMs);
    try {
      return await waitingOn(work());
    } catch {
      // The runtime's own message may quote a header, so it is not passed on.
      const cause = this.signal.aborted ? `no answer in ${this.#limitMs} ms` : "no connection";
      return fail("unknown", `${this.#request} got ${cause}.`);
    } finally {
      clearTimeout(timer);
    }
  }

  /** A body whose reader fails after too long a silence, however long the whole of it takes. */
  stream(response: Response): ReadableStream<Uint8Array> {
    const reader = (response.body ?? new Blob([]).stream()).getReader();
    return new ReadableStream<Uint8Array>({
      pull: async (controller) => {
        const { done, value } = await this.wait(() => reader.read());
        if (done) controller.close();
        else controller.enqueue(value);
      },
      cancel: (reason) => reader.cancel(reason),
    });
  }

  async bytes(response: Response, maxBytes: number): Promise<Uint8Array> {
    const chunks: Uint8Array[] = [];
    let length = 0;
    async function readOn(): Promise<"ended" | "outgrown"> {
      for await (const chunk of response.body?.values({ preventCancel: true }) ?? []) {
        length += chunk.byteLength;
        if (length > maxBytes) break;
        chunks.push(chunk);
        if (outgrows(chunk.byteLength)) return "outgrown";
      }
      return "ended";
    }

    // The wait for a turn is not the forge's, and does not count against it.
    while ((await this.wait(readOn)) === "outgrown") await takeTurn();
    if (length > maxBytes) await response.body?.cancel().catch(() => {});
    if (length > maxBytes) fail("too_large", `${this.#request} gave over ${maxBytes} bytes.`);
    return Buffer.concat(chunks);
  }
}
