import { iso } from "../../../core/api/shapes.ts";
import { type Disclosure, disclosed } from "../../../core/constats/disclosure.ts";
import type { Link } from "../../../core/constats/statement.ts";
import { reportsInfeasible } from "../../../core/door/claims.ts";
import { headNotConfirmed, type VerdictView } from "../../../core/verdicts/verdict.ts";
import type { VerdictRow } from "./tables.ts";

export function viewVerdict(
  row: VerdictRow,
  constat: Link | undefined,
  texts: Disclosure[],
): VerdictView {
  const { id, requirementId, attemptId, decision, dossier } = row;
  return {
    ...{ id, requirementId, attemptId, decision, reason: disclosed(texts, row.reasonDigest) },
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
