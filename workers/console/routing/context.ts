import type { Context } from "hono";
import { isRefusal, type Refusal } from "../../../core/platform/api/refusal.ts";
import { digestOf } from "../../../core/platform/digest.ts";
import { visitOf } from "../../platform/callers.ts";
import { once } from "../../platform/idempotency.ts";
import { checkAccess, invoke } from "../../platform/invoke.ts";
import { seatScope, seatsOf } from "../../workspaces/sessions/session.ts";
import { must } from "./fields.ts";
import type { OpenContext, PageContext, Site } from "./page.ts";

export async function openContext(site: Site, http: Context): Promise<OpenContext> {
  const visit = { ...visitOf(http.env, http.req.raw), http };
  const query = Object.fromEntries(
    [...new URL(http.req.url).searchParams].filter(([, value]) => value),
  );
  return {
    ...visit,
    site,
    params: http.req.param(),
    query,
    seats: await seatsOf(visit),
  };
}

export async function pageContext(open: OpenContext): Promise<PageContext | Refusal> {
  const scope = await seatScope(open, open.seats, open.http.req.param("workspace") ?? "");
  if (isRefusal(scope)) return scope;

  return {
    ...open,
    ...scope,
    base: `/w/${scope.workspace.slug}`,
    may: (declared) => checkAccess(declared, scope) === null,
    async call(declared, raw = {}) {
      const params = { ...open.params, ...raw.params };
      return must(await invoke(declared, scope, { ...raw, params }));
    },
  };
}

/** Each drawn form has a key, so a double click or a reload has the effect of one post. */
export function withFormKey(context: PageContext, key: string): PageContext {
  return {
    ...context,
    async call(declared, raw = {}) {
      if (declared.method !== "POST" || !key) return context.call(declared, raw);

      const params = { ...context.params, ...raw.params };
      const id = digestOf([context.caller.id, declared.name, params, key, raw.body ?? {}]);
      const receipt = { id, workspaceId: context.workspace.id, requestDigest: id };
      const run = () => invoke(declared, context, { ...raw, params, receipt });
      return must(await once(context, receipt, run)) as never;
    },
  };
}
