import { csrf } from "hono/csrf";
import { trimTrailingSlash } from "hono/trailing-slash";
import { pages } from "../pages.ts";
import type { App, Subject } from "../platform/operation.ts";
import { assets } from "./assets.ts";
import { takeBrowserFault } from "./faults.ts";
import { pagePath } from "./routing/page.ts";
import { serveNoPage, servePage } from "./routing/serve.ts";

/** Behind a tunnel, the origin that the browser names is the public one, not the request's. */
const sameOriginOnly = csrf({
  origin: (origin, { env, req }) => origin === (env.ASSAY_PUBLIC_URL ?? new URL(req.url).origin),
});

function mount(app: App): void {
  for (const declared of pages) {
    const path = pagePath(declared).replaceAll(/\{(\w+)\}/g, ":$1");
    app.on(["GET", "POST"], path, sameOriginOnly, (http) => servePage(declared, http));
  }
  app.get("/w/*", trimTrailingSlash(), serveNoPage);
  for (const [name, { type, text }] of Object.entries(assets)) {
    const headers = {
      "content-type": type,
      "cache-control": "public, max-age=31536000, immutable",
      "x-content-type-options": "nosniff",
    };
    app.get(`/assets/${name}`, () => new Response(text, { headers }));
  }
  app.post("/browser-faults", sameOriginOnly, takeBrowserFault);
}

export const consoleSubject: Subject = { title: "Console", operations: [], mount };
