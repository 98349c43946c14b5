import { defaultContextTokens, modelSettings, type Protocol } from "../../core/models/model.ts";
import { fieldsOf, listOf } from "../../core/models/reply.ts";
import type { Endpoint } from "./protocol.ts";
import { dialects } from "./send.ts";

const patienceMs = 3000;

/** As vLLM, OpenRouter and Ollama, Groq, Mistral, Anthropic and llama.cpp name it. */
const contextFields = [
  "max_model_len",
  "context_length",
  "context_window",
  "max_context_length",
  "max_input_tokens",
  "n_ctx",
];

function contextIn(description: unknown): number | undefined {
  const fields = { ...fieldsOf(fieldsOf(description).meta), ...fieldsOf(description) };
  return contextFields
    .map((name) => modelSettings.shape.contextTokens.safeParse(fields[name]).data)
    .find(Boolean);
}

/** The model's context as its server tells it, or the default if it does not. It never throws. */
export async function contextAt(endpoint: Endpoint & { protocol: Protocol }): Promise<number> {
  const dialect = dialects[endpoint.protocol];
  const root = dialect.root(endpoint);
  const signal = AbortSignal.timeout(patienceMs);
  const read = (url: string): Promise<Record<string, unknown>> =>
    fetch(url, { headers: dialect.headers(endpoint), redirect: "manual", signal })
      .then((response) => response.json())
      .then(fieldsOf, () => ({}));
  const isOurs = ({ id, name }: Record<string, unknown>): boolean =>
    [endpoint.model, `${endpoint.model}:latest`].includes(String(id ?? name));

  const listed = listOf((await read(`${root}/models`)).data).map(fieldsOf);
  // llama.cpp answers to any name.
  const entry = listed.find(isOurs) ?? listed.find(({ owned_by }) => owned_by === "llamacpp");
  const told = contextIn(entry);
  if (told || entry?.owned_by !== "library") return told ?? defaultContextTokens;

  // Ollama tells only of a model that it has loaded.
  const loaded = listOf((await read(root.replace(/\/v1$/, "/api/ps"))).models).map(fieldsOf);
  return contextIn(loaded.find(isOurs)) ?? defaultContextTokens;
}
