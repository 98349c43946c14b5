import { type SQL, sql } from "drizzle-orm";
import { erasedWords } from "../../core/platform/item.ts";
import { itemEvents } from "../platform/tables.ts";

/** Matches the events of requirements that still hold a reason in this member's words. */
export function reasonsGivenBy(memberId: string): SQL {
  const { name, actor, data } = itemEvents;
  return sql`${name} in ('retried', 'withdrawn', 'budget_raised')
    and ${actor} ->> 'id' = ${memberId} and ${data} ->> 'reason' <> ${erasedWords}`;
}
