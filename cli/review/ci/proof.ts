import { lstatSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { mask } from "../../../core/platform/masking/masking.ts";
import type { Proof } from "../../../core/proof/findings/finding.ts";
import { savedProof } from "../../../core/proof/findings/saved.ts";
import { textOf } from "../../../core/proof/reports/xml.ts";
import { openContainment, removeScratch } from "../../platform/containment/containment.ts";
import { runGroup } from "../../platform/group.ts";
import { root } from "../../platform/launch/bundle.cjs";
import { CliError } from "../../platform/terminal.ts";
import { prove } from "../../proof/prove.ts";
import { credentialNear, isCredential } from "./credentials.ts";

const proofBytes = 16 * 1024 * 1024;

export interface ProofOptions {
  repo: string;
  test?: string;
  junit?: string;
  budget: number;
  env?: string[];
}

export interface ProofOrder extends ProofOptions {
  /** The top of the repository. */
  folder: string;
  range: string;
  signal: AbortSignal;
  say(line: string): void;
}

/** The tests could have written any of it. What cannot be read is never quoted. */
function readProof(json: string): Proof | null {
  try {
    const masked = JSON.parse(json, (_, value) =>
      typeof value === "string" ? mask(value) : value,
    );
    return savedProof.parse(masked);
  } catch {
    return null;
  }
}

export function loadProof(file: string, head: string): Proof {
  // A link could lead to any file of this job's.
  const found = lstatSync(file, { throwIfNoEntry: false });
  if (!found?.isFile())
    throw new CliError(`The tests left no proof at ${file}. See the job that runs them.`);
  if (found.size > proofBytes) throw new CliError(`${file} is past the limit of 16 MiB.`);

  const proof = readProof(textOf(readFileSync(file)));
  if (!proof)
    throw new CliError(`${file} is not a proof. Write it with \`assay ci --write-proof\`.`);
  if (proof.head !== head)
    throw new CliError(`${file} is the proof of another commit than ${head.slice(0, 7)}.`);
  return proof;
}

function variablesNamed(names: string[]): Record<string, string> {
  return Object.fromEntries(
    names.map((name) => {
      const value = process.env[name];
      if (isCredential(name)) throw new CliError(`--env ${name}: tests get no credential.`);
      if (value === undefined) throw new CliError(`--env ${name}: no such variable is set.`);
      return [name, value];
    }),
  );
}

/** Runs `assay prove` where it sees no other process, no home folder and no git configuration. */
async function proveContained(order: ProofOrder, credential: string): Promise<Proof> {
  const { folder, range, test, junit, budget, signal, say } = order;
  const variables = variablesNamed(order.env ?? []);
  const containment = await openContainment();
  if ("unavailable" in containment) {
    throw new CliError(
      `The tests were not run, since they could read ${credential}. Run them in a job that has no credential, with --write-proof, and pass its file to --proof. ${containment.unavailable}`,
    );
  }

  const bundle = dirname(fileURLToPath(import.meta.url));
  const scratch = mkdtempSync(join(tmpdir(), "assay-ci-"));
  try {
    const command = [
      process.execPath,
      join(root, "cli/platform/launch/built.cjs"),
      bundle,
      ...["prove", range, "--format=json", `--budget=${budget}`],
      ...(test === undefined ? [] : [`--test=${test}`]),
      ...(junit === undefined ? [] : [`--junit=${junit}`]),
    ];
    const policy = {
      cwd: resolve(order.repo),
      scratch,
      checkouts: [folder],
      read: [bundle],
      variables,
    };
    // Tests and their build tools may need the network, and have nothing to send over it.
    const contained = await containment.contain({ ...policy, network: true }, command);

    const printed: string[] = [];
    const ending = await runGroup({
      ...contained,
      input: "",
      signal,
      onLine: (line, stream) => (stream === "stdout" ? printed.push(line) : say(line)),
    });
    signal.throwIfAborted();
    const proof = readProof(printed.join("\n"));
    if (proof) return proof;
    throw new CliError(`The tests gave no proof: \`assay prove\` ${ending ?? "printed none"}.`);
  } finally {
    await removeScratch(scratch);
  }
}

/** The repository's code runs as it is only where there is no credential for it to find. */
export async function makeProof(order: ProofOrder): Promise<Proof> {
  const credential = await credentialNear(order.folder);
  if (credential) return proveContained(order, credential);

  const { repo, range, test, junit, budget, signal, say } = order;
  const proof = await prove({ repo, range, test, junit, budget, signal, say });
  return readProof(JSON.stringify(proof)) ?? proof;
}
