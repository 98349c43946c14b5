import * as z from "zod";
import { parseJson } from "../../platform/api/refusal.ts";
import { evidenceDigest, observed } from "../evidence/evidence.ts";
import {
  type ConstatStatement,
  type ConstatView,
  chainHeadStatement,
  constatStatement,
  constatView,
  type DsseEnvelope,
  dsseEnvelope,
  type PublicKey,
} from "./constat.ts";
import { type Disclosure, disclose } from "./disclosure.ts";
import { openEnvelope } from "./dsse.ts";

export interface Unsound {
  problem: string;
}

export interface SoundConstat {
  statement: ConstatStatement;
  digest: string;
  keyId: string;
  disclosures: Disclosure[];
}

function openStatement<Statement>(
  shape: z.ZodType<Statement>,
  envelope: DsseEnvelope,
  keys: PublicKey[],
): { statement: Statement; digest: string; keyId: string } | Unsound {
  const opened = openEnvelope(envelope, keys);
  if ("problem" in opened) return opened;

  const json = parseJson(opened.payload);
  const statement = shape.safeParse("value" in json ? json.value : null);
  if (!statement.success) return { problem: "it is signed, but is another kind of statement" };
  return { statement: statement.data, digest: opened.digest, keyId: opened.keyId };
}

/** Checks the signature, and that everything kept beside the envelope agrees with what is signed. */
export function verifyConstat(
  { envelope, number, digest, disclosures = [] }: Partial<ConstatView> & { envelope: DsseEnvelope },
  keys: PublicKey[],
): SoundConstat | Unsound {
  const opened = openStatement(constatStatement, envelope, keys);
  if ("problem" in opened) return opened;

  const { predicate } = opened.statement;
  if (
    (number ?? predicate.number) !== predicate.number ||
    (digest ?? opened.digest) !== opened.digest
  ) {
    return { problem: "the number or digest beside it is not the one that was signed" };
  }
  const signed = (given: Disclosure): boolean =>
    disclose(given.salt, given.text).digest === given.digest &&
    predicate.disclosable.includes(given.digest);
  if (!disclosures.every(signed))
    return { problem: "a disclosed text is not the one that was signed" };
  return { ...opened, disclosures };
}

/** A project's whole chain. The bytes of reports and pictures travel beside it. */
export const bundle = z.strictObject({
  head: dsseEnvelope,
  constats: z.array(constatView),
  evidence: z.array(observed),
});
export type Bundle = z.infer<typeof bundle>;

export interface SoundBundle {
  constats: SoundConstat[];
  signedAt: string;
  evidence: number;
  files: number;
}

/** `digestOfFile` gives the SHA-256 of the bytes that the bundle keeps under a digest, if any. */
export function verifyBundle(
  { head, constats, evidence }: Bundle,
  keys: PublicKey[],
  digestOfFile: (digest: string) => string | null,
): SoundBundle | Unsound {
  const end = openStatement(chainHeadStatement, head, keys);
  if ("problem" in end) return { problem: `the head of the chain: ${end.problem}` };
  const { project, number, digest, signedAt } = end.statement.predicate;

  const pieces = new Map(evidence.map((piece) => [evidenceDigest(piece), piece]));
  const sound: SoundConstat[] = [];
  for (const constat of constats) {
    const unsound = (problem: string): Unsound => ({
      problem: `constat ${constat.number}: ${problem}`,
    });
    const checked = verifyConstat(constat, keys);
    if ("problem" in checked) return unsound(checked.problem);

    const { predicate } = checked.statement;
    if (predicate.project.id !== project.id) return unsound("it belongs to another project");
    if (predicate.number !== sound.length + 1)
      return { problem: `constat ${sound.length + 1} is missing` };
    if (predicate.previous !== (sound.at(-1)?.digest ?? null)) {
      return unsound("it does not follow the one before it");
    }
    const lost = predicate.evidence.find((cited) => !pieces.has(cited.digest));
    if (lost) return unsound(`its evidence ${lost.digest} is missing or changed`);
    sound.push(checked);
  }
  if (sound.length !== number || sound.at(-1)?.digest !== digest) {
    return {
      problem: `the chain was signed as ending at constat ${number}, and this one does not`,
    };
  }

  const files = new Set([...pieces.values()].flatMap(({ blob }) => blob?.digest ?? []));
  const changed = [...files].find((file) => digestOfFile(file) !== file);
  if (changed) return { problem: `the evidence file ${changed} is missing or changed` };
  return { constats: sound, signedAt, evidence: pieces.size, files: files.size };
}
