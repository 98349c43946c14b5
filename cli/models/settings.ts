import { text } from "node:stream/consumers";
import { CliError } from "../platform/terminal.ts";

export interface SettingOptions {
  url?: string;
  model?: string;
  protocol?: string;
  keyEnv?: string;
  keyStdin?: boolean;
  context?: number;
  maxOutput?: number;
  prices?: string;
}

/** A key is never an argument, which would leave it in the shell's history and the process list. */
async function keyFrom({ keyEnv, keyStdin }: SettingOptions): Promise<string | undefined> {
  if (keyEnv === undefined && !keyStdin) return undefined;

  const key = keyEnv === undefined ? await text(process.stdin) : process.env[keyEnv];
  if (key?.trim()) return key;
  // The name is not repeated, in case the key itself was given in its place.
  throw new CliError(
    keyStdin ? "Standard input held no key." : "--key-env names a variable that is not set.",
  );
}

function pricesFrom(list: string): Record<string, number | undefined> | null {
  if (list === "none") return null;

  const parts = list.split(",").map((part) => part.trim().replace(/^\$/, ""));
  if (parts.length < 2 || parts.length > 4 || !parts.every((part) => /^\d*\.?\d+$/.test(part))) {
    throw new CliError("--prices takes two to four amounts, such as 3,15 or 3,15,0.3,3.75.");
  }
  const [input, output, cachedInput, cacheWrite] = parts.map(Number);
  return { input, output, cachedInput, cacheWrite };
}

/** The fields of a model that the options give. The rest are undefined, and so are not sent. */
export async function settingsFrom(options: SettingOptions): Promise<Record<string, unknown>> {
  return {
    baseUrl: options.url,
    model: options.model,
    protocol: options.protocol,
    contextTokens: options.context,
    maxOutputTokens: options.maxOutput,
    prices: options.prices === undefined ? undefined : pricesFrom(options.prices),
    apiKey: await keyFrom(options),
  };
}
