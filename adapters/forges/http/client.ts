import type * as z from "zod";
import type { ForgeAccess } from "../../../core/forges/access.ts";
import type { Download } from "../../../core/forges/code.ts";
import { isRefusal, parseInput, parseJson } from "../../../core/platform/api/refusal.ts";
import { forgeLimits } from "../../../core/platform/limits.ts";
import { Patience } from "./bodies.ts";
import { ForgeError, fail } from "./errors.ts";
import { failureOf, messageIn } from "./status.ts";

export interface ClientOptions {
  requestMs?: number;
  /** Hears whether the forge took the credentials, after each reply that tells. */
  onCredentials?(accepted: boolean): Promise<void>;
}

export interface ClientSetup extends ClientOptions {
  apiUrl: string;
  /** What every path follows. It may take a request to find out. */
  prefix?(): Promise<string>;
  headers?: Record<string, string>;
  /** The header in which a 403 names the permissions that were needed. */
  permissionsHeader?: string;
  token(): Promise<string | null | undefined>;
  /** Drops a cached token that was turned down. True if a new one is worth a try. */
  renew?(): boolean;
}

export type Query = Record<string, string | number | boolean | undefined>;
type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

interface Call {
  method: Method;
  path: string;
  query?: Query;
  json?: unknown;
  accept?: string;
  /** Downloads are sent on to storage hosts. Nothing else may leave the forge's origin. */
  mayLeave?: boolean;
}

interface Exchange {
  label: string;
  response: Response;
  patience: Patience;
}

interface Paged<Value> {
  value: Value;
  next: Query | null;
  headers: Headers;
}

export interface Listed<Row> {
  rows: Row[];
  complete: boolean;
}

const decoder = new TextDecoder();

/** One segment of a path. A URL reads even an escaped `..` as a step upwards, so it is refused. */
export function segment(text: string | number): string {
  if (/^\.{0,2}$/.test(String(text))) fail("refused", `"${text}" cannot be part of a path.`);
  return encodeURIComponent(text);
}

export function segments(path: string): string {
  return path.split("/").map(segment).join("/");
}

/** Only the query of the next page is taken from `Link`, so that paging stays on our own path. */
function nextQuery(headers: Headers): Query | null {
  const next = /<[^<>?]*\?([^<>]*)>;\s*rel="next"/.exec(headers.get("link") ?? "")?.[1];
  if (next) return Object.fromEntries(new URLSearchParams(next));
  const page = headers.get("x-next-page");
  return page ? { page } : null;
}

/** HTTP as every forge speaks it. Its methods throw a `ForgeError`. */
export class ForgeClient {
  readonly #setup: ClientSetup;

  constructor(setup: ClientSetup) {
    this.#setup = setup;
  }

