import { Response, fetch as send } from "miniflare";

/**
 * Generated bodies hold addresses, which the worker would call. This stands in for its network.
 * Until `admitOnly` is called it passes 127.0.0.1, where a test's own servers are being started.
 */
export function createFence() {
  let origins = null;
  const refused = [];

  function admits(address) {
    const { origin, hostname } = new URL(address);
    const admitted = origins ? origins.includes(origin) : hostname === "127.0.0.1";
    if (!admitted) refused.push(origin);
    return admitted;
  }

  return {
    refused,
    admitOnly(addresses) {
      origins = addresses.map((address) => new URL(address).origin);
    },
    /** A redirect goes back to the worker, and so its target comes through here too. */
    outbound: async (request) =>
      admits(request.url)
        ? send(request, { redirect: "manual" })
        : new Response("Nothing is here.", { status: 404 }),
    /** For this process, whose test forge posts to the webhooks that the worker registers. */
    around: (fetch) => async (input, options) => {
      if (!admits(input.url ?? input)) throw new TypeError("fetch failed");
      return fetch(input, { ...options, redirect: "manual" });
    },
  };
}
