import { CliError } from "../../platform/terminal.ts";

const prefix = "ASSAY_MODEL_";
const known = ["BASE_URL", "NAME", "API_KEY", "PROTOCOL", "CONTEXT_TOKENS"];

/** The body of `POST W/models`, or null. No vendor's own variable is read: code leaves only if asked. */
export function modelFromEnvironment(env = process.env): Record<string, unknown> | null {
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
  return { slug: "local", protocol, baseUrl, model, apiKey, ...size };
}
