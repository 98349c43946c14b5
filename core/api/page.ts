import { Buffer } from "node:buffer";
import * as z from "zod";
import { apiLimits } from "../limits/api.ts";
import { parseJson } from "./parse.ts";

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
  cursor: cursor.optional(),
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