  /** The same client, with its paths below a prefix. */
  below(prefix: () => Promise<string>): ForgeClient {
    return new ForgeClient({ ...this.#setup, prefix });
  }

  async get<Value>(shape: z.ZodType<Value>, path: string, query?: Query): Promise<Value> {
    return (await this.page(shape, path, query)).value;
  }

  async page<Value>(shape: z.ZodType<Value>, path: string, query?: Query): Promise<Paged<Value>> {
    const exchange = await this.#send({ method: "GET", path, query });
    const { headers } = exchange.response;
    return { value: await this.#read(shape, exchange), next: nextQuery(headers), headers };
  }

  /** Every page, up to our limit. `shape` gives one page's rows. */
  async list<Row>(shape: z.ZodType<Row[]>, path: string, query: Query = {}): Promise<Listed<Row>> {
    const rows: Row[] = [];
    let next: Query | null = {};
    for (let pages = 0; next && pages < forgeLimits.pages; pages++) {
      const page: Paged<Row[]> = await this.page(shape, path, {
        per_page: 100,
        ...query,
        ...next,
      });
      rows.push(...page.value);
      // Some of Gitea's lists give a total and no link.
      const short =
        page.value.length > 0 && Number(page.headers.get("x-total-count")) > rows.length;
      next = page.next ?? (short ? { page: pages + 2 } : null);
    }
    return { rows, complete: next === null };
  }

  /** For a list that would mislead if any of it were missing. */
  async all<Row>(shape: z.ZodType<Row[]>, path: string, query?: Query): Promise<Row[]> {
    const { rows, complete } = await this.list(shape, path, query);
    return complete ? rows : fail("too_large", `${path} has over ${forgeLimits.pages} pages.`);
  }

  async write<Value>(
    shape: z.ZodType<Value>,
    method: Method,
    path: string,
    json?: unknown,
  ): Promise<Value> {
    return this.#read(shape, await this.#send({ method, path, json }));
  }

  /** A write whose reply says nothing that we need. */
  async tell(method: Method, path: string, json?: unknown): Promise<null> {
    const { response } = await this.#send({ method, path, json });
    await response.body?.cancel().catch(() => {});
    return null;
  }

  async bytes(path: string, maxBytes: number, query?: Query, accept = "*/*"): Promise<Uint8Array> {
    const call = { method: "GET", path, query, accept, mayLeave: true } as const;
    const { response, patience } = await this.#send(call);
    return patience.bytes(response, maxBytes);
  }

  async download(path: string, query?: Query): Promise<Download> {
    const { response, patience } = await this.#send({ method: "GET", path, query, mayLeave: true });
    const length = response.headers.get("content-length");
    const known = length !== null && !response.headers.has("content-encoding");
    return { body: patience.stream(response), sizeBytes: known ? Number(length) : null };
  }

  /** A reply that cannot be read leaves the outcome unknown, as a lost one does. */
  async #read<Value>(shape: z.ZodType<Value>, exchange: Exchange): Promise<Value> {
    const { label, response, patience } = exchange;
    const text = decoder.decode(await patience.bytes(response, forgeLimits.replyBytes));
    const json = parseJson(text, "reply");
    const parsed = isRefusal(json) ? json : parseInput(shape, json.value, "reply");
    if (!isRefusal(parsed)) return parsed.value;
    return fail("unknown", `${label} was not answered as this forge's API does: ${parsed.detail}.`);
  }

  async #send(call: Call, renewed = false): Promise<Exchange> {
    const { apiUrl, prefix, requestMs = forgeLimits.requestMs } = this.#setup;
    const url = new URL(apiUrl + ((await prefix?.()) ?? "") + call.path);
    for (const [name, value] of Object.entries(call.query ?? {})) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }

    const label = `${call.method} ${url.origin}${url.pathname}`;
    const patience = new Patience(label, requestMs);
    const token = await this.#setup.token();
    const { response, atHome } = await this.#follow(call, url, token, patience, label);
    if (response.ok) {
      if (token) await this.#setup.onCredentials?.(true);
      return { label, response, patience };
    }

    const body = await patience.bytes(response, 64 * 1024).catch(() => new Uint8Array());
    const message = messageIn(decoder.decode(body));
    const masked = token ? message.replaceAll(token, "[token]") : message;
    const failure = failureOf(label, response, masked, Date.now(), this.#setup.permissionsHeader);
    if (!atHome && (failure.failed === "revoked" || failure.failed === "forbidden")) {
      fail("unknown", `${label} led to a link that was answered ${response.status}.`);
    }
    if (failure.failed === "revoked") {
      if (!token) fail("forbidden", `${label} needs a token, and the connection has none.`);
      if (!renewed && this.#setup.renew?.()) return this.#send(call, true);
      await this.#setup.onCredentials?.(false);
    }
    throw new ForgeError(failure);
  }

  async #follow(
    { method, json, accept, mayLeave }: Call,
    first: URL,
    token: string | null | undefined,
    patience: Patience,
    label: string,
  ): Promise<{ response: Response; atHome: boolean }> {
    let url = first;
    let atHome = true;
    for (let hops = 0; hops <= forgeLimits.redirects; hops++) {
      const headers = {
        "user-agent": "assay",
        accept: "application/json",
        ...(atHome && this.#setup.headers),
        ...(atHome && token && { authorization: `Bearer ${token}` }),
        ...(accept && { accept }),
        ...(json !== undefined && { "content-type": "application/json" }),
      };
      const request = { method, headers, body: JSON.stringify(json), signal: patience.signal };
      const response = await patience.wait(() => fetch(url, { ...request, redirect: "manual" }));
      const location = response.headers.get("location");
      const { status } = response;
      if (!location || status < 300 || status >= 400) return { response, atHome };

      await response.body?.cancel().catch(() => {});
      // A 302 or 303 may follow a write that was carried out, so it is not sent again.
      if (method !== "GET" && (status === 302 || status === 303)) return { response, atHome };
      const next = URL.parse(location, url.href);
      const secure = next?.protocol === "https:" || next?.protocol === first.protocol;
      atHome &&= next?.origin === first.origin;
      if (!next || !secure || !(atHome || mayLeave)) {
        fail(
          "refused",
          `${label} is redirected to ${next?.origin}. Check the connection's apiUrl.`,
        );
      }
      url = next;
    }
    return fail("refused", `${label} is redirected more than ${forgeLimits.redirects} times.`);
  }
}

export function tokenClient({ apiUrl, token }: ForgeAccess, options: ClientOptions): ForgeClient {
  return new ForgeClient({ ...options, apiUrl, token: async () => token });
}
