import type { Answer, Prompt } from "../../core/models/call.ts";
import type { Protocol } from "../../core/models/model.ts";
import type { FirstToken, ProviderRefusal } from "../../core/models/pool/permit.ts";
import type { StopReason } from "../../core/models/pool/stop.ts";
import type { Tokens } from "../../core/models/usage.ts";
import { parseJson } from "../../core/platform/api/refusal.ts";
import { modelLimits } from "../../core/platform/limits.ts";
import { duration } from "../../core/platform/wording.ts";
import { anthropic } from "./anthropic.ts";
import { allowancesIn, kindOf, type ProviderError, readError, retryAfterMs } from "./errors.ts";
import { openai } from "./openai.ts";
import { type Dialect, type Draft, type Endpoint, newDraft } from "./protocol.ts";
import { readAnswer, readWhole } from "./stream.ts";

const checkEveryMs = 10_000;
/** After the model has stopped, only its usage is still to come. */
const lastWordsMs = 2000;

/** Aborts a call that is cancelled, never starts, falls silent or never ends. */
class Watchdog {
  readonly signal: AbortSignal;
  /** Why it gave up on the provider, if it did. */
  complaint: string | null = null;
  readonly #overdue = new AbortController();
  readonly #startedAt = Date.now();
  readonly #checking = setInterval(() => this.#check(), checkEveryMs);
  #closing?: ReturnType<typeof setTimeout>;
  #heardAt: number | null = null;

  constructor(cancelled?: AbortSignal) {
    this.signal = AbortSignal.any([this.#overdue.signal, ...(cancelled ? [cancelled] : [])]);
  }

  heard(finished: boolean): void {
    this.#heardAt = Date.now();
    if (finished) this.#closing ??= setTimeout(() => this.#overdue.abort(), lastWordsMs);
  }

  stop(): void {
    clearInterval(this.#checking);
    clearTimeout(this.#closing);
  }

  #check(): void {
    const { firstTokenMs, silenceMs, callMs } = modelLimits;
    const now = Date.now();
    if (now - this.#startedAt > callMs) {
      this.complaint = `The answer took over ${duration(callMs / 1000)}.`;
    } else if (this.#heardAt === null && now - this.#startedAt > firstTokenMs) {
      this.complaint = `No first token came in ${duration(firstTokenMs / 1000)}.`;
    } else if (this.#heardAt !== null && now - this.#heardAt > silenceMs) {
      this.complaint = `Nothing came for ${duration(silenceMs / 1000)}.`;
    }
    if (this.complaint) this.#overdue.abort();
  }
}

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

function troubleOf(
  error: ProviderError,
  headers: Headers,
  { apiKey }: Endpoint,
): Sent & { detail: string } {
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
  return { inputTokens, outputTokens, cachedTokens, cacheWriteTokens };
}

function answerOf(draft: Draft, response: Response, endpoint: Endpoint): Sent {
  const tokens = tokensOf(draft);
  if (draft.error) {
    const error = readError(null, { error: draft.error });
    const trouble = troubleOf(error, response.headers, endpoint);
    // Before the first token, an error is as good as a status, unless all it says is "failed".
    const unexplained = trouble.status === "outage" && (error.status ?? 500) === 500;
    if (!draft.begun && !unexplained) return trouble;

    const status = trouble.status === "context_too_long" ? trouble.status : "broken_stream";
    return { status, detail: trouble.detail, tokens: draft.begun ? tokens : null };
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

/** The provider's 2xx, or why there was none. A request worded in a way it refuses is reworded. */
async function post(
  dialect: Dialect,
  endpoint: Endpoint,
  prompt: Prompt,
  signal: AbortSignal,
): Promise<Response | Sent> {
  const { url, headers, body } = dialect.request(endpoint, prompt);
  const response = await fetch(url, {
    method: "POST",
    headers: { ...headers, "content-type": "application/json" },
    body: JSON.stringify(body),
    // A redirect that was followed would carry the key to wherever it pointed.
    redirect: "manual",
    signal,
  });
  if (response.ok) return response;

  const complaint = await readWhole(response);
  const malformed = response.status === 400 || response.status === 422;
  if (malformed && dialect.adapt?.(endpoint, body, complaint)) {
    return post(dialect, endpoint, prompt, signal);
  }
  const json = parseJson(complaint);
  const error = readError(response.status, "value" in json ? json.value : null);
  return troubleOf(error, response.headers, endpoint);
}

/** Sends one request and reads its answer to the end. It never throws. */
export async function send(
  endpoint: Endpoint & { protocol: Protocol },
  prompt: Prompt,
  listener: Listener,
): Promise<Sent> {
  const dialect = dialects[endpoint.protocol];
  const watchdog = new Watchdog(listener.signal);
  const draft = newDraft();
  const sentAt = Date.now();
  let accepted: Response | undefined;

  try {
    const response = await post(dialect, endpoint, prompt, watchdog.signal);
    if (!(response instanceof Response)) return response;

    accepted = response;
    const allowances = allowancesIn(response.headers, Date.now());
    let told = false;
    await readAnswer(response, dialect, draft, {
      onEvent(text) {
        if (draft.begun && !told)
          listener.onFirstToken({ afterMs: Date.now() - sentAt, allowances });
        told = draft.begun;
        if (text) listener.onText(text);
      },
      onChunk: () => draft.begun && watchdog.heard(draft.finish !== null),
    });
    return answerOf(draft, response, endpoint);
  } catch {
    if (accepted && (draft.finish || draft.error)) return answerOf(draft, accepted, endpoint);
    if (listener.signal?.aborted) {
      return { status: "cancelled", detail: "The call was cancelled.", tokens: "unknown" };
    }
    if (watchdog.complaint) {
      const status = draft.begun ? "broken_stream" : "outage";
      return { status, detail: watchdog.complaint, tokens: "unknown" };
    }
    return accepted
      ? { status: "broken_stream", detail: "The stream broke off.", tokens: "unknown" }
      : { status: "outage", detail: "The provider could not be reached.", tokens: null };
  } finally {
    watchdog.stop();
  }
}
