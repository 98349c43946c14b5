import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import { PatternRouter } from "hono/router/pattern-router";

/** Ends a request as a forge does. */
export function refuse(status, message, more = {}) {
  throw new HTTPException(status, { res: Response.json({ message, ...more }, { status }) });
}

/** Sends one page of rows, with `Link`, wrapped as the route wraps them. */
export function paged(context, rows, { usual = 30, wrap = (page) => page } = {}) {
  const size = Math.min(Number(context.req.query("per_page") ?? usual), 100);
  const page = Number(context.req.query("page") ?? 1);
  if (page * size < rows.length) {
    const next = new URL(context.req.url);
    next.searchParams.set("page", String(page + 1));
    context.header("link", `<${next}>; rel="next"`);
  }
  return context.json(wrap(rows.slice((page - 1) * size, page * size)));
}

/** A loopback server that keeps its requests and can misbehave. Routes can be added at any time. */
export async function startLoopback() {
  const app = new Hono({ router: new PatternRouter() });
  app.notFound(() => Response.json({ message: "Not Found" }, { status: 404 }));
  const requests = [];
  const faults = [];

  async function serve(incoming, outgoing) {
    const { method, headers } = incoming;
    // An Enterprise Server has the same routes below this prefix.
    const address = new URL(incoming.url.replace(/^\/api\/v3\b/, ""), url);
    const bytes = await buffer(incoming);
    const isJson = bytes.length > 0 && headers["content-type"]?.includes("json");
    const body = isJson ? JSON.parse(bytes.toString()) : undefined;
    const query = Object.fromEntries(address.searchParams);
    const request = {
      method,
      path: address.pathname,
      query,
      headers,
      body,
      status: null,
      at: Date.now(),
    };
    requests.push(request);

    const fault = faults.find((one) => one.times > 0 && one.on.test(`${method} ${request.path}`));
    if (fault) fault.times--;
    const pause = async (moment) => {
      if (fault?.hold !== moment && fault?.drop !== moment) return true;
      fault.arrive(request);
      if (fault.hold === moment) await fault.released;
      if (fault.drop === moment) outgoing.destroy();
      return fault.drop !== moment;
    };

    if (!(await pause("before"))) return;
    if (fault?.status) fault.arrive(request);
    const response = fault?.status
      ? Response.json(fault.body ?? { message: "Refused by the test" }, fault)
      : await app.fetch(
          new Request(address, { method, headers, ...(bytes.length && { body: bytes }) }),
        );
    const reply = Buffer.from(await response.arrayBuffer());
    request.status = response.status;
    if (response.headers.get("content-type")?.startsWith("application/json")) {
      request.reply = JSON.parse(reply.toString());
    }
    if (!(await pause("after"))) return;
    const length = { "content-length": reply.length };
    outgoing.writeHead(response.status, { ...Object.fromEntries(response.headers), ...length });
    outgoing.end(reply);
  }

  const server = createServer((incoming, outgoing) =>
    serve(incoming, outgoing).catch(() => outgoing.destroy()),
  );
  server.keepAliveTimeout = 600_000;
  await once(server.listen(0, "127.0.0.1"), "listening");
  server.unref();
  const url = `http://127.0.0.1:${server.address().port}`;

  return {
    url,
    app,
    requests,
    /** The requests whose `METHOD /path` matches. */
    seen: (on) => requests.filter(({ method, path }) => on.test(`${method} ${path}`)),
    /**
     * Spoils the next `times` requests whose `METHOD /path` matches `on`. `status` (with `headers`
     * and `body`) answers in the route's place. `drop` cuts the connection and `hold` waits for
     * `release()`, either "before" or "after" the request takes effect. `clear()` ends the fault.
     */
    fault(on, { times = 1, ...how }) {
      const [arrival, release] = [Promise.withResolvers(), Promise.withResolvers()];
      const fault = { on, times, ...how, arrive: arrival.resolve, released: release.promise };
      faults.push(fault);
      const clear = () => {
        fault.times = 0;
        release.resolve();
      };
      return { reached: arrival.promise, release: release.resolve, clear };
    },
    stop() {
      server.closeAllConnections();
      server.close();
    },
  };
}

/** Another origin, to which a forge redirects its downloads. It refuses anyone's credentials. */
export async function startStorage() {
  const server = await startLoopback();
  const offered = new Map();
  server.app.get("/:key", ({ req }) => {
    if (req.header("authorization") || req.header("private-token")) refuse(400, "Not your host");
    return new Response(offered.get(req.param("key")));
  });

  function offer(bytes) {
    const key = randomUUID();
    offered.set(key, bytes);
    return `${server.url}/${key}`;
  }
  return { ...server, offer };
}
