import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { verdicts } from "../../../adapters/ledger/outcome-tables.ts";
import { openKeyring } from "../../../adapters/witness/keys.ts";
import {
  type ConstatRow,
  constats,
  type VerdictRow,
} from "../../../adapters/witness/verdict-tables.ts";
import { viewConstat } from "../../../adapters/witness/verdicts.ts";
import { isRefusal, notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { constatStatement } from "../../../core/witness/constats/constat.ts";
import { disclosure } from "../../../core/witness/constats/disclosure.ts";
import { verifyConstat } from "../../../core/witness/constats/verify.ts";
import { evidence } from "../../../core/witness/evidence/evidence.ts";
import type { Scope, Visit } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";

export async function reachConstat(
  scope: Scope,
  params: { project: string; number: string },
): Promise<ConstatRow | Refusal> {
  const project = await reachProject(scope, params.project);
  if (isRefusal(project)) return project;

  const number = /^\d{1,15}$/.test(params.number) ? Number(params.number) : 0;
  const where = and(eq(constats.projectId, project.id), eq(constats.number, number));
  return (
    (await scope.db.select().from(constats).where(where).get()) ??
    notFound("constat", params.number)
  );
}

export const constatReading = z.object({
  number: z.int(),
  digest: z.string(),
  verified: z.boolean().describe("The server's own check. `assay verify` needs no trust in it."),
  problem: z.string().nullable(),
  keyId: z.string().nullable(),
  statement: constatStatement.nullable().describe("Null unless it verified."),
  disclosures: z.array(disclosure),
  evidence: z.array(evidence),
});
export type ConstatReading = z.infer<typeof constatReading>;

/** A constat opened for a person: its signature checked, and its evidence in full. */
export async function readConstat({ env, db }: Visit, row: ConstatRow): Promise<ConstatReading> {
  const [constat, { keys }, verdict] = await Promise.all([
    viewConstat(db, row),
    openKeyring(env, db, row.workspaceId),
    db
      .select({ dossier: verdicts.dossier })
      .from(verdicts)
      .where(eq(verdicts.id, row.verdictId))
      .get(),
  ]);
  const { number, digest, disclosures } = constat;
  const checked = verifyConstat(constat, keys);
  if ("problem" in checked) {
    return {
      number,
      digest,
      verified: false,
      ...checked,
      keyId: null,
      statement: null,
      disclosures: [],
      evidence: [],
    };
  }

  const { keyId, statement } = checked;
  return {
    number,
    digest,
    verified: true,
    problem: null,
    keyId,
    statement,
    disclosures,
    evidence: (verdict as VerdictRow | undefined)?.dossier.evidence ?? [],
  };
}
