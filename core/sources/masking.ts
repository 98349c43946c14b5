import { credentialShapes, isReference, looksMadeUp, looksRandom } from "./credentials.ts";

export interface CredentialMark {
  /** Such as `github_token`, `private_key` or `assigned_secret`. */
  kind: string;
  /** True for an issuer's own format that does not look made up. Masking errs wider than this. */
  certain: boolean;
  /** Set on an uncertain one whose value looks generated, as a real secret does. */
  random?: true;
}

export interface Masked {
  text: string;
  /** At most one for each line, counted from 1. A private key is marked on its first line only. */
  credentials: (CredentialMark & { line: number })[];
}

const anyShape = new RegExp(credentialShapes.map(({ pattern }) => pattern.source).join("|"), "gim");
const keyBegins = /-----BEGIN [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
const keyEnds = /-----END [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----/;
const keyMaterial = /[A-Za-z0-9+/]{40,}={0,2}/g;
const wholeKeyLine = /^\s*[A-Za-z0-9+/]{64}(?:[A-Za-z0-9+/]{6})?\s*$/;
const keyTail = /^([\s"'`+#/*]*)[A-Za-z0-9+/]{4,}={0,2}(?=(?:\\r|\\n)*[\s"'`+,;\\]*$)/;
const keyMask = "[masked:private_key]";
const headerLinesAtMost = 5;

function markOf(kind: string, issued: boolean, secret: string): CredentialMark {
  if (looksMadeUp(secret)) return { kind, certain: false };
  return issued || !looksRandom(secret)
    ? { kind, certain: issued }
    : { kind, certain: false, random: true };
}

function maskLine(line: string): { text: string; mark: CredentialMark | null } {
  let mark: CredentialMark | null = null;
  let text = line;
  for (const { kind, pattern, certain } of credentialShapes) {
    text = text.replace(pattern, (match: string, group: unknown) => {
      const secret = typeof group === "string" ? group : match;
      if (isReference(secret)) return match;

      if (!mark?.certain && !mark?.random) mark = markOf(kind, certain, secret);
      const at = match.lastIndexOf(secret);
      return `${match.slice(0, at)}[masked:${kind}]${match.slice(at + secret.length)}`;
    });
  }
  return { text, mark };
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
export function maskCredentials(text: string): Masked {
  const hasKey = text.includes("PRIVATE KEY");
  if (!hasKey && text.search(anyShape) < 0) return { text, credentials: [] };

  const lines = text.split("\n");
  const marks = new Map<number, CredentialMark>();
  if (hasKey) {
    for (const index of maskPrivateKeys(lines)) {
      marks.set(index, { kind: "private_key", certain: true });
    }
    maskKeyEndings(lines);
  }

  lines.forEach((line, index) => {
    if (line.search(anyShape) < 0) return;
    const { text: masked, mark } = maskLine(line);
    lines[index] = masked;
    if (mark && !marks.has(index)) marks.set(index, mark);
  });

  const credentials = [...marks].map(([index, mark]) => ({ ...mark, line: index + 1 }));
  return { text: lines.join("\n"), credentials: credentials.sort((a, b) => a.line - b.line) };
}

export function mask(text: string): string {
  return maskCredentials(text).text;
}
