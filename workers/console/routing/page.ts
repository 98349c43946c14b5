import type { Child } from "hono/jsx";
import type { Role } from "../../../core/platform/access.ts";
import type { Page as Rows } from "../../../core/platform/api/shapes.ts";
import type { RawInput } from "../../platform/invoke.ts";
import type { Chapter, Operation, PathNames, Scope } from "../../platform/operation.ts";
import type { BrowserVisit, Seat } from "../seats.ts";
import type { Fields } from "./fields.ts";

/** What a page shows. The layout draws the rest. */
export interface View {
  title: string;
  body: Child;
  /** A line or two under the title. */
  lead?: Child;
  /** The way back up, as label and address. */
  crumbs?: [string, string][];
  actions?: Child;
  /** Pages beside this one, as label and address. */
  tabs?: [string, string][];
  /** Outside a workspace, a page is a small card unless it says otherwise. */
  wide?: boolean;
}

/** How a form ended well. The browser is sent on, so that reloading posts nothing. */
export interface Done {
  notice?: string;
  /** Back to the same page, unless this is set. */
  to?: string;
  /** What exists only in this reply, such as a new token. It is shown on the page at once. */
  reveal?: Child;
  /** Another origin that a form in `reveal` posts to. */
  postsTo?: string;
}

export interface Section {
  label: string;
  path: string;
  group: string;
  access: readonly Role[];
  /** The strokes of its icon, as an SVG path in a square of 16. */
  icon: string;
}

/** What the worker's root gives the console, which imports no area. */
export interface Site {
  chapters: Chapter[];
  inserts: Insert[];
  /** The navigation, in order, by the names that pages give as their `section`. */
  sections: Record<string, Section>;
  seatsOf(visit: BrowserVisit, slug?: string): Promise<Seat[]>;
}

export interface OpenContext<Path = string> extends BrowserVisit {
  site: Site;
  params: Record<PathNames<Path>, string>;
  /** The address's parameters, without those left empty. */
  query: Record<string, string>;
  seats: Seat[];
}

export interface PageContext<Path = string> extends OpenContext<Path>, Scope {
  seat: Seat;
  /** `/w/{workspace}`, which every address in the workspace starts with. */
  base: string;
  /** Invokes an operation as the person, with the page's own parameters. A refusal ends the page. */
  call<P, Query, Body, Reply>(
    declared: Operation<P, Query, Body, Reply>,
    raw?: RawInput,
  ): Promise<Reply>;
  may(declared: Pick<Operation, "access">): boolean;
}

export interface Submission {
  fields: Fields;
  /** Which of several forms of one name was sent: the id of its row. */
  id: string;
}

interface FormRule<Context, Access> {
  access: Access;
  submit(context: Context & Submission): Promise<Done | Response>;
}

export interface Declaration<Context, Path, Access> {
  path: Path;
  access: Access;
  render(context: Context): Promise<View | Response>;
  /** A form posts to its own page, which is drawn again around a refusal with what was typed. */
  forms?: Record<string, FormRule<Context, Access>>;
}

/** A page in a workspace. Its path follows `/w/{workspace}`. */
export interface Page<Path = string> extends Declaration<PageContext<Path>, Path, readonly Role[]> {
  /** The link of the navigation that is marked while it shows. */
  section: string;
  /** The slots that it fills. It takes the forms of whatever is inserted there. */
  slots?: Slot[];
}

/** A place on a page for later areas, which the page may not import. `Shown` is what it is about. */
export class Slot<Shown = unknown> {
  fill(context: PageContext, shown: Shown): Promise<Child[]> {
    const inserts = context.site.inserts.filter(({ slot }) => slot === this);
    return Promise.all(inserts.map((insert) => insert.render(context, shown)));
  }

  /** List the result under a subject's `inserts`. */
  insert(declared: Omit<Insert<Shown>, "slot">): Insert {
    return { ...declared, slot: this };
  }
}

export interface Insert<Shown = unknown> {
  slot: Slot;
  render(context: PageContext, shown: Shown): Promise<Child>;
  forms?: Page["forms"];
}

/** A page outside any workspace. It proves its visitor in its own way, or has nothing to hide. */
type OpenPage<Path = string> = Declaration<OpenContext<Path>, Path, "public">;

export type AnyPage = Page | OpenPage;

/** Forms as a page writes them. A bare function is open to whoever may see the page. */
interface WrittenForms<Context, Access> {
  access: Access;
  forms?: Record<string, FormRule<Context, Access> | FormRule<Context, Access>["submit"]>;
}

function formRules<Context, Access>({
  access,
  forms = {},
}: WrittenForms<Context, Access>): Record<string, FormRule<Context, Access>> {
  const rules = Object.entries(forms).map(([name, form]) => [
    name,
    typeof form === "function" ? { access, submit: form } : form,
  ]);
  return Object.fromEntries(rules);
}

export function page<const Path extends string>(
  declared: Omit<Page<Path>, "forms"> & WrittenForms<PageContext<Path>, readonly Role[]>,
): Page {
  return { ...declared, forms: formRules(declared) };
}

export function openPage<const Path extends string>(
  declared: Omit<OpenPage<Path>, "forms"> & WrittenForms<OpenContext<Path>, "public">,
): OpenPage {
  return { ...declared, forms: formRules(declared) };
}

export function isOpenPage(declared: AnyPage): declared is OpenPage {
  return declared.access === "public";
}

export function pagePath(declared: AnyPage): string {
  return isOpenPage(declared) ? declared.path : `/w/{workspace}${declared.path}`;
}

/** More than the API gives at once, so that a long list still takes one trip. */
const wholeListRows = 10_000;

/** Every row of a list that is small by nature: members, projects, connections, models. */
export async function wholeList<Path, Query, Body, Row>(
  { call }: PageContext,
  declared: Operation<Path, Query, Body, Rows<Row>>,
  { params, query }: { params?: Record<string, string>; query?: object } = {},
): Promise<Row[]> {
  const unpaged: typeof declared = {
    ...declared,
    run: (input) => declared.run({ ...input, query: { ...input.query, limit: wholeListRows } }),
  };
  const rows: Row[] = [];
  let cursor: string | undefined;
  do {
    const page = await call(unpaged, { params, query: { ...query, cursor } });
    rows.push(...page.data);
    cursor = page.next ?? undefined;
  } while (cursor);
  return rows;
}
