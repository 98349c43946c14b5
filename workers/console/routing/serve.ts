import type { Context } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import type { Database } from "../../../adapters/platform/database.ts";
import { failureOf } from "../../../adapters/platform/failures.ts";
import { withGatheredReads } from "../../../adapters/platform/gathered.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { digestOf } from "../../../core/platform/digest.ts";
import { clip } from "../../../core/platform/wording.ts";
import { visitOf } from "../../platform/callers.ts";
import { checkAccess, invoke, once } from "../../platform/invoke.ts";
import type { Scope } from "../../platform/operation.ts";
import { type BrowserVisit, cookieFor, type Seat, seatScope } from "../seats.ts";
import type { Drawing } from "../ui/drawing.ts";
import { must, orRefusal, readFields } from "./fields.ts";
import {
  type AnyPage,
  type Declaration,
  type Done,
  isOpenPage,
  type OpenContext,
  type Page,
  type PageContext,
  type Site,
  type Submission,
} from "./page.ts";
import { respond, respondRefused } from "./respond.tsx";
import { openSecrets } from "./secrets.ts";
import { respondSignedOut } from "./signed-out.tsx";

async function openContext(site: Site, http: Context): Promise<OpenContext> {
  const visit = { ...visitOf(http.env, http.req.raw), http };
  const query = Object.fromEntries(
    [...new URL(http.req.url).searchParams].filter(([, value]) => value),
  );
  return {
    ...visit,
    site,
    params: http.req.param(),
    query,
    seats: await site.seatsOf(visit, http.req.param("workspace")),
  };
}

function pageContext(open: OpenContext, scope: Scope & { seat: Seat }): PageContext {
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
function withFormKey(context: PageContext, key: string): PageContext {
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

const noticeSeconds = 60;
const noticeCharacters = 400;

/** Carries a sentence across one redirect. */
function leaveNotice(visit: BrowserVisit, notice: string): void {
  const { name, options } = cookieFor(visit, "notice");
  const text = clip(notice, noticeCharacters);
  setCookie(visit.http, name, text, { ...options, maxAge: noticeSeconds });
}

function takeNotice(visit: BrowserVisit): string | undefined {
  const { name, options } = cookieFor(visit, "notice");
  return getCookie(visit.http, name) && deleteCookie(visit.http, name, options);
}

/** One page for one visitor, once it is known that they may see it. */
interface Serving<Held extends OpenContext, Access> {
  declared: Declaration<Held, string, Access>;
  drawing: Drawing & { context: Held };
  readingFrom(db: Database): Held;
  /** Checks a form's own rule, and gives the context that it runs in. */
  admit(access: Access, formKey: string): Held | Refusal;
}

function here({ http }: OpenContext): string {
  const { pathname, search } = new URL(http.req.url);
  return pathname + search;
}

/** A fault becomes a refusal too, so that the person gets a page and keeps what they typed. */
function attempt<Value>({ env }: OpenContext, work: Promise<Value>): Promise<Value | Refusal> {
  return orRefusal(work).catch((error: unknown) =>
    failureOf(env, error, {
      event: "page.failed",
      otherwise: (id) => `Assay could not finish this. Try again. The log names it as ${id}.`,
    }),
  );
}

async function draw<Held extends OpenContext, Access>(
  { declared, drawing, readingFrom }: Serving<Held, Access>,
  extra: Partial<Drawing>,
): Promise<Response> {
  const rendered = withGatheredReads(drawing.context.env, (db) => declared.render(readingFrom(db)));
  const view = await attempt(drawing.context, rendered);
  const failed = extra.failure?.refusal;
  const refused = { ...drawing, failure: extra.failure };
  if (isRefusal(view)) return respondRefused(failed ?? view, refused);
  if (view instanceof Response) return failed ? respondRefused(failed, refused) : view;

  const notice = extra.notice ?? takeNotice(drawing.context);
  return respond(view, { ...drawing, ...extra, notice }, failed);
}

async function submit<Held extends OpenContext, Access>(
  { declared: { forms = {} }, admit }: Serving<Held, Access>,
  name: string,
  submission: Submission,
): Promise<Done | Response> {
  const form = must((Object.hasOwn(forms, name) && forms[name]) || notFound("form", name));
  const context = must(admit(form.access, submission.fields.text("_key")));
  must(await openSecrets(context, submission.fields));
  return form.submit({ ...context, ...submission });
}

async function serve<Held extends OpenContext, Access>(
  serving: Serving<Held, Access>,
): Promise<Response> {
  const { context } = serving.drawing;
  const { http } = context;
  if (http.req.method !== "POST") return draw(serving, {});

  const fields = await readFields(http.req.raw);
  if (isRefusal(fields)) return respondRefused(fields, serving.drawing);
  const [form, id] = [fields.text("_form"), fields.text("_id")];

  const done = await attempt(context, submit(serving, form, { fields, id }));
  if (done instanceof Response) return done;
  if (isRefusal(done)) {
    return draw(serving, { failure: { form, id, fields, refusal: done, drawn: new Map() } });
  }
  if (done.reveal) return draw(serving, done);

  if (done.notice) leaveNotice(context, done.notice);
  return http.redirect(done.to ?? here(context), 303);
}

async function serveInWorkspace(declared: Page, open: OpenContext): Promise<Response> {
  if (open.seats.length === 0) {
    const signIn = `/sign-in?next=${encodeURIComponent(here(open))}`;
    const posted = open.http.req.method === "POST";
    return posted ? respondSignedOut(open, signIn) : open.http.redirect(signIn, 303);
  }
  const scope = seatScope(open, open.seats, open.http.req.param("workspace") ?? "");
  if (isRefusal(scope)) return respondRefused(scope, { context: open });

  const context = pageContext(open, scope);
  const drawing = { context, section: declared.section };
  const closed = checkAccess(declared, context);
  if (closed) {
    return respondRefused({ ...closed, detail: "Your role does not reach this page." }, drawing);
  }
  return serve({
    declared,
    drawing,
    readingFrom: (db) => pageContext(open, { ...scope, db }),
    admit: (access, key) => checkAccess({ access }, context) ?? withFormKey(context, key),
  });
}

export async function servePage(site: Site, declared: AnyPage, http: Context): Promise<Response> {
  const context = await openContext(site, http);
  if (!isOpenPage(declared)) return serveInWorkspace(declared, context);
  return serve({
    declared,
    drawing: { context },
    readingFrom: (db) => ({ ...context, db }),
    admit: () => context,
  });
}

export async function serveNoPage(site: Site, http: Context): Promise<Response> {
  const missing = refuse("not_found", "page_not_found", "There is no page at this address.");
  return respondRefused(missing, { context: await openContext(site, http) });
}
