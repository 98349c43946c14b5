import { randomBytes } from "node:crypto";
import { and, eq } from "drizzle-orm";
import { iso, type Page, type PageQuery } from "../../core/platform/api/shapes.ts";
import { type Disclosure, disclose, disclosed } from "../../core/witness/constats/disclosure.ts";
import type { Link } from "../../core/witness/constats/statement.ts";
import { reportsInfeasible } from "../../core/witness/door/claims.ts";
import type { Dossier } from "../../core/witness/door/door.ts";
import type { Evidence } from "../../core/witness/evidence/evidence.ts";
import { headNotConfirmed, type VerdictView } from "../../core/witness/verdict.ts";
import { disclosures, verdicts } from "../ledger/outcome-tables.ts";
import type { RequirementRow } from "../ledger/requirement-tables.ts";
import { among, type Database, readPage, type Statement } from "../platform/database.ts";
import { constats, type VerdictRow } from "./verdict-tables.ts";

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

export async function viewVerdicts(
  db: Database,
  workspaceId: string,
  rows: VerdictRow[],
): Promise<VerdictView[]> {
  const digests = rows.flatMap((row) => [row.nameDigest, row.reasonDigest]);
  const ids = rows.map(({ id }) => id);
  const [texts, sealed] = await Promise.all([
    loadDisclosures(db, workspaceId, digests),
    db
      .select({ verdictId: constats.verdictId, number: constats.number, digest: constats.digest })
      .from(constats)
      .where(among(constats.verdictId, ids)),
  ]);
  const constatOf = new Map(sealed.map((constat) => [constat.verdictId, constat]));
  return rows.map((row) => viewVerdict(row, constatOf.get(row.id), texts));
}

export async function findVerdict(
  db: Database,
  workspaceId: string,
  id: string,
): Promise<VerdictRow | undefined> {
  const where = and(eq(verdicts.id, id), eq(verdicts.workspaceId, workspaceId));
  return (await db.select().from(verdicts).where(where).get()) as VerdictRow | undefined;
}

export async function pageOfVerdicts(
  db: Database,
  { workspaceId, id }: RequirementRow,
  query: PageQuery,
): Promise<Page<VerdictView>> {
  const where = eq(verdicts.requirementId, id);
  const { data, next } = await readPage(db, verdicts, { where, by: ["id"] }, query);
  return { data: await viewVerdicts(db, workspaceId, data as VerdictRow[]), next };
}

export async function evidenceOfVerdict(db: Database, id: string): Promise<Evidence[]> {
  const found = await db
    .select({ dossier: verdicts.dossier })
    .from(verdicts)
    .where(eq(verdicts.id, id))
    .get();
  return (found?.dossier as Dossier | undefined)?.evidence ?? [];
}
