import { lt, ne, or, sql } from "drizzle-orm";
import { consoleLimits } from "../../core/platform/limits.ts";
import type { Database } from "./database.ts";
import { browserFaults } from "./tables.ts";

/** Counts a fault, unless this minute has had its share. */
export async function countBrowserFault(db: Database, minute: number): Promise<boolean> {
  const { total, inMinute } = browserFaults;
  const newMinute = ne(browserFaults.minute, minute);
  const counted = await db
    .insert(browserFaults)
    .values({ id: 1, total: 1, minute, inMinute: 1 })
    .onConflictDoUpdate({
      target: browserFaults.id,
      set: {
        minute,
        total: sql`${total} + 1`,
        inMinute: sql`iif(${newMinute}, 1, ${inMinute} + 1)`,
      },
      setWhere: or(newMinute, lt(inMinute, consoleLimits.browserFaultsPerMinute)),
    })
    .returning();
  return counted.length > 0;
}

export async function browserFaultsTotal(db: Database): Promise<number> {
  return (await db.select().from(browserFaults).get())?.total ?? 0;
}
