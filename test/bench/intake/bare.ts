// The least that a webhook receiver on this platform can do: verify, and make one object write.
import { DurableObject } from "cloudflare:workers";
import { Buffer } from "node:buffer";

export class Item extends DurableObject {
  store(delivery, head) {
    this.ctx.storage.kv.put(delivery, head);
  }
}
export class Sandbox extends DurableObject {}
export class CallPool extends DurableObject {}

let key = null;

export default {
  async fetch(request, env) {
    const secret = new TextEncoder().encode(env.WEBHOOK_SECRET);
    const algorithm = { name: "HMAC", hash: "SHA-256" };
    key ??= await crypto.subtle.importKey("raw", secret, algorithm, false, ["verify"]);

    const body = await request.arrayBuffer();
    const signature = Buffer.from(request.headers.get("x-hub-signature-256").slice(7), "hex");
    if (!(await crypto.subtle.verify("HMAC", key, signature, body))) {
      return new Response(null, { status: 401 });
    }

    const { number, repository, after } = JSON.parse(new TextDecoder().decode(body));
    const item = env.ITEMS.getByName(`${repository.id}/${number}`);
    await item.store(request.headers.get("x-github-delivery"), after);
    return new Response(null, { status: 202 });
  },
  queue() {},
};
