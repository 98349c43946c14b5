import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { isRefuting, refuteClaims } from "../support/answers.ts";
import { anthropic } from "./model/anthropic.ts";
import { createCapacity } from "./model/capacity.ts";
import { countTokens, createMeter } from "./model/meter.ts";
import { openai } from "./model/openai.ts";

const protocols = { "/v1/chat/completions": openai, "/v1/messages": anthropic };

/**
 * A model provider on loopback that speaks OpenAI's and Anthropic's streaming protocols.
 *
 * `answer(request)` may be async. A request is `{protocol, model, apiKey, system, messages: [{role,
 * text}], prompt, maxOutputTokens, body, headers}`, where `prompt` is all of its text. It gains
 * `status`, `usage`, `endedAt` and `aborted` as it is served. The reply is a string, or an object
 * with any of:
 *
 * - `text`, `json` (sent as text), `toolCalls: [{name, arguments}]`
 * - `thinks`: tokens of unseen reasoning before the text, which count against the output limit
 * - `finish`: "length" or "filtered"
 * - `refuse`: a status, or `{status, headers, error}`
 * - `hang: true`: nothing after `text`, for ever; `until`: a promise to await after `text`
 * - `cut: true`: the socket closes after `text`; `errorChunk`: an error in the stream, after `text`
 * - `usage: false`: the stream reports none
 * - `firstTokenMs`, `tokensPerSecond`, `durationMs` (after the first token), `chunks`
 *
 * A call that tries to refute claims goes to `refute` instead, which by default lets them all hold.
 *
 * Options, which `set` changes while it runs: `answer`, `refute`, `apiKey`, `contextTokens`, `listed` (the
 * entries of `/models`), the timing fields above as defaults, and those of `createCapacity`.
 */
export async function startModelServer(initial = {}) {
  const options = {
    answer: () => "{}",
    refute: refuteClaims(),
    apiKey: "test-model-key",
    ...initial,
  };
  const capacity = createCapacity(options);
  const meter = createMeter();
  const requests = [];
  // A pool is named by its address, and an earlier test's server may have had this one's port.
  const ownPath = `/${Math.random().toString().slice(2, 10)}`;

  async function serve(incoming, response) {
    const path = incoming.url.replace(ownPath, "");
    const protocol = protocols[path];
    if (path === "/v1/models") return response.end(JSON.stringify({ data: options.listed }));
    if (!protocol) return response.writeHead(404).end("no such route");

    const { headers } = incoming;
    const body = await json(incoming);
    const request = { ...protocol.read(body, headers), body, headers, startedAt: Date.now() };
    request.prompt = [request.system, ...request.messages.map(({ text }) => text)].join("\n");
    requests.push(request);

    const refuse = ({ status, headers, error }) => {
      Object.assign(request, { status, endedAt: Date.now() });
      response.writeHead(status, { "content-type": "application/json", ...headers });
      response.end(JSON.stringify(protocol.refusal(status, error)));
    };
    const fault = protocol.fault(body, headers);
    const inputTokens = countTokens(request.prompt);
    if (options.apiKey && request.apiKey !== options.apiKey) return refuse({ status: 401 });
    if (fault) return refuse({ status: 400, error: { message: fault } });
    if (inputTokens > (options.contextTokens ?? Infinity)) {
      return refuse({ status: 400, error: protocol.tooLong });
    }

    const place = capacity.enter(inputTokens + request.maxOutputTokens, protocol);
    if (place.refusal) return refuse(place.refusal);

    const closed = new AbortController();
    response.on("close", () => {
      Object.assign(request, { aborted: !response.writableEnded, endedAt: Date.now() });
      closed.abort();
      place.leave();
    });
    const open = () => {
      if (response.headersSent) return;
      request.status = 200;
      response.writeHead(200, { "content-type": "text/event-stream", ...place.headers });
      response.flushHeaders();
    };
    if (place.queued) open();
    await place.queued;

    const given = await options[isRefuting(request) ? "refute" : "answer"](request);
    const reply = { ...options, ...(typeof given === "string" ? { text: given } : given) };
    if (reply.thinks >= request.maxOutputTokens) {
      const cut = { thinks: request.maxOutputTokens, finish: "length", text: "", json: undefined };
      Object.assign(reply, cut);
    }
    if (reply.refuse) return refuse(reply.refuse.status ? reply.refuse : { status: reply.refuse });

    open();
    const pause = (ms) => ms > 0 && sleep(ms, null, { signal: closed.signal });
    await stream({ request, reply, response, protocol, meter, pause, leave: place.leave });
  }

  const server = createServer((incoming, response) =>
    serve(incoming, response).catch((error) => {
      if (error.name !== "AbortError" && error.code !== "ECONNRESET") console.error(error);
      response.destroy();
    }),
  );
  server.keepAliveTimeout = 600_000;
  await once(
    server.listen({ port: options.port ?? 0, host: "127.0.0.1", backlog: 2048 }),
    "listening",
  );
  const url = `http://127.0.0.1:${server.address().port}/v1`;

  return {
    url,
    requests,
    /** `{inFlight, peak, queued, refused}` */
    load: capacity.load,
    /** `{inputTokens, cachedTokens, cacheWriteTokens, outputTokens}` over all calls */
    metered: meter.totals,
    set(changes) {
      Object.assign(options, changes);
      capacity.admitQueued();
    },
    /** The body for `POST W/models`. */
    setting: (fields = {}) => ({
      slug: "test-model",
      protocol: "openai",
      baseUrl: url.replace("/v1", `${ownPath}/v1`),
      apiKey: options.apiKey || undefined,
      model: "test-1",
      ...fields,
    }),
    stop() {
      server.closeAllConnections();
      return new Promise((resolve) => server.close(resolve));
    },
  };
}

async function stream({ request, reply, response, protocol, meter, pause, leave }) {
  const text = reply.json === undefined ? (reply.text ?? "") : JSON.stringify(reply.json);
  const toolCalls = (reply.toolCalls ?? []).map((call, index) => ({
    id: `call_${request.messages.length}_${index}`,
    ...call,
    arguments: typeof call.arguments === "string" ? call.arguments : JSON.stringify(call.arguments),
  }));
  const written = text + toolCalls.map((call) => call.arguments).join("");
  const outputTokens = countTokens(written) + (reply.thinks ?? 0);
  const remember = meter.read(request, outputTokens);
  const writer = protocol.writer(request, (event) => response.write(event));

  await pause(reply.firstTokenMs);
  remember();
  writer.start();

  const characters = [...text];
  const chunks = Math.min(reply.chunks ?? 3, characters.length);
  const durationMs =
    reply.durationMs ?? (1000 * outputTokens) / (reply.tokensPerSecond ?? Infinity);
  const startedAt = performance.now();
  for (let index = 0; index < chunks; index++) {
    const edge = (at) => Math.floor((at * characters.length) / chunks);
    writer.text(characters.slice(edge(index), edge(index + 1)).join(""));
    await pause(startedAt + (durationMs * (index + 1)) / chunks - performance.now());
  }

  await reply.until;
  if (reply.hang) return;
  if (reply.cut) return response.write(": cut\n\n", () => response.destroy());

  if (reply.errorChunk) writer.error(reply.errorChunk);
  else writer.end({ toolCalls, finish: reply.finish, metered: reply.usage !== false });
  leave();
  response.end();
}
