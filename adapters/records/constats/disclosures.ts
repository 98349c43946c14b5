import { randomBytes } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { type Disclosure, disclose } from "../../../core/constats/disclosure.ts";
import { among, type Database, type Statement } from "../database.ts";
import { disclosures } from "./tables.ts";

export function newDisclosure(text: string): Disclosure {
  return disclose(randomBytes(16).toString("hex"), text.toWellFormed());
}

export function storeDisclosures(
  db: Database,
  workspaceId: string,
  memberId: string,
  texts: Disclosure[],
): Statement[] {
  return [db.insert(disclosures).values(texts.map((text) => ({ ...text, workspaceId, memberId })))];
}

export async function loadDisclosures(
  db: Database,
  workspaceId: string,
  digests: string[],
): Promise<Disclosure[]> {
  if (digests.length === 0) return [];
  return db
    .select({ digest: disclosures.digest, salt: disclosures.salt, text: disclosures.text })
    .from(disclosures)
    .where(and(eq(disclosures.workspaceId, workspaceId), among(disclosures.digest, digests)));
}

/** Removes a member's name, reasons, notes and passkey proofs. Every constat still verifies. */
export function eraseDisclosures(db: Database, workspaceId: string, memberId: string): Statement[] {
  const theirs = and(eq(disclosures.workspaceId, workspaceId), eq(disclosures.memberId, memberId));
  return [db.delete(disclosures).where(theirs)];
}
