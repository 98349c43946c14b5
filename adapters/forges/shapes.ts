import * as z from "zod";
import type { ChangedFile } from "../../core/forges/code.ts";
import type { WorkPage, WorkQuery } from "../../core/forges/forge.ts";
import type { WorkRecord } from "../../core/forges/record.ts";
import { forgeLimits } from "../../core/platform/limits.ts";

export const id = z.union([z.number(), z.string().min(1)]).transform(String);

export const commitId = z.string().regex(/^[0-9a-f]{7,64}$/, "is not a commit's id");

/** Text that a forge may leave out or send as null. */
export const text = z
  .string()
  .nullish()
  .transform((value) => value ?? "");

export const optionalText = z
  .string()
  .nullish()
  .transform((value) => value || null);

/** Whole seconds, since some forges' webhooks are less exact than their APIs. */
export const moment = z.string().transform((value, context) => {
  const milliseconds = Date.parse(value);
  if (!Number.isNaN(milliseconds)) return milliseconds - (milliseconds % 1000);
  context.addIssue("is not a date");
  return z.NEVER;
});

/** A list that a forge may leave out or send as null. */
export function listOf<Row>(row: z.ZodType<Row>): z.ZodType<Row[]> {
  return z
    .array(row)
    .nullish()
    .transform((rows) => rows ?? []);
}

/** One page of a list that is in order of last change, cut where it gets too old. */
export function workPage(records: WorkRecord[], more: boolean, query: WorkQuery): WorkPage {
  const since = (query.updatedSince ?? 0) - ((query.updatedSince ?? 0) % 1000);
  const recent = records.filter(({ updatedAt }) => updatedAt >= since);
  const goesOn = more && recent.length === records.length;
  return { records: recent, nextPage: goesOn ? (query.page ?? 1) + 1 : null };
}

/** Drops patches as pages come in, once a change has used up its room, so that memory is bounded. */
export function patchAllowance<File extends ChangedFile>(): (files: File[]) => File[] {
  let left = forgeLimits.patchCharacters;
  return (files) =>
    files.map((file) => {
      const length = file.patch?.length ?? 0;
      if (length > left) return { ...file, patch: null, omitted: "too_large" };
      left -= length;
      return file;
    });
}
