import * as z from "zod";
import { findConstat, viewConstat } from "../../../adapters/witness/constats.ts";
import { openKeyring } from "../../../adapters/witness/keys.ts";
import type { ConstatRow } from "../../../adapters/witness/verdict-tables.ts";
import { evidenceOfVerdict } from "../../../adapters/witness/verdicts.ts";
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
  return (await findConstat(scope.db, project.id, number)) ?? notFound("constat", params.number);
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
  const [constat, { keys }, judged] = await Promise.all([
    viewConstat(db, row),
    openKeyring(env, db, row.workspaceId),
    evidenceOfVerdict(db, row.verdictId),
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
    evidence: judged,
  };
}
