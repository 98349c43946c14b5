import { closeSync, openSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { Uint8ArrayReader, ZipWriter } from "@zip.js/zip.js/lib/zip-core.js";
import pLimit from "p-limit";
import { counted } from "../../core/platform/wording.ts";
import type { ConstatView, DsseEnvelope } from "../../core/witness/constats/constat.ts";
import type { Bundle } from "../../core/witness/constats/verify.ts";
import type { Evidence } from "../../core/witness/evidence/evidence.ts";
import type { ApiClient } from "../platform/client/client.ts";
import { ahead } from "../platform/client/pace.ts";
import { projectPath } from "../platform/client/project.ts";
import { printable } from "../platform/terminal.ts";
import { bundleIndex } from "./verify.ts";

const requestsAtOnce = 8;

async function readChain(client: ApiClient, project: string): Promise<Bundle> {
  const below = projectPath(project);
  const { number, head } = await client.get<{ number: number; head: DsseEnvelope }>(
    `${below}/chain`,
  );

  const numbers = Array.from({ length: number }, (_, index) => index + 1);
  const sealed = await pLimit(requestsAtOnce).map(numbers, async (each) => ({
    constat: await client.get<ConstatView>(`${below}/constats/${each}`),
    reading: await client.get<{ evidence: Evidence[] }>(`${below}/constats/${each}/reading`),
  }));
  const evidence = sealed.flatMap(({ reading }) =>
    reading.evidence.map(({ id, digest, observedAt, ...piece }) => piece),
  );
  return { head, constats: sealed.map(({ constat }) => constat), evidence };
}

/** Writes a zip that `assay verify` can check with no server: the chain, its signed head and the evidence. */
export async function exportBundle(
  client: ApiClient,
  project: string,
  path: string,
): Promise<void> {
  const chain = await readChain(client, project);
  const digests = new Set(chain.evidence.flatMap(({ blob }) => blob?.digest ?? []));

  const partial = `${path}.partial`;
  const file = openSync(partial, "w");
  const output = new WritableStream({ write: (chunk) => writeFileSync(file, chunk) });
  const zip = new ZipWriter(output, { useWebWorkers: false });
  const add = (name: string, bytes: Uint8Array) => zip.add(name, new Uint8ArrayReader(bytes));

  try {
    await add(bundleIndex, new TextEncoder().encode(JSON.stringify(chain)));
    const files = ahead(digests, async (digest) => ({
      digest,
      bytes: await client.send("GET", `/evidence/${digest}/content`),
    }));
    for await (const { digest, bytes } of files) await add(`evidence/${digest}`, bytes);
    await zip.close();
    renameSync(partial, path);
  } finally {
    closeSync(file);
    rmSync(partial, { force: true });
  }
  console.log(
    printable(
      `Wrote ${counted(chain.constats.length, "constat")} and ${counted(digests.size, "file")} to ${path}.`,
    ),
  );
}
