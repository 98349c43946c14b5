import type { CalledModel } from "../../../adapters/models/exchange.ts";
import {
  defaultContextTokens,
  type ModelFacts,
  modelSettings,
  sizesOf,
} from "../../../core/models/model.ts";
import { isRefusal, parseInput } from "../../../core/platform/api/refusal.ts";
import { CliError } from "../../platform/terminal.ts";

const usualPrefix = "ASSAY_MODEL_";
const known = [
  "BASE_URL",
  "NAME",
  "API_KEY",
  "PROTOCOL",
  "CONTEXT_TOKENS",
  "MAX_OUTPUT_TOKENS",
  "EFFORT",
];

export const modelVariables = known.map((name) => usualPrefix + name);

export const reproducingNeedsModel =
  "--reproduce needs a model. Set ASSAY_MODEL_BASE_URL and ASSAY_MODEL_NAME.";

export type LocalModel = CalledModel & ModelFacts & { apiKey: string | null };

/** No vendor's own variable is read: code leaves only if asked. */
export function modelFromEnvironment(env = process.env, prefix = usualPrefix): LocalModel | null {
  const given = Object.keys(env).filter((name) => name.startsWith(prefix) && env[name]);
  if (given.length === 0) return null;

  const unknown = given.find((name) => !known.includes(name.slice(prefix.length)));
  if (unknown) {
    const names = known.map((name) => prefix + name).join(", ");
    throw new CliError(`${unknown} is not a setting. These are: ${names}.`);
  }

  const [baseUrl, model, apiKey, protocol = "openai", context, output, effort] = known.map(
    (name) => env[prefix + name]?.trim() || undefined,
  );
  if (!baseUrl || !model) {
    throw new CliError(`A model needs both ${prefix}BASE_URL and ${prefix}NAME.`);
  }
  const read = parseInput(modelSettings, {
    slug: "local",
    protocol,
    baseUrl,
    model,
    apiKey,
    contextTokens: context && Number(context),
    maxOutputTokens: output && Number(output),
    effort: effort?.toLowerCase(),
  });
  if (isRefusal(read)) throw new CliError(`${prefix}*: ${read.detail} (${read.code})`);

  const sizes = sizesOf(
    read.value.contextTokens ?? defaultContextTokens,
    read.value.maxOutputTokens,
  );
  if (context && sizes.maxOutputTokens >= sizes.contextTokens) {
    throw new CliError(`${prefix}MAX_OUTPUT_TOKENS leaves no room in a context of ${context}.`);
  }
  return {
    ...read.value,
    id: "local",
    apiKey: read.value.apiKey ?? null,
    ...sizes,
    effort: read.value.effort ?? null,
    prices: null,
    poolMaximum: null,
    chosen: false,
  };
}

/** The environment's model, with the context that its server tells unless one is set. */
export async function localModel(
  env = process.env,
  prefix = usualPrefix,
): Promise<LocalModel | null> {
  const model = modelFromEnvironment(env, prefix);
  if (!model || env[`${prefix}CONTEXT_TOKENS`]?.trim()) return model;

  const { contextAt } = await import("../../../adapters/models/context.ts");
  const setOutputTokens = model.maxOutputSet ? model.maxOutputTokens : null;
  return { ...model, ...sizesOf(await contextAt(model), setOutputTokens) };
}
