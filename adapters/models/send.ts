import { createParser } from "eventsource-parser";
import { parseJson } from "../../core/api/parse.ts";
import { modelLimits } from "../../core/limits/models.ts";
import type { Answer, Prompt } from "../../core/models/call.ts";
import type { Protocol } from "../../core/models/model.ts";
import type { FirstToken, ProviderRefusal } from "../../core/pool/permit.ts";
import type { StopReason } from "../../core/pool/stop.ts";
import { noTokens, type Tokens } from "../../core/usage/usage.ts";
import { anthropic } from "./anthropic.ts";
import { kindOf, type ProviderError, readError } from "./errors.ts";
import { allowancesIn, retryAfterMs } from "./headers.ts";
import { openai } from "./openai.ts";
import type { Dialect, Draft, Endpoint } from "./protocol.ts";
import { Watchdog } from "./watchdog.ts";

const dialects: Record<Protocol, Dialect> = { openai, anthropic };
const messageCharacters = 300;

type Trouble = StopReason | "context_too_long" | "rejected" | "broken_stream" | "cancelled";

/** How one request ended. `tokens` is null when the provider did not take it. */
export type Sent = (
  | Omit<Answer, "usage" | "model">
  | ProviderRefusal
  | { status: Trouble; detail: string }
) & { tokens: Tokens | "unknown" | null };

export interface Listener {
  signal?: AbortSignal;
  onFirstToken(firstToken: FirstToken): void;
  onText(text: string): void;
}

function troubleOf(error: ProviderError, headers: Headers, { apiKey }: Endpoint): Sent {
  const now = Date.now();
  const told = retryAfterMs(headers, now);
  const status = kindOf(error, told !== null);
  // Providers quote the key that they refuse.
  const message = apiKey ? error.message.replaceAll(apiKey, "[key]") : error.message;
  const heading = `The provider answered ${error.status ?? "with an error"}`;
  const detail = message ? `${heading}: ${message.slice(0, messageCharacters)}` : `${heading}.`;
  if (status !== "limited" && status !== "overloaded") return { status, detail, tokens: null };

  const refusal = { retryAfterMs: told, allowances: allowancesIn(headers, now), detail };
  return { status: "refused", overloaded: status === "overloaded", ...refusal, tokens: null };
}

function tokensOf({ tokens }: Draft): Tokens | "unknown" {
  const { inputTokens, outputTokens, cachedTokens = 0, cacheWriteTokens = 0 } = tokens;
  if (!inputTokens || outputTokens === undefined) return "unknown";
  return { ...noTokens, inputTokens, outputTokens, cachedTokens, cacheWriteTokens };
}

/** Passes on each event of a stream, or the one JSON body of a server that did not stream. */
async function readEvents(
  response: Response,
  onEvent: (event: unknown) => void,
  onChunk: () => boolean,
): Promise<void> {
  if (response.headers.get("content-type")?.includes("application/json")) {
    return onEvent(await response.json());
  }

  let done = false;
  const parser = createParser({
    maxBufferSize: modelLimits.answerCharacters,
    onError(error) {
      if (error.type === "max-buffer-size-exceeded") throw error;
    },
    onEvent({ data }) {
      if (data === "[DONE]") done = true;
      else if (data !== "") onEvent(JSON.parse(data));
    },
  });
  const decoder = new TextDecoder();
  for await (const bytes of response.body ?? []) {
    parser.feed(decoder.decode(bytes, { stream: true }));
    if (!onChunk()) return;
  }
  if (!done) parser.feed("\n\n");
}

function lengthOf({ text, toolCalls }: Draft): number {
  return [...toolCalls.values()].reduce((sum, call) => sum + call.arguments.length, text.length);
}

function answerOf(draft: Draft, response: Response, endpoint: Endpoint): Sent {
  const tokens = tokensOf(draft);
  if (draft.error) {
    const trouble = troubleOf(readError(null, { error: draft.error }), response.headers, endpoint);
    if (!draft.begun && trouble.status !== "outage") return trouble;

    const status = trouble.status === "context_too_long" ? trouble.status : "broken_stream";
    const detail = "detail" in trouble ? trouble.detail : "";
    return { status, detail, tokens: draft.begun ? tokens : null };
  }
  if (draft.finish) {
    const toolCalls = [...draft.toolCalls.values()].map((call) => ({
      ...call,
      arguments: call.arguments || "{}",
    }));
    return { status: draft.finish, text: draft.text, toolCalls, tokens };
  }
  if (draft.begun || response.headers.get("content-type")?.includes("event-stream")) {
    return { status: "broken_stream", detail: "The stream ended before the answer did.", tokens };
  }
  const detail = "The address answered, but not as a model does. Check its baseUrl and protocol.";
  return { status: "misconfigured", detail, tokens: null };
}

/** Sends one request and reads its answer to the end. It never throws, and never sends it again. */
export async function send(
  endpoint: Endpoint & { protocol: Protocol },
  prompt: Prompt,
  listener: Listener,
): Promise<Sent> {
  const dialect = dialects[endpoint.protocol];
  const watchdog = new Watchdog(listener.signal);
  const draft: Draft = {
    text: "",
    toolCalls: new Map(),
    begun: false,
    finish: null,
    tokens: {},
    error: null,
  };
  let accepted = false;

  async function post(mayAdapt: boolean): Promise<Response | Sent> {
    const { url, headers, body } = dialect.request(endpoint, prompt);
    const response = await fetch(url, {
      method: "POST",
      headers: { ...headers, "content-type": "application/json" },
      body: JSON.stringify(body),
      // A redirect that was followed would carry the key to wherever it pointed.
      redirect: "manual",
      signal: watchdog.signal,
    });
    if (response.ok) return response;

    const json = parseJson(await response.text());
    const error = readError(response.status, "value" in json ? json.value : null);
    if (mayAdapt && dialect.adapt?.(endpoint, error.message)) return post(false);
    return troubleOf(error, response.headers, endpoint);
  }

  try {
    const sentAt = Date.now();
    const response = await post(true);
    if (!(response instanceof Response)) return response;

    accepted = true;
    const allowances = allowancesIn(response.headers, Date.now());
    const onEvent = (event: unknown): void => {
      const { begun } = draft;
      const text = dialect.absorb(draft, event);
      if (draft.begun && !begun)
        listener.onFirstToken({ afterMs: Date.now() - sentAt, allowances });
      draft.text += text;
      if (text) listener.onText(text);
    };
    await readEvents(response, onEvent, () => {
      if (draft.begun) watchdog.heard();
      if (lengthOf(draft) <= modelLimits.answerCharacters) return true;
      draft.finish = "truncated";
      return false;
    });
    return answerOf(draft, response, endpoint);
  } catch {
    if (listener.signal?.aborted) {
      return { status: "cancelled", detail: "The call was cancelled.", tokens: "unknown" };
    }
    const status = draft.begun ? "broken_stream" : "outage";
    if (watchdog.complaint) return { status, detail: watchdog.complaint, tokens: "unknown" };
    if (accepted) {
      return { status: "broken_stream", detail: "The stream broke off.", tokens: "unknown" };
    }
    return { status, detail: "The provider could not be reached.", tokens: null };
  } finally {
    watchdog.stop();
  }
}
