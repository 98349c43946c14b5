import { sha256 } from "../digests/digest.ts";
import type { DiffFile } from "./diff.ts";

const identities = new WeakMap<DiffFile, string>();

function fileIdentity(file: DiffFile): string {
  return identities.get(file) ?? remember(file);
}

function remember(file: DiffFile): string {
  const { hunks, text: _text, ...entry } = file;
  const content = hunks.map(({ lines }) =>
    lines.map(({ kind, text, credential }) => [kind, text, credential]),
  );
  const identity = sha256(JSON.stringify([entry, content]));
  identities.set(file, identity);
  return identity;
}

/** Leaves out line numbers, as `git patch-id` does, so a rebase that edits nothing keeps it. */
export function patchIdentity(files: DiffFile[]): string {
  return sha256(files.map(fileIdentity).sort().join());
}
