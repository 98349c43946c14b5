import { text } from "node:stream/consumers";

/** A credential from standard input. On a terminal it is asked for, and not shown. */
export async function readSecret(name: string): Promise<string> {
  if (!process.stdin.isTTY) return (await text(process.stdin)).trim();

  const { createInterface } = await import("node:readline/promises");
  process.stderr.write(`${name} (not shown): `);
  const hidden = createInterface({ input: process.stdin, terminal: true });
  return (await hidden.question("").finally(() => hidden.close())).trim();
}
