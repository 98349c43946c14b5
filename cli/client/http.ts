import type { IncomingMessage, RequestOptions } from "node:http";

const silenceMs = 5 * 60_000;

/** One request, following no redirect. Loading `fetch` would take longer than all the rest of a verb. */
export async function exchange(
  url: string,
  options: RequestOptions,
  body: string | Uint8Array | undefined,
): Promise<{ status: number; type: string | undefined; bytes: Buffer }> {
  // Importing these as ES modules would touch their `WebSocket` export, which loads `fetch` too.
  const { request } = url.startsWith("https:")
    ? process.getBuiltinModule("node:https")
    : process.getBuiltinModule("node:http");

  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(url, { ...options, timeout: silenceMs }, resolve);
    outgoing.on("timeout", () => outgoing.destroy(new Error("it did not answer")));
    outgoing.on("error", reject).end(body);
  });
  const bytes = Buffer.concat(await response.toArray());
  return { status: response.statusCode ?? 0, type: response.headers["content-type"], bytes };
}
