import * as z from "zod";
import {
  findConstat,
  newestConstat,
  pageOfConstats,
  viewConstat,
} from "../../../adapters/witness/constats.ts";
import { openKeyring } from "../../../adapters/witness/keys.ts";
import type { ConstatRow } from "../../../adapters/witness/verdict-tables.ts";
import { evidenceOfVerdict } from "../../../adapters/witness/verdicts.ts";
import { admins, everyMember } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../../core/platform/api/shapes.ts";
import {
  constatStatement,
  constatView,
  dsseEnvelope,
  publicKey,
} from "../../../core/witness/constats/constat.ts";
import { disclosure } from "../../../core/witness/constats/disclosure.ts";
import { sealEnvelope } from "../../../core/witness/constats/dsse.ts";
import { chainHeadOf } from "../../../core/witness/constats/statement.ts";
import { verifyConstat } from "../../../core/witness/constats/verify.ts";
import { reportsInfeasible } from "../../../core/witness/door/claims.ts";
import { evidence } from "../../../core/witness/evidence/evidence.ts";
import { audit, operation, type Scope, type Visit } from "../../platform/operation.ts";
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

const constatReading = z.object({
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

export const listConstats = operation({
  name: "listConstats",
  method: "GET",
  path: "/projects/{project}/constats",
  summary: "List a project's sealed work, newest first",
  access: everyMember,
  query: pageQuery,
  reply: pageOf(
    z.object({
      number: z.int(),
      digest: z.string(),
      requirementId: z.string(),
      reference: z.string(),
      title: z.string(),
      commit: z.string().nullable(),
      notDone: z.boolean().describe("It accepts an `infeasible` answer: not done, agreed."),
      sealedAt: timestamp,
    }),
  ),
  reach: (context) => reachProject(context, context.params.project),
  async run(context, project) {
    const page = await pageOfConstats(context.db, project.id, context.query);
    return mapPage(page, ({ createdAt, claims, ...row }) => ({
      ...row,
      notDone: reportsInfeasible({ claims }),
      sealedAt: iso(createdAt),
    }));
  },
});

export const getConstat = operation({
  name: "getConstat",
  method: "GET",
  path: "/projects/{project}/constats/{number}",
  summary: "Fetch a constat as a DSSE envelope, with its disclosures",
  access: everyMember,
  reply: constatView,
  async run(context) {
    const row = await reachConstat(context, context.params);
    return isRefusal(row) ? row : viewConstat(context.db, row);
  },
});

export const getConstatReading = operation({
  name: "getConstatReading",
  method: "GET",
  path: "/projects/{project}/constats/{number}/reading",
  summary: "Read a constat's statement and evidence, with its signature checked",
  access: everyMember,
  reply: constatReading,
  async run(context) {
    const row = await reachConstat(context, context.params);
    return isRefusal(row) ? row : readConstat(context, row);
  },
});

export const getChainHead = operation({
  name: "getChainHead",
  method: "GET",
  path: "/projects/{project}/chain",
  summary: "Get a signed statement of where the project's chain of constats ends now",
  access: everyMember,
  reply: z.object({ number: z.int(), digest: z.string(), head: dsseEnvelope }),
  reach: (context) => reachProject(context, context.params.project),
  async run({ env, db, workspace, now }, project) {
    const last = await newestConstat(db, project.id);
    if (!last) return refuse("not_found", "constat_not_found", "This project has no constat yet.");

    const { signer } = await openKeyring(env, db, workspace.id);
    return { ...last, head: sealEnvelope(chainHeadOf(project, last, now), signer).envelope };
  },
});

const keySet = z.object({
  keys: z.array(
    publicKey.extend({ kid: z.string(), alg: z.string(), use: z.string(), current: z.boolean() }),
  ),
});

export const listKeys = operation({
  name: "listKeys",
  method: "GET",
  path: "/keys",
  summary: "Get the public keys that sign, or have signed, this workspace's constats",
  access: [...everyMember, "runner", "reporter"],
  reply: keySet,
  async run({ env, db, workspace }) {
    return { keys: (await openKeyring(env, db, workspace.id)).keys };
  },
});

export const rotateKey = operation({
  name: "rotateKey",
  method: "POST",
  path: "/keys/rotate",
  summary: "Retire the signing key for a new one; what it signed still verifies",
  access: admins,
  reply: z.object({ retired: z.string() }),
  async run(context) {
    const { env, db, workspace, now, commit } = context;
    const { signer, keep } = await openKeyring(env, db, workspace.id);
    return commit([...keep(now), audit(context, "key.retired", signer.keyId)], {
      retired: signer.keyId,
    });
  },
});
