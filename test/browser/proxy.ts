import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";

function selfSigned() {
  const key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", "-"];
  const pem = execFileSync("openssl", ["req", "-x509", ...key, "-subj", "/CN=localhost"], {
    stdio: "pipe",
  });
  return { key: pem, cert: pem };
}

/**
 * Ends TLS on loopback and passes each request on as plain HTTP, under the server's own host name.
 * Set `target` once the server is up. With `holdNextPost`, the reply to one post never comes, and
 * `/held` answers once the server has given it.
 */
export async function startProxy() {
  const proxy = { target: "", holdNextPost: false };
  const held = Promise.withResolvers();
  const server = createServer(selfSigned(), (incoming, outgoing) => {
    const { method, url } = incoming;
    if (url === "/held") return held.promise.then(() => outgoing.end());

    const headers = { ...incoming.headers, host: new URL(proxy.target).host };
    const onward = request(proxy.target + url, { method, headers }, (reply) => {
      if (method !== "POST" || !proxy.holdNextPost) {
        return reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
      }
      proxy.holdNextPost = false;
      held.resolve(reply.resume());
    });
    incoming.pipe(onward.on("error", () => outgoing.destroy()));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return Object.assign(proxy, {
    url: `https://localhost:${server.address().port}`,
    stop() {
      server.closeAllConnections();
      server.close();
    },
  });
}
