import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { verdicts } from "../../../adapters/ledger/outcome-tables.ts";
import { among, readPage } from "../../../adapters/platform/database.ts";
import { constats, type VerdictRow } from "../../../adapters/witness/verdict-tables.ts";
import { loadDisclosures, viewVerdict } from "../../../adapters/witness/verdicts.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound } from "../../../core/platform/api/refusal.ts";
import { pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { disclosure } from "../../../core/witness/constats/disclosure.ts";
import { noteDigests } from "../../../core/witness/constats/statement.ts";
import { dossier } from "../../../core/witness/door/door.ts";
import { type VerdictView, verdictOrder, verdictView } from "../../../core/witness/verdict.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachWitnessed } from "../reach.ts";
import { judge } from "./judge.ts";

async function viewVerdicts({ db, workspace }: Scope, rows: VerdictRow[]): Promise<VerdictView[]> {
  const texts = await loadDisclosures(
    db,
    workspace.id,
    rows.flatMap((row) => [row.nameDigest, row.reasonDigest]),
  );
  const sealed = await db
    .select({ verdictId: constats.verdictId, number: constats.number, digest: constats.digest })
    .from(constats)
    .where(
      among(
        constats.verdictId,
        rows.map(({ id }) => id),
      ),
    );
  return rows.map((row) =>
    viewVerdict(
      row,
      sealed.find(({ verdictId }) => verdictId === row.id),
      texts,
    ),
  );
}

export const giveVerdict = operation({
  name: "giveVerdict",
  method: "POST",
  path: "/requirements/{requirement}/verdicts",
  summary: "Accept or refuse the attempt at the door; an acceptance seals a constat",
  access: authors,
  body: verdictOrder,
  reply: verdictView,
  status: 201,
  run: (context) => judge(context, context.params.requirement, context.body, null, context.receipt),
});

export const listVerdicts = operation({
  name: "listVerdicts",
  method: "GET",
  path: "/requirements/{requirement}/verdicts",
  summary: "List a requirement's verdicts, newest first",
  access: authors,
  query: pageQuery,
  reply: pageOf(verdictView),
  async run(context) {
    const found = await reachWitnessed(context, context.params.requirement);
    if (isRefusal(found)) return found;

    const where = eq(verdicts.requirementId, found.row.id);
    const { data, next } = await readPage(
      context.db,
      verdicts,
      { where, by: ["id"] },
      context.query,
    );
    return { data: await viewVerdicts(context, data as VerdictRow[]), next };
  },
});

export const getVerdict = operation({
  name: "getVerdict",
  method: "GET",
  path: "/verdicts/{verdict}",
  summary: "Read a verdict, with the door as the judge saw it",
  access: authors,
  reply: z.object({ ...verdictView.shape, door: dossier, disclosures: z.array(disclosure) }),
  async run(context) {
    const { db, workspace, params } = context;
    const where = and(eq(verdicts.id, params.verdict), eq(verdicts.workspaceId, workspace.id));
    const row = (await db.select().from(verdicts).where(where).get()) as VerdictRow | undefined;
    const [view] = await viewVerdicts(context, row ? [row] : []);
    if (!row || !view) return notFound("verdict", params.verdict);

    return {
      ...view,
      door: row.dossier,
      disclosures: await loadDisclosures(db, workspace.id, noteDigests(row.dossier)),
    };
  },
});
