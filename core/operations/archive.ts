import * as z from "zod";

/** A row as SQLite holds it, by column name. */
export const storedRow = z.record(z.string(), z.union([z.string(), z.number(), z.null()]));
export type StoredRow = z.infer<typeof storedRow>;

/** The first line of an archive. Each later line is an `ArchiveLine`. */
export const archiveHeader = z.object({
  format: z.literal("assay-workspace-1"),
  /** An archive opens only under the schema that it was written from. */
  migrations: z.array(z.string()),
  workspace: storedRow,
  /** Parents before their children. */
  tables: z.array(z.string()),
  /** Changes whenever the workspace does. */
  revision: z.string(),
});
export type ArchiveHeader = z.infer<typeof archiveHeader>;

export type ArchiveLine =
  | { table: string; rows: StoredRow[] }
  | { shelf: string; name: string; base64: string }
  | { end: true };
