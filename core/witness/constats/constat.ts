import * as z from "zod";
import { evidenceKind } from "../../ledger/requirements/envelope.ts";
import { criterionLadder } from "../../proof/ladder.ts";
import { weighedClaim } from "../door/door.ts";
import { evidenceSource } from "../evidence/evidence.ts";
import { confirmation } from "../verdict.ts";
import { disclosure } from "./disclosure.ts";

export const statementType = "https://in-toto.io/Statement/v1";
export const constatType = "urn:assay:constat:v1";
export const chainHeadType = "urn:assay:chain-head:v1";

export const dsseEnvelope = z.strictObject({
  payloadType: z.string(),
  payload: z.string(),
  signatures: z.array(z.strictObject({ keyid: z.string().optional(), sig: z.string() })).min(1),
});
export type DsseEnvelope = z.infer<typeof dsseEnvelope>;

const subjects = z.array(z.object({ name: z.string(), digest: z.record(z.string(), z.string()) }));
const project = z.object({ id: z.string(), slug: z.string(), repository: z.string().nullable() });

/** A field named `…Digest` beside a person is a salted digest, whose text is a disclosure. */
const constatPredicate = z.object({
  project,
  number: z.int(),
  /** The digest of the project's previous constat. Null for the first. */
  previous: z.string().nullable(),
  sealedAt: z.iso.datetime(),
  requirement: z.object({
    id: z.string(),
    reference: z.string(),
    /** The hash under which approval froze the words and the envelope. */
    hash: z.string(),
    title: z.string(),
    objective: z.string(),
    body: z.string(),
    criteria: z.array(z.object({ text: z.string(), check: z.string().nullable() })),
    scopeKeys: z.array(z.string()),
    kind: z.string(),
    dependencies: z.array(z.string()),
    envelope: z.record(z.string(), z.unknown()),
  }),
  attempt: z.object({
    id: z.string(),
    lane: z.int().nullable(),
    commit: z.string().nullable(),
    pullRequest: z.int().nullable(),
    /** The branch that the pull request targeted, if that was read. */
    target: z.string().nullish(),
  }),
  doorDigest: z.string(),
  disagreements: z.array(z.string()),
  missing: z.array(z.string()),
  claims: z.array(weighedClaim),
  evidence: z.array(
    z.object({
      kind: evidenceKind,
      digest: z.string(),
      summary: z.string(),
      source: evidenceSource,
    }),
  ),
  ladder: z.array(criterionLadder),
  verdict: z.object({
    id: z.string(),
    decision: z.literal("accept"),
    reasonDigest: z.string(),
    /** The passkey's assertion names a person's device, so it is a disclosure too. */
    confirmation: confirmation.omit({ proof: true }).extend({ proofDigest: z.string() }).nullable(),
  }),
  judge: z.object({
    id: z.string(),
    nameDigest: z.string(),
    /** A judge is always a member with a seat. False if that member's own token ran the attempt. */
    personOutsideHarness: z.boolean(),
    signIn: z.enum(["token", "link", "github", "passkey"]),
    /** True for a bearer token, which a program can hold as well as a person. */
    weakestSignIn: z.boolean(),
    isAuthor: z.boolean(),
  }),
  /** The digests of all personal text that may be disclosed beside this constat. */
  disclosable: z.array(z.string()),
});
export type ConstatPredicate = z.infer<typeof constatPredicate>;

export const constatStatement = z.object({
  _type: z.literal(statementType),
  subject: subjects,
  predicateType: z.literal(constatType),
  predicate: constatPredicate,
});
export type ConstatStatement = z.infer<typeof constatStatement>;

/** Says where a project's chain ended at one moment, so that a bundle cannot be cut short. */
export const chainHeadStatement = z.object({
  _type: z.literal(statementType),
  subject: subjects,
  predicateType: z.literal(chainHeadType),
  predicate: z.object({ project, number: z.int(), digest: z.string(), signedAt: z.iso.datetime() }),
});
export type ChainHeadStatement = z.infer<typeof chainHeadStatement>;

/** A constat as it is served and saved. Verification covers every field of it. */
export const constatView = z
  .strictObject({
    number: z.int(),
    /** The SHA-256 of the signed payload. */
    digest: z.string(),
    envelope: dsseEnvelope,
    disclosures: z.array(disclosure),
  })
  .meta({ id: "Constat" });
export type ConstatView = z.infer<typeof constatView>;

export const publicKey = z.object({
  kty: z.literal("OKP"),
  crv: z.literal("Ed25519"),
  x: z.string(),
  kid: z.string().optional(),
});
export type PublicKey = z.infer<typeof publicKey>;
