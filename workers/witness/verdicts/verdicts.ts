import * as z from "zod";
import {
  findVerdict,
  loadDisclosures,
  pageOfVerdicts,
  viewVerdicts,
} from "../../../adapters/witness/verdicts.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound } from "../../../core/platform/api/refusal.ts";
import { pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { disclosure } from "../../../core/witness/constats/disclosure.ts";
import { noteDigests } from "../../../core/witness/constats/statement.ts";
import { dossier } from "../../../core/witness/door/door.ts";
import { verdictOrder, verdictView } from "../../../core/witness/verdict.ts";
import { operation } from "../../platform/operation.ts";
import { reachWitnessed } from "../reach.ts";
import { judge } from "./judge.ts";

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
    return isRefusal(found) ? found : pageOfVerdicts(context.db, found.row, context.query);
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
    const row = await findVerdict(db, workspace.id, params.verdict);
    const [view] = await viewVerdicts(db, workspace.id, row ? [row] : []);
    if (!row || !view) return notFound("verdict", params.verdict);

    return {
      ...view,
      door: row.dossier,
      disclosures: await loadDisclosures(db, workspace.id, noteDigests(row.dossier)),
    };
  },
});
