import { randomUUID } from "node:crypto";
import { refuse, startLoopback } from "./http.ts";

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
