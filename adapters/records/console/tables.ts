import { integer, sqliteTable } from "drizzle-orm/sqlite-core";

/** One row, for the whole deployment. */
export const browserFaults = sqliteTable("browser_faults", {
  id: integer().primaryKey(),
  total: integer().notNull(),
  minute: integer().notNull(),
  inMinute: integer().notNull(),
});
