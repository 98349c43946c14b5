import { randomBytes } from "node:crypto";
import { and, desc, eq } from "drizzle-orm";
import { iso } from "../../core/platform/api/shapes.ts";
import type { ConstatView } from "../../core/witness/constats/constat.ts";
import { type Disclosure, disclose, disclosed } from "../../core/witness/constats/disclosure.ts";
import type { Link } from "../../core/witness/constats/statement.ts";
import { reportsInfeasible } from "../../core/witness/door/claims.ts";
import { headNotConfirmed, type VerdictView } from "../../core/witness/verdict.ts";
import { disclosures } from "../ledger/outcome-tables.ts";
import { among, type Database, type Statement } from "../platform/database.ts";
import { type ConstatRow, constats, type VerdictRow } from "./verdict-tables.ts";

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

export function viewVerdict(
  row: VerdictRow,
  constat: Link | undefined,
  texts: Disclosure[],
): VerdictView {
  const { id, requirementId, attemptId, decision, dossier } = row;
  return {
    id,
    requirementId,
    attemptId,
    decision,
    reason: disclosed(texts, row.reasonDigest),
    judge: { id: row.judgeId, name: disclosed(texts, row.nameDigest), signIn: row.signIn },
    confirmedByPasskey: row.proofDigest !== null,
    head: dossier.head,
    warning: dossier.missing.includes(headNotConfirmed) ? headNotConfirmed : null,
    notDone: decision === "accept" && reportsInfeasible(dossier),
    doorDigest: dossier.digest,
    constat: constat ? { number: constat.number, digest: constat.digest } : null,
    createdAt: iso(row.createdAt),
  };
}
