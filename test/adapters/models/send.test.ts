import { once } from "node:events";
import { createServer } from "node:http";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { send } from "../../../adapters/models/send.ts";
import { toolCallsIn } from "../../../core/models/tools.ts";
import { startModelServer } from "../../servers/model.ts";

const provider = await startModelServer();
afterAll(provider.stop);

const question = { system: "Be brief.", messages: [{ role: "user", text: "Hello" }] };

async function sendTo(endpoint, prompt = {}, signal = undefined) {
  const heard = { pieces: [], firstTokens: [] };
  const sent = await send(
    endpoint,
    { ...question, maxOutputTokens: 100, ...prompt },
    {
      signal,
      onText: (text) => heard.pieces.push(text),
      onFirstToken: (token) => heard.firstTokens.push(token),
    },
  );
  return { ...sent, ...heard };
}

describe.each(["openai", "anthropic"])("%s", (protocol) => {
  function ask(reply, prompt, signal) {
    provider.set({ answer: () => reply });
    return sendTo(provider.setting({ protocol }), prompt, signal);
  }

  test("an answer is streamed in pieces, with its first token told once and its usage", async () => {
    const sent = await ask("Grüße, 世界 🙂");

    expect(sent).toMatchObject({ status: "answered", text: "Grüße, 世界 🙂" });
    expect(sent.pieces).toHaveLength(3);
    expect(sent.firstTokens).toHaveLength(1);
    expect(sent.tokens).toEqual(provider.requests.at(-1).usage);
  });

  test("native tool calls are put together from their pieces, and read as written ones are", async () => {
    const toolCalls = ["a.ts", "b.ts"].map((path) => ({ name: "read_file", arguments: { path } }));
    expect(toolCallsIn((await ask({ toolCalls })).text)).toEqual([
      { tool: "read_file", path: "a.ts" },
      { tool: "read_file", path: "b.ts" },
    ]);

    const answers = [{ practice: "p", outcome: "met" }];
    const { text } = await ask({ toolCalls: [{ name: "json", arguments: { answers } }] });
    expect(JSON.parse(text)).toEqual({ answers });
  });

  test("a schema and an effort are sent in the protocol's own fields", async () => {
    const schema = { type: "object" };
    await sendTo(provider.setting({ protocol, effort: "low" }), { schema });
    expect(provider.requests.at(-1).body).toMatchObject(
      protocol === "openai"
        ? { reasoning_effort: "low", response_format: { json_schema: { schema } } }
        : { output_config: { effort: "low", format: { type: "json_schema", schema } } },
    );
  });

  test("a schema is dropped for a server that refuses it, and only for that reason", async () => {
    const hasSchema = ({ body }) => Boolean(body.response_format ?? body.output_config);
    const before = provider.requests.length;
    const askWith = (answer) => {
      provider.set({ answer });
      const endpoint = provider.setting({ protocol, model: `plain-${protocol}` });
      return sendTo(endpoint, { schema: { type: "object" } });
    };
    const picky = (request) => (hasSchema(request) ? { refuse: 400 } : "{}");

    expect(await askWith(() => ({ refuse: 400 }))).toMatchObject({ status: "rejected" });
    expect([await askWith(picky), await askWith(picky)]).toMatchObject(
      Array(2).fill({ text: "{}" }),
    );
    expect(provider.requests.slice(before).map(hasSchema)).toEqual([
      true,
      false,
      true,
      false,
      false,
    ]);
  });

  test("a wrong address says which URL was called, and what to change", async () => {
    const { status, detail } = await sendTo(
      provider.setting({ protocol, baseUrl: `${provider.url}/v2` }),
    );
    expect(status).toBe("misconfigured");
    expect(detail).toMatch(/404\. Assay called http:\S+\/v1\/v2\/\S+ Check the address/);
  });

  test("a marked prefix is read from the cache by the next call", async () => {
    const shared = { role: "user", text: `${protocol} diff\n`.repeat(2000), cache: true };
    const about = (text) => ({ messages: [shared, { role: "user", text }] });
    const [first, second] = [
      await ask("One.", about("Names?")),
      await ask("Two.", about("Tests?")),
    ];

    expect(first.tokens.cachedTokens).toBe(0);
    expect(second.tokens).toEqual(provider.requests.at(-1).usage);
    expect(second.tokens.cachedTokens).toBeGreaterThan(0.95 * second.tokens.inputTokens);
  });

  test("any number of marks and an empty message make a request that is taken", async () => {
    const marked = ["a", "b", " ", "c", "d", "e"].map((text) => ({
      role: "user",
      text,
      cache: true,
    }));
    expect(await ask("Yes.", { messages: marked })).toMatchObject({ text: "Yes." });
  });

  test.each([
    ["the output limit", { text: "{", finish: "length" }, "truncated"],
    ["the provider's filter", { text: "", finish: "filtered" }, "declined"],
    ["an error chunk after a whole answer", { text: "{}", errorChunk: {} }, "broken_stream"],
    ["an error chunk and nothing else", { errorChunk: {} }, "broken_stream"],
    ["a closed socket", { text: "{}", cut: true }, "broken_stream"],
    ["an overload told after the 200", { errorChunk: { type: "overloaded_error" } }, "refused"],
  ])("%s never reads as an answer", async (_name, reply, status) => {
    expect(await ask(reply)).toMatchObject({ status });
  });

  test("usage that was not told is unknown, and a refusal used nothing", async () => {
    expect(await ask({ text: "a", usage: false })).toMatchObject({ tokens: "unknown" });
    expect(await ask({ text: "a", cut: true })).toMatchObject({ tokens: "unknown" });
    expect(await ask({ refuse: { status: 429, headers: { "retry-after": "3" } } })).toMatchObject({
      status: "refused",
      retryAfterMs: 3000,
      tokens: null,
    });
  });

  test("a key that the provider quotes back is masked", async () => {
    const { detail } = await ask({
      refuse: { status: 401, error: { message: "Bad test-model-key" } },
    });
    expect(detail).toBe("The provider answered 401: Bad [key]");
  });

  test("a redirect is not followed, since the key would go with it", async () => {
    const before = provider.requests.length;
    const headers = { location: `${provider.url}/messages` };

    expect(await ask({ refuse: { status: 307, headers } })).toMatchObject({
      status: "misconfigured",
    });
    expect(provider.requests).toHaveLength(before + 1);
  });

  test("cancelling closes the request", async () => {
    const [before, cancel] = [provider.requests.length, new AbortController()];
    const sending = ask({ text: "a", hang: true }, {}, cancel.signal);
    await expect.poll(() => provider.requests[before]?.status).toBe(200);
    cancel.abort();
    const sent = await sending;
    expect(sent).toMatchObject({ status: "cancelled", tokens: "unknown" });
    await expect.poll(() => provider.requests.at(-1).aborted).toBe(true);
  });
});

