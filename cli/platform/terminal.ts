import { text } from "node:stream/consumers";
import { InvalidArgumentError } from "commander";
import { quote } from "shell-quote";

/** Asks on standard error, so that what a command prints can still be piped. */
export async function confirmed(question: string): Promise<boolean> {
  const { createInterface } = await import("node:readline/promises");
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`${question} [y/N] `).finally(() => terminal.close());
  return /^\s*y/i.test(answer);
}

/** A failure that the person can mend. It is printed as its message, with no stack. */
export class CliError extends Error {
  readonly exitCode: number;

  constructor(message: string, exitCode = 2) {
    super(message);
    this.exitCode = exitCode;
  }
}

/** Reads an option's value as a whole number. */
export function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

/** Outside text with its control characters removed, so that it cannot drive the terminal. */
export function printable(text: string): string {
  return text.replaceAll(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function printJson(value: unknown): void {
  console.log(JSON.stringify(value, null, 2));
}

export type Cell = string | number | boolean | null | undefined;

/** Rows under their headings, in aligned columns. */
export function printTable(rows: Record<string, Cell>[], whenEmpty: string): void {
  const headings = Object.keys(rows[0] ?? {});
  const lines = [
    headings.map((heading) => heading.toUpperCase()),
    ...rows.map((row) =>
      headings.map((heading) => printable(String(row[heading] ?? "-")).replaceAll(/\s+/g, " ")),
    ),
  ];
  const widths = headings.map((_, column) =>
    lines.reduce((widest, line) => Math.max(widest, line[column]?.length ?? 0), 0),
  );
  const text = lines.map((line) =>
    line
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join("  ")
      .trimEnd(),
  );
  console.log(rows.length === 0 ? whenEmpty : text.join("\n"));
}

/** A credential from standard input. On a terminal it is asked for, and not shown. */
export async function readSecret(name: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).trim();

  const { createInterface } = await import("node:readline/promises");
  // The echo is off before the question is out, or a quick paste would show.
  const hidden = createInterface({ input: process.stdin, terminal: true });
  process.stderr.write(`${name} (not shown): `);
  const secret = await hidden.question("").finally(() => hidden.close());
  process.stderr.write("\n");
  return secret.trim();
}

/** Words as a POSIX shell must be given them to read them back unchanged. */
export function shellWords(words: string[]): string {
  // The library would escape the `=` of a setting, and the `:` of an address.
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quote([word]))).join(" ");
}
