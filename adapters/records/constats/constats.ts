import { desc, eq } from "drizzle-orm";
import type { ConstatView } from "../../../core/constats/constat.ts";
import type { Link } from "../../../core/constats/statement.ts";
import type { Database } from "../database.ts";
import { loadDisclosures } from "./disclosures.ts";
import { type ConstatRow, constats } from "./tables.ts";

export function newestConstat(db: Database, projectId: string): Promise<Link | undefined> {
  return db
    .select({ number: constats.number, digest: constats.digest })
    .from(constats)
    .where(eq(constats.projectId, projectId))
    .orderBy(desc(constats.number))
    .limit(1)
    .get();
}

export async function viewConstat(db: Database, row: ConstatRow): Promise<ConstatView> {
  const { number, digest, envelope } = row;
  return {
    number,
    digest,
    envelope,
    disclosures: await loadDisclosures(db, row.workspaceId, row.disclosable),
  };
}
