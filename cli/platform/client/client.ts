import type { IncomingMessage, RequestOptions } from "node:http";
import type { Page } from "../../../core/platform/api/shapes.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import { CliError } from "../terminal.ts";
import type { Login } from "./login.ts";

const silenceMs = 5 * minuteMs;

/** One request, following no redirect. Loading `fetch` would take longer than all the rest of a verb. */
async function exchange(
  url: string,
  options: RequestOptions,
  body: string | Uint8Array | undefined,
): Promise<{ status: number; type: string | undefined; bytes: Buffer }> {
  // Importing these as ES modules would touch their `WebSocket` export, which loads `fetch` too.
  const { request } = url.startsWith("https:")
    ? process.getBuiltinModule("node:https")
    : process.getBuiltinModule("node:http");

  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = request(url, { ...options, timeout: silenceMs }, resolve);
    outgoing.on("timeout", () => outgoing.destroy(new Error("it did not answer")));
    outgoing.on("error", reject).end(body);
  });
  const bytes = Buffer.concat(await response.toArray());
  return { status: response.statusCode ?? 0, type: response.headers["content-type"], bytes };
}

export interface Problem {
  status: number;
  code: string;
  detail: string;
  [fact: string]: unknown;
}

/** The server's refusal, or with status 0, a server that could not be reached. */
export class ApiError extends CliError {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(`${problem.detail} (${problem.code})`);
    this.problem = problem;
  }
}

interface SendOptions {
  idempotencyKey?: string;
  contentType?: string;
  accept?: string;
  signal?: AbortSignal;
}

/** The API of one workspace. A path is below the workspace, unless it starts with `/v1/`. */
export class ApiClient {
  readonly login: Login;

  constructor(login: Login) {
    this.login = login;
  }

  url(path: string): string {
    const { server, workspace } = this.login;
    const below = path.startsWith("/v1/") ? "" : `/v1/workspaces/${encodeURIComponent(workspace)}`;
    return server + below + path;
  }

  /** The body of a request that succeeded. Bytes are sent as they are, the rest as JSON. */
  async send(
    method: string,
    path: string,
    body?: unknown,
    options: SendOptions = {},
  ): Promise<Buffer> {
    const { server, token } = this.login;
    const { contentType = "application/json", accept, idempotencyKey, signal } = options;
    const headers = {
      authorization: `Bearer ${token}`,
      ...(body !== undefined && { "content-type": contentType }),
      ...(accept && { accept }),
      ...(idempotencyKey && { "idempotency-key": idempotencyKey }),
    };

    const content = body instanceof Uint8Array ? body : JSON.stringify(body);
    const { status, type, bytes } = await exchange(
      this.url(path),
      { method, headers, signal },
      content,
    ).catch((error: NodeJS.ErrnoException) => {
      const detail = `${server} cannot be reached: ${error.message || error.code}.`;
      throw new ApiError({ status: 0, code: "server_unreachable", detail });
    });
    if (status < 300) return bytes;

    if (type === "application/problem+json") throw new ApiError(JSON.parse(bytes.toString()));
    const detail = `${server} answered ${status}, and not as Assay does.`;
    throw new ApiError({ status, code: "unexpected_reply", detail });
  }

  /** The JSON reply, or null for 204. */
  async call<Reply>(
    method: string,
    path: string,
    body?: unknown,
    options?: SendOptions,
  ): Promise<Reply> {
    const bytes = await this.send(method, path, body, options);
    return bytes.length === 0 ? (null as Reply) : JSON.parse(bytes.toString());
  }

  get<Reply>(path: string): Promise<Reply> {
    return this.call("GET", path);
  }

  post<Reply>(path: string, body: unknown = {}, options?: SendOptions): Promise<Reply> {
    return this.call("POST", path, body, options);
  }

  /** Every row of a list, page after page. */
  async *list<Row>(path: string): AsyncGenerator<Row> {
    const first = `${path}${path.includes("?") ? "&" : "?"}limit=200`;
    for (let next: string | null = first; next; ) {
      const page: Page<Row> = await this.get(next);
      yield* page.data;
      next = page.next && `${first}&cursor=${page.next}`;
    }
  }
}
