import { Buffer } from "node:buffer";
import * as z from "zod";
import { apiLimits } from "../limits.ts";
import { parseJson } from "./refusal.ts";

export const slug = z
  .string()
  .regex(/^[a-z0-9][a-z0-9._-]{0,62}$/, "use up to 63 lower-case letters, digits, '.', '_' or '-'");

export const displayName = z.string().trim().min(1).max(apiLimits.nameCharacters);

export const httpUrl = z.url({ protocol: /^https?$/ }).max(apiLimits.urlCharacters);

/** A moment in a reply. Records hold milliseconds; `iso` converts. */
export const timestamp = z.iso.datetime();

export function iso(milliseconds: number): string;
export function iso(milliseconds: number | null): string | null;
export function iso(milliseconds: number | null): string | null {
  return milliseconds === null ? null : new Date(milliseconds).toISOString();
}

/** A record that holds a view's fields, with each moment (named `...At`) in milliseconds. */
type Viewable<View> = {
  [Field in keyof View]: Field extends `${string}At`
    ? number | Extract<View[Field], null>
    : View[Field];
};

/** Shows records as the shape says: its fields and no others, so a new column is never sent unasked. */
export function viewerOf<View>(
  view: z.ZodType<View> & { shape: z.ZodRawShape },
): (record: Viewable<View>) => View {
  const fields = Object.keys(view.shape) as (keyof View & string)[];
  return (record) => {
    const shown = fields.map((field) => [
      field,
      field.endsWith("At") ? iso(record[field] as number | null) : record[field],
    ]);
    return Object.fromEntries(shown);
  };
}

const cursorValues = z.array(z.union([z.string(), z.number()])).min(1);
export type Cursor = z.infer<typeof cursorValues>;

export function writeCursor(values: Cursor): string {
  return Buffer.from(JSON.stringify(values)).toString("base64url");
}

const cursor = z.string().transform((text, context): Cursor => {
  const json = parseJson(Buffer.from(text, "base64url").toString());
  const values = cursorValues.safeParse("value" in json ? json.value : null);
  if (values.success) return values.data;

  context.addIssue("use the `next` value of an earlier page");
  return z.NEVER;
});

export const pageQuery = z.object({
  cursor: cursor.optional().describe("The `next` of an earlier page."),
  limit: z.coerce.number().int().min(1).max(apiLimits.pageRows).default(50),
});
export type PageQuery = z.infer<typeof pageQuery>;

export interface Page<Row> {
  data: Row[];
  next: string | null;
}

export function pageOf<Row>(row: z.ZodType<Row>): z.ZodType<Page<Row>> {
  return z.object({ data: z.array(row), next: z.string().nullable() });
}

export function mapPage<Row, View>(page: Page<Row>, view: (row: Row) => View): Page<View> {
  return { data: page.data.map(view), next: page.next };
}
