import { csrf } from "hono/csrf";
import { trimTrailingSlash } from "hono/trailing-slash";
import type { App } from "../platform/operation.ts";
import { assets } from "./assets.ts";
import { takeBrowserFault } from "./faults.ts";
import { pagePath } from "./routing/page.ts";
import { serveNoPage, servePage } from "./routing/serve.ts";
import { insertsOf, pagesOf, type Subject } from "./subject.ts";

/** Behind a tunnel, the origin that the browser names is the public one, not the request's. */
const sameOriginOnly = csrf({
  origin: (origin, { env, req }) => origin === (env.ASSAY_PUBLIC_URL ?? new URL(req.url).origin),
});

export function mountConsole(app: App, subjects: Subject[]): void {
  const site = { chapters: subjects, inserts: insertsOf(subjects) };
  for (const declared of pagesOf(subjects)) {
    const path = pagePath(declared).replaceAll(/\{(\w+)\}/g, ":$1");
    app.on(["GET", "POST"], path, sameOriginOnly, (http) => servePage(site, declared, http));
  }
  app.get("/w/*", trimTrailingSlash(), (http) => serveNoPage(site, http));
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