test("a model that refuses max_tokens is asked again with its successor, and then always", async () => {
  const message = "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.";
  const refuse = { status: 400, error: { message } };
  provider.set({ answer: ({ body }) => (body.max_tokens ? { refuse } : "Yes.") });
  const before = provider.requests.length;

  for (const _time of [1, 2]) {
    expect(await sendTo(provider.setting({ model: "newer" }))).toMatchObject({ text: "Yes." });
  }
  expect(provider.requests).toHaveLength(before + 3);
});

test.each([
  [
    400,
    "max_tokens is too large: 25000. This model supports at most 16384 completion tokens.",
    16_384,
  ],
  [400, "max_tokens: 25000 > 8192, which is the maximum allowed for model-20241022", 8192],
  [400, "Invalid max_tokens value, the valid range of max_tokens is [1, 8192]", 8192],
  [
    400,
    "This model's maximum context length is 24000 tokens. You requested 25568 tokens (568 in the messages, 25000 in the completion).",
    6000,
  ],
  [422, "max_tokens is out of range", 8192],
  [
    429,
    "Request too large for this model on tokens per min: Limit 30000, Requested 31000.",
    24_000,
  ],
])("a server that answers %i %j is asked for %i tokens", async (status, message, most) => {
  const refuse = { status, error: { message } };
  provider.set({ answer: ({ maxOutputTokens }) => (maxOutputTokens > most ? { refuse } : "Yes.") });

  const sent = await sendTo(provider.setting({ model: message }), { maxOutputTokens: 25_000 });
  expect([sent.text, provider.requests.at(-1).maxOutputTokens]).toEqual(["Yes.", most]);
});

describe("servers that keep to the protocol loosely", () => {
  async function answeredBy(type, body) {
    const server = createServer((_, reply) =>
      reply.writeHead(200, { "content-type": type }).end(body),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => server.close().closeAllConnections());
    return sendTo(provider.setting({ baseUrl: `http://127.0.0.1:${server.address().port}` }));
  }
  const whole = '{"choices":[{"message":{"content":"Hi"},"finish_reason":"stop"}]}';
  const piece = 'data: {"choices":[{"delta":{"content":"Hi"}}]}';
  const stream = "text/event-stream";

  test.each([
    ["an unstreamed answer", "application/json", whole, "answered"],
    ["comments, CRLF and no last blank line", stream, `: wait\r\n\r\ndata: ${whole}`, "answered"],
    ["an unstreamed error under a 200", "application/json", '{"error":{"code":429}}', "refused"],
    ["[DONE] as the only sign of the end", stream, `${piece}\n\ndata: [DONE]\n\n`, "answered"],
    ["[DONE] and nothing else", stream, "data: [DONE]\n\n", "broken_stream"],
    ["a clean close in the middle", stream, `${piece}\n\n`, "broken_stream"],
    ["a gateway's error as the first chunk", stream, 'data: {"error":{"code":502}}\n\n', "outage"],
    [
      "an answer with no end",
      stream,
      `${piece.replace("Hi", "a".repeat(1e5))}\n\n`.repeat(30),
      "truncated",
    ],
    ["a chunk that is not JSON", stream, `${piece}\n\ndata: {"cho\n\n`, "broken_stream"],
    ["a web page", "text/html", "<h1>Sign in</h1>", "misconfigured"],
  ])("%s", async (_name, type, body, status) => {
    expect((await answeredBy(type, body)).status).toBe(status);
  });

  test("content in parts is read without its reasoning, and thinking in the total is counted", async () => {
    const content = [
      { type: "thinking", thinking: [{ type: "text", text: "Hm." }] },
      { type: "text", text: "H" },
      { type: "text", text: "i" },
    ];
    const usage = { prompt_tokens: 10, completion_tokens: 2, total_tokens: 912 };
    const chunk = { choices: [{ delta: { content }, finish_reason: "stop" }], usage };
    expect(await answeredBy(stream, `data: ${JSON.stringify(chunk)}\n\n`)).toMatchObject({
      text: "Hi",
      tokens: { inputTokens: 10, outputTokens: 902 },
    });
  });

  test("whole tool calls that all have one index stay apart", async () => {
    const calls = ["a", "b"].map((id) => ({
      index: 0,
      id,
      function: { name: id, arguments: "{}" },
    }));
    const chunk = { choices: [{ delta: { tool_calls: calls }, finish_reason: "stop" }] };
    const { text } = await answeredBy(stream, `data: ${JSON.stringify(chunk)}\n\n`);
    expect(toolCallsIn(text)).toEqual([{ tool: "a" }, { tool: "b" }]);
  });
});
