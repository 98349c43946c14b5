import type { Context } from "hono";
import * as z from "zod";
import { countBrowserFault } from "../../adapters/platform/browser-faults.ts";
import { openDatabase } from "../../adapters/platform/database.ts";
import { log } from "../../adapters/platform/log.ts";
import { isRefusal, parseInput, parseJson, refuse } from "../../core/platform/api/refusal.ts";
import { readBody } from "../platform/body.ts";
import { problemResponse } from "../platform/problem.ts";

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

export async function takeBrowserFault(http: Context): Promise<Response> {
  const bytes = await readBody(http.req.raw, faultBytes);
  const json = isRefusal(bytes) ? bytes : parseJson(new TextDecoder().decode(bytes));
  const fault = isRefusal(json) ? json : parseInput(browserFault, json.value);
  if (isRefusal(fault)) return problemResponse(fault);

  const minute = Math.floor(Date.now() / 60_000);
  if (minute === fullMinute || !(await countBrowserFault(openDatabase(http.env), minute))) {
    fullMinute = minute;
    return problemResponse(tooMany);
  }
  log("browser.fault", fault.value);
  return new Response(null, { status: 204 });
}
