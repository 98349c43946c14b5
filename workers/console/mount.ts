import type { Context } from "hono";
import { csrf } from "hono/csrf";
import { trimTrailingSlash } from "hono/trailing-slash";
import * as z from "zod";
import { countBrowserFault } from "../../adapters/platform/browser-faults.ts";
import { openDatabase } from "../../adapters/platform/database.ts";
import { log } from "../../adapters/platform/log.ts";
import { isRefusal, parseInput, parseJson, refuse } from "../../core/platform/api/refusal.ts";
import { minuteMs } from "../../core/platform/time.ts";
import { readBody } from "../platform/body.ts";
import type { App } from "../platform/operation.ts";
import { routesOf } from "../platform/operation.ts";
import { problemResponse } from "../platform/problem.ts";
import { assets } from "./assets.ts";
import { pagePath, type Site } from "./routing/page.ts";
import { serveNoPage, servePage } from "./routing/serve.ts";
import { insertsOf, pagesOf, type Subject } from "./subject.ts";

const faultBytes = 1024;

/** It holds no message and no address: either could carry a person's text or a link's secret. */
const browserFault = z.strictObject({
  name: z.string().regex(/^\w{1,60}$/),
  section: z.string().regex(/^\w{0,30}$/),
  line: z.int().min(0),
});

const tooMany = refuse("rate_limited", "too_many_faults", "Enough faults for this minute.", {
  retryAfterSeconds: 60,
});

/** Once a minute is known to be full, this isolate turns a flood away without a query. */
let fullMinute = 0;

async function takeBrowserFault(http: Context): Promise<Response> {
  const bytes = await readBody(http.req.raw, faultBytes);
  const json = isRefusal(bytes) ? bytes : parseJson(new TextDecoder().decode(bytes));
  const fault = isRefusal(json) ? json : parseInput(browserFault, json.value);
  if (isRefusal(fault)) return problemResponse(fault);

  const minute = Math.floor(Date.now() / minuteMs);
  if (minute === fullMinute || !(await countBrowserFault(openDatabase(http.env), minute))) {
    fullMinute = minute;
    return problemResponse(tooMany);
  }
  log("browser.fault", fault.value);
  return new Response(null, { status: 204 });
}

/** Behind a tunnel, the origin that the browser names is the public one, not the request's. */
const sameOriginOnly = csrf({
  origin: (origin, { env, req }) => origin === (env.ASSAY_PUBLIC_URL ?? new URL(req.url).origin),
});

export function mountConsole(
  app: App,
  subjects: Subject[],
  given: Pick<Site, "sections" | "seatsOf">,
): void {
  const site = { ...given, chapters: subjects, inserts: insertsOf(subjects) };
  const sections = [...Object.keys(site.sections), "account"];
  for (const [route, declared] of routesOf(pagesOf(subjects), pagePath)) {
    if ("section" in declared && !sections.includes(declared.section)) {
      throw new Error(`${declared.path} is in no section of the navigation.`);
    }
    app.on(["GET", "POST"], route, sameOriginOnly, (http) => servePage(site, declared, http));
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
