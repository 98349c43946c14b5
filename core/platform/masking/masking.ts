import { findIssued } from "./issuers.ts";
import { findAssigned, isPasswordName, isPlainKeyName } from "./names.ts";
import { findPlaced } from "./places.ts";
import { isPublic } from "./public.ts";
import { type Found, isSealed, looksChosen, looksMadeUp, looksRandom } from "./values.ts";

export interface CredentialMark {
  /** Such as `github_token`, `private_key` or `assigned_secret`. */
  kind: string;
  /** True for an issuer's own format that does not look made up. Masking errs wider than this. */
  certain: boolean;
  /** Set on an uncertain one whose value looks generated, as a real secret does. */
  random?: true;
  /** Set on a random one that is too long to be anything else. */
  long?: true;
  /** Set on a sample, a digest, an encrypted value, or a key that is public by design. */
  harmless?: true;
}

export interface Masked {
  text: string;
  /** At most one for each line, counted from 1. A private key is marked on its first line only. */
  credentials: (CredentialMark & { line: number })[];
}

const keyBegins = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
const keyEnds = /-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
const keyMaterial = /[A-Za-z0-9+/]{40,}={0,2}/g;
const wholeKeyLine = /^\s*[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?\s*$/;
const keyTail =
  /^([\s"'`+#/*]{0,200})[A-Za-z0-9+/]{4,200}={0,2}(?=(?:\\r|\\n){0,4}[\s"'`+,;\\]{0,200}$)/;
const keyMask = "[masked:private_key]";
const headerLinesAtMost = 5;

/** No phrase or identifier is random for so long by accident. */
const longCharacters = 20;

function markOf(text: string, found: Found): CredentialMark {
  const { kind, issued = false, name = "password" } = found;
  const value = text.slice(found.start, found.end);
  if (looksMadeUp(value) || isSealed(value) || isPublic(text, found)) {
    return { kind, certain: false, harmless: true };
  }
  if (issued) return { kind, certain: true };

  const chosen = isPasswordName(name) && looksChosen(value);
  if (!chosen && !looksRandom(value)) return { kind, certain: false };
  const long = value.length >= longCharacters && kind !== "jwt" && !isPlainKeyName(name);
  return { kind, certain: false, random: true, ...(long && { long }) };
}

function weightOf({ certain, random, harmless }: CredentialMark): number {
  return [certain, certain || random, !harmless].filter(Boolean).length;
}

/** In order, and apart. Where finds overlap, an issuer's format names the kind. */
function findCredentials(text: string): Found[] {
  const all = [...findIssued(text), ...findPlaced(text), ...findAssigned(text)];
  const apart: Found[] = [];
  for (const next of all.sort((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (!last || last.end <= next.start) {
      apart.push(next);
      continue;
    }
    if (!last.issued && (next.issued || last.kind === "token")) {
      last.kind = next.kind;
      last.issued = next.issued;
    }
    last.name ??= next.name;
    last.end = Math.max(last.end, next.end);
  }
  return apart;
}

/** Masks key material in place, and returns the index of each key's first line of it. */
function maskPrivateKeys(lines: string[]): number[] {
  const starts: number[] = [];
  let sinceHeader = Infinity;
  let inKey = false;

  lines.forEach((line, index) => {
    sinceHeader = keyBegins.test(line) ? 0 : sinceHeader + 1;
    if (sinceHeader > headerLinesAtMost && !inKey) return;

    let masked = line.replace(keyMaterial, keyMask);
    if (masked !== line && !inKey) starts.push(index);
    if (masked === line && inKey) masked = line.replace(keyTail, `$1${keyMask}`);
    lines[index] = masked.replace(/(?<=private_key\](?:\\r)?\\n)[A-Za-z0-9+/]+={0,2}/, keyMask);

    inKey = masked !== line && !keyEnds.test(line);
    if (keyEnds.test(line)) sinceHeader = Infinity;
  });
  return starts;
}

/** A hunk can show the end of a key without its header. */
function maskKeyEndings(lines: string[]): void {
  lines.forEach((line, end) => {
    if (!keyEnds.test(line)) return;
    for (let index = end - 1; index >= 0; index--) {
      const above = lines[index] ?? "";
      const last = index === end - 1 && keyTail.test(above);
      if (!last && !wholeKeyLine.test(above)) break;
      lines[index] = above.replace(keyTail, `$1${keyMask}`);
    }
  });
}

/** Replaces each credential with `[masked:KIND]`. Every line keeps its number. */
export function maskCredentials(written: string, wanted = (_mark: CredentialMark) => true): Masked {
  const marks = new Map<number, CredentialMark>();
  let text = written;
  if (text.includes("PRIVATE KEY")) {
    const lines = text.split("\n");
    for (const index of maskPrivateKeys(lines)) {
      const elided = lines[index]?.includes(`${keyMask}...`);
      marks.set(index + 1, { kind: "private_key", certain: !elided });
    }
    maskKeyEndings(lines);
    text = lines.join("\n");
  }

  let masked = "";
  let copied = 0;
  let line = 1;
  let lineEnd = text.indexOf("\n");
  for (const found of findCredentials(text)) {
    for (; lineEnd >= 0 && lineEnd < found.start; line++) lineEnd = text.indexOf("\n", lineEnd + 1);
    const mark = markOf(text, found);
    if (!wanted(mark)) continue;

    const earlier = marks.get(line);
    if (!earlier || weightOf(mark) > weightOf(earlier)) marks.set(line, mark);

    masked += `${text.slice(copied, found.start)}[masked:${found.kind}]`;
    copied = found.end;
  }

  const credentials = [...marks].map(([line, mark]) => ({ ...mark, line }));
  return {
    text: masked + text.slice(copied),
    credentials: credentials.sort((a, b) => a.line - b.line),
  };
}

/** For text that must stay as it was written, unless a credential in it is beyond doubt. */
export function maskEvident(text: string): string {
  return maskCredentials(text, ({ kind, certain, random, long }) =>
    Boolean(certain || long || (random && kind === "url_password")),
  ).text;
}

export function mask(text: string): string {
  return maskCredentials(text).text;
}
