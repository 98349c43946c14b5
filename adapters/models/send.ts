import type { Answer, Prompt } from "../../core/models/call.ts";
import type { Protocol } from "../../core/models/model.ts";
import type { FirstToken, ProviderRefusal } from "../../core/models/pool/permit.ts";
import type { StopReason } from "../../core/models/pool/stop.ts";
import { asReply } from "../../core/models/tools.ts";
import type { Tokens } from "../../core/models/usage.ts";
import { parseJson } from "../../core/platform/api/refusal.ts";
import { modelLimits } from "../../core/platform/limits.ts";
import { asSentence, duration } from "../../core/platform/wording.ts";
import { anthropic } from "./anthropic.ts";
import { concede, conceded, concessionsTo, rememberConcessions } from "./concessions.ts";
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

export const dialects: Record<Protocol, Dialect> = { openai, anthropic };
const messageCharacters = 300;
const complaintCharacters = 2000;
const rewordingsAtMost = 5;
/** A server that cannot decode by a schema may say so under any status. */
const schemaProse = /response_format|json[_ ](?:schema|mode)|grammar/i;

type Trouble = StopReason | "context_too_long" | "rejected" | "broken_stream" | "cancelled";

/** How one request ended. `tokens` is null when the provider did not take it. */
export type Sent = (
  | (Omit<Answer, "usage" | "model"> & { thoughtLength: number })
  | ProviderRefusal
  | { status: Trouble; detail: string }
) & { tokens: Tokens | "unknown" | null };

export interface Listener {
  signal?: AbortSignal;
  onFirstToken(firstToken: FirstToken): void;
  onText(text: string): void;
}

type Called = Endpoint & { protocol: Protocol };

function urlOf(endpoint: Called): string {
  const { root, route } = dialects[endpoint.protocol];
  return root(endpoint) + route;
}

/** Which URL was called, and what to change if that is the wrong one. */
function aboutAddress(endpoint: Called): string {
  const { baseUrl, protocol } = endpoint;
  const lacksVersion = protocol === "openai" && !/\/v\d/.test(new URL(baseUrl).pathname);
  const address = lacksVersion ? "the address, which usually ends in /v1" : "the address";
  return `Assay called ${urlOf(endpoint)}. Check ${address}, the protocol (${protocol}) and the model's name.`;
}

function troubleOf(
  error: ProviderError,
  headers: Headers,
  endpoint: Called,
): Sent & { detail: string } {
  const { apiKey } = endpoint;
  const now = Date.now();
  const told = retryAfterMs(headers, now);
  const status = kindOf(error, told !== null);
  // Providers quote the key that they refuse.
  const message = apiKey ? error.message.replaceAll(apiKey, "[key]") : error.message;
  const heading = `The provider answered ${error.status ?? "with an error"}`;
  const said = message ? `${heading}: ${message.slice(0, messageCharacters)}` : `${heading}.`;
  const astray = error.status !== null && (error.status < 400 || [404, 405].includes(error.status));
  const detail = astray ? `${asSentence(said)} ${aboutAddress(endpoint)}` : said;
  if (status !== "limited" && status !== "overloaded") return { status, detail, tokens: null };

  const refusal = { retryAfterMs: told, allowances: allowancesIn(headers, now), detail };
  return { status: "refused", overloaded: status === "overloaded", ...refusal, tokens: null };
}

function tokensOf({ tokens }: Draft): Tokens | "unknown" {
  const { inputTokens, outputTokens, cachedTokens = 0, cacheWriteTokens = 0 } = tokens;
  if (!inputTokens || outputTokens === undefined) return "unknown";
  return { inputTokens, outputTokens, cachedTokens, cacheWriteTokens };
}

function answerOf(draft: Draft, response: Response, endpoint: Called): Sent {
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
    const text = [draft.text, asReply([...draft.toolCalls.values()])].filter(Boolean).join("\n");
    return { status: draft.finish, text, thoughtLength: draft.thoughtLength, tokens };
  }
  if (draft.begun || response.headers.get("content-type")?.includes("event-stream")) {
    return { status: "broken_stream", detail: "The stream ended before the answer did.", tokens };
  }
  const detail = `The address answered, but not as a model does. ${aboutAddress(endpoint)}`;
  return { status: "misconfigured", detail, tokens: null };
}

/** The provider's 2xx, or why there was none. A request worded in a way it refuses is reworded. */
async function post(
  endpoint: Called,
  wanted: Prompt,
  signal: AbortSignal,
): Promise<Response | Sent> {
  const dialect = dialects[endpoint.protocol];
  let made = concessionsTo(endpoint);

  for (let rewordings = 0; ; rewordings++) {
    const prompt = conceded(wanted, made);
    const response = await fetch(urlOf(endpoint), {
      method: "POST",
      headers: { ...dialect.headers(endpoint), "content-type": "application/json" },
      body: JSON.stringify(dialect.body(endpoint, prompt, made)),
      // A redirect that was followed would carry the key to wherever it pointed.
      redirect: "manual",
      signal,
    });
    if (response.ok) {
      if (rewordings > 0) rememberConcessions(endpoint, made);
      return response;
    }

    const body = await readWhole(response);
    const json = parseJson(body);
    const error = readError(response.status, "value" in json ? json.value : null);
    const trouble = troubleOf(error, response.headers, endpoint);
    const complaint = (error.message || body).slice(0, complaintCharacters);
    const aboutSize = trouble.status === "context_too_long";
    const aboutForm = trouble.status === "rejected" || schemaProse.test(complaint);
    const next = (aboutSize || aboutForm) && concede(made, prompt, complaint, aboutSize);
    if (!next || rewordings === rewordingsAtMost) return trouble;
    made = next;
  }
}

/** Sends one request and reads its answer to the end. It never throws. */
export async function send(endpoint: Called, prompt: Prompt, listener: Listener): Promise<Sent> {
  const dialect = dialects[endpoint.protocol];
  const watchdog = new Watchdog(listener.signal);
  const draft = newDraft();
  const sentAt = Date.now();
  let accepted: Response | undefined;

  try {
    const response = await post(endpoint, prompt, watchdog.signal);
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
      : {
          status: "outage",
          detail: `The provider could not be reached at ${urlOf(endpoint)}. Check the address, and that its server is running.`,
          tokens: null,
        };
  } finally {
    watchdog.stop();
  }
}
