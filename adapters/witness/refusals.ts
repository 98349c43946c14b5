import { and, desc, eq } from "drizzle-orm";
import type { Requirement } from "../../core/ledger/requirements/requirement.ts";
import type { Database } from "../platform/database.ts";
import { disclosures, verdicts } from "./verdict-tables.ts";

const refusalsAtMost = 5;

/**
 * Why judges refused a requirement since it was last accepted, newest first, unless the words have
 * been erased. Verdicts outlast every edit and retry, so no move can lose a reason.
 */
export async function standingRefusals(
  db: Database,
  { id, attempts }: Requirement,
): Promise<string[]> {
  if (attempts === 0) return [];

  const disclosed = and(
    eq(disclosures.workspaceId, verdicts.workspaceId),
    eq(disclosures.digest, verdicts.reasonDigest),
  );
  const rows = await db
    .select({ decision: verdicts.decision, text: disclosures.text })
    .from(verdicts)
    .leftJoin(disclosures, disclosed)
    .where(eq(verdicts.requirementId, id))
    .orderBy(desc(verdicts.id))
    .limit(refusalsAtMost);
  const accepted = rows.findIndex(({ decision }) => decision === "accept");
  return rows.slice(0, accepted < 0 ? undefined : accepted).flatMap(({ text }) => text ?? []);
}
