import { createPublicKey } from "node:crypto";
import { Uint8ArrayReader, Uint8ArrayWriter, ZipReader } from "@zip.js/zip.js/lib/zip-core.js";
import * as z from "zod";
import { parseJson } from "../../core/platform/api/refusal.ts";
import { sha256 } from "../../core/platform/digest.ts";
import { counted } from "../../core/platform/wording.ts";
import { rungLines } from "../../core/proof/ladder.ts";
import { isZip } from "../../core/proof/reports/archive.ts";
import { textOf } from "../../core/proof/reports/xml.ts";
import {
  constatView,
  dsseEnvelope,
  type PublicKey,
  publicKey,
} from "../../core/witness/constats/constat.ts";
import { disclosed } from "../../core/witness/constats/disclosure.ts";
import {
  bundle,
  type SoundBundle,
  type SoundConstat,
  type Unsound,
  verifyBundle,
  verifyConstat,
} from "../../core/witness/constats/verify.ts";
import { reportsInfeasible, retold } from "../../core/witness/door/claims.ts";
import { CliError, printable, printJson } from "../platform/terminal.ts";
import { readBytes } from "../proof/files.ts";

export const bundleIndex = "bundle.json";

const savedConstat = z.union([
  constatView.partial({ number: true, digest: true, disclosures: true }),
  dsseEnvelope.transform((envelope) => ({ envelope })),
]);

function jsonIn(bytes: Uint8Array | undefined): unknown {
  const json = parseJson(bytes ? textOf(bytes) : "");
  return "value" in json ? json.value : null;
}

/** A JWK set, one JWK, or a PEM public key. */
function readKeys(path: string): PublicKey[] {
  const bytes = readBytes(path);
  try {
    const text = textOf(bytes);
    const given = text.includes("-----BEGIN")
      ? createPublicKey(text).export({ format: "jwk" })
      : JSON.parse(text);
    const keys = [given.keys ?? given].flat().flatMap((key) => publicKey.safeParse(key).data ?? []);
    for (const { kty, crv, x } of keys) createPublicKey({ format: "jwk", key: { kty, crv, x } });
    if (keys.length > 0) return keys;
  } catch {
    // Whatever the fault, the file is not a key.
  }
  throw new CliError(
    `${path} holds no Ed25519 public key. Save the reply of the workspace's /keys.`,
  );
}

async function checkBundle(archive: Uint8Array, keys: PublicKey[]): Promise<SoundBundle | Unsound> {
  try {
    const zip = new ZipReader(new Uint8ArrayReader(archive), { useWebWorkers: false });
    const entries = new Map((await zip.getEntries()).map((entry) => [entry.filename, entry]));
    const read = async (name: string): Promise<Uint8Array | undefined> => {
      const entry = entries.get(name);
      return entry && !entry.directory ? entry.getData(new Uint8ArrayWriter()) : undefined;
    };

    const index = bundle.safeParse(jsonIn(await read(bundleIndex)));
    if (!index.success) return { problem: `its ${bundleIndex} is missing or damaged` };

    const found = new Map<string, string>();
    for (const digest of new Set(index.data.evidence.flatMap(({ blob }) => blob?.digest ?? []))) {
      const bytes = await read(`evidence/${digest}`);
      if (bytes) found.set(digest, sha256(bytes));
    }
    return verifyBundle(index.data, keys, (digest) => found.get(digest) ?? null);
  } catch {
    return { problem: "the archive is cut short or damaged" };
  }
}

function checkConstat(bytes: Uint8Array, keys: PublicKey[]): SoundConstat | Unsound {
  const saved = savedConstat.safeParse(jsonIn(bytes));
  return saved.success
    ? verifyConstat(saved.data, keys)
    : { problem: "it is damaged, or is not a constat" };
}

function describe({ statement: { predicate }, disclosures, keyId }: SoundConstat): string[] {
  const { number, project, requirement, attempt, judge, verdict } = predicate;
  const { ladder, claims } = retold(predicate);
  const text = (digest: string): string =>
    disclosed(disclosures, digest) ?? "(erased, or not disclosed)";
  return [
    `Constat ${number} of ${project.slug} is sound. Key ${keyId} signed it.`,
    `${requirement.reference}: ${requirement.title}`,
    `Commit: ${attempt.commit ?? "none"}${attempt.target ? `, into ${attempt.target}` : ""}`,
    `${reportsInfeasible(predicate) ? "Not done, agreed" : "Accepted"} at ${predicate.sealedAt} by ${text(judge.nameDigest)}${judge.isAuthor ? ", who also wrote the ask" : ""}.`,
    judge.weakestSignIn
      ? "Signed in with a bearer token, the weakest way: a program can hold one."
      : `Signed in by ${judge.signIn}.`,
    ...(verdict.confirmation ? ["The verdict was confirmed with a passkey."] : []),
    ...(judge.personOutsideHarness ? [] : ["The judge's own token ran the attempt."]),
    `Reason: ${text(verdict.reasonDigest)}`,
    ...predicate.disagreements,
    ...ladder.flatMap((one) => [
      `${one.criterion}. ${one.text}`,
      `  ${one.summary}`,
      ...(one.check === null ? [] : rungLines(one)),
    ]),
    ...claims.map(({ kind, standing }) => `The claim ${kind}: ${standing.replace("_", " ")}.`),
    ...predicate.missing,
  ];
}

function describeBundle({ constats, signedAt, evidence, files }: SoundBundle): string[] {
  return [
    `The chain is sound: ${counted(constats.length, "constat")}, with none missing as of ${signedAt}.`,
    `Evidence: ${counted(evidence, "record")} and ${counted(files, "file")}, all as they were signed.`,
  ];
}

/** Exit 0 when sound, 1 when not, and 2 when a file or the key could not be read. */
export async function verify(
  path: string,
  options: { key: string; json?: boolean },
): Promise<void> {
  const keys = readKeys(options.key);
  const bytes = readBytes(path);
  const checked = isZip(bytes) ? await checkBundle(bytes, keys) : checkConstat(bytes, keys);

  if (options.json) printJson({ sound: !("problem" in checked), ...checked });
  if ("problem" in checked) throw new CliError(`${path} does not verify: ${checked.problem}.`, 1);
  if (!options.json)
    console.log(
      printable(("constats" in checked ? describeBundle(checked) : describe(checked)).join("\n")),
    );
}
