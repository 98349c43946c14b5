import type { CalledModel } from "../../../adapters/models/exchange.ts";
import {
  defaultContextTokens,
  defaultOutputTokens,
  type ModelFacts,
  modelSettings,
} from "../../../core/models/model.ts";
import { isRefusal, parseInput } from "../../../core/platform/api/refusal.ts";
import { CliError } from "../../platform/terminal.ts";

const prefix = "ASSAY_MODEL_";
const known = ["BASE_URL", "NAME", "API_KEY", "PROTOCOL", "CONTEXT_TOKENS"];

export type LocalModel = CalledModel & ModelFacts & { apiKey: string | null };

/** No vendor's own variable is read: code leaves only if asked. */
export function modelFromEnvironment(env = process.env): LocalModel | null {
  const given = Object.keys(env).filter((name) => name.startsWith(prefix) && env[name]);
  if (given.length === 0) return null;

  const unknown = given.find((name) => !known.includes(name.slice(prefix.length)));
  if (unknown) {
    const names = known.map((name) => prefix + name).join(", ");
    throw new CliError(`${unknown} is not a setting. These are: ${names}.`);
  }

  const [baseUrl, model, apiKey, protocol = "openai", contextTokens] = known.map(
    (name) => env[prefix + name]?.trim() || undefined,
  );
  if (!baseUrl || !model) {
    throw new CliError(`A model needs both ${prefix}BASE_URL and ${prefix}NAME.`);
  }
  const size = contextTokens && { contextTokens: Number(contextTokens) };
  const read = parseInput(modelSettings, {
    slug: "local",
    protocol,
    baseUrl,
    model,
    apiKey,
    ...size,
  });
  if (isRefusal(read)) throw new CliError(`${prefix}*: ${read.detail} (${read.code})`);

  const context = read.value.contextTokens ?? defaultContextTokens;
  return {
    ...read.value,
    id: "local",
    apiKey: read.value.apiKey ?? null,
    contextTokens: context,
    maxOutputTokens: defaultOutputTokens(context),
    prices: null,
    poolMaximum: null,
    chosen: false,
  };
}
