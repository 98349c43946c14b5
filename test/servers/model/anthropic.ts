const errorTypes = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  529: "overloaded_error",
};
const finishes = { length: "max_tokens", filtered: "refusal" };

const blocksOf = (content = []) =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

const readMessages = ({ role, content }) => ({
  role,
  text: blocksOf(content)
    .map((block) => block.text)
    .join("\n"),
});

const allBlocks = (body) => [
  ...blocksOf(body.system),
  ...body.messages.flatMap(({ content }) => blocksOf(content)),
];

/** How far into the prompt's text each `cache_control` mark stands. */
function cacheMarks(body) {
  let length = -1;
  return allBlocks(body).flatMap((block) => {
    length += block.text.length + 1;
    return block.cache_control ? [length] : [];
  });
}

/** Anthropic's messages, as a provider sees them. */
export const anthropic = {
  tooLong: { message: "prompt is too long: more tokens than the maximum" },

  read: (body, headers) => ({
    protocol: "anthropic",
    model: body.model,
    apiKey: headers["x-api-key"],
    system: blocksOf(body.system)[0]?.text ?? "",
    messages: body.messages.flatMap(readMessages),
    maxOutputTokens: body.max_tokens,
    cacheMarks: cacheMarks(body),
  }),

  fault(body, headers) {
    if (!headers["anthropic-version"]) return "anthropic-version: header is required";
    if (body.stream !== true) return "this server only streams";
    if (!(body.max_tokens > 0)) return "max_tokens: Field required";
    if (cacheMarks(body).length > 4) return "at most 4 blocks may have cache_control";
    if (body.messages.some(({ content }) => content.length === 0)) return "content is empty";
    return allBlocks(body).some(({ text }) => text?.trim() === "") ? "a text block is empty" : null;
  },

  refusal: (status, error) => ({
    type: "error",
    error: { type: errorTypes[status] ?? "api_error", message: `Status ${status}.`, ...error },
  }),

  allowance: (limit, remaining, resetMs) => ({
    "anthropic-ratelimit-tokens-limit": String(limit),
    "anthropic-ratelimit-tokens-remaining": String(remaining),
    "anthropic-ratelimit-tokens-reset": new Date(Date.now() + resetMs).toISOString(),
  }),

  writer(request, write) {
    const send = (type, data) =>
      write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    const { inputTokens, cachedTokens, cacheWriteTokens, outputTokens } = request.usage;

    return {
      start() {
        const usage = {
          input_tokens: inputTokens - cachedTokens - cacheWriteTokens,
          cache_read_input_tokens: cachedTokens,
          cache_creation_input_tokens: cacheWriteTokens,
          output_tokens: 1,
        };
        send("message_start", { message: { role: "assistant", model: request.model, usage } });
        send("content_block_start", { index: 0, content_block: { type: "text", text: "" } });
        send("ping");
      },
      text: (text) =>
        send("content_block_delta", { index: 0, delta: { type: "text_delta", text } }),
      error: (error) =>
        send("error", { error: { type: "api_error", message: "The engine failed.", ...error } }),
      end({ toolCalls, finish, metered }) {
        send("content_block_stop", { index: 0 });
        for (const [at, { id, name, arguments: text }] of toolCalls.entries()) {
          const index = at + 1;
          send("content_block_start", {
            index,
            content_block: { type: "tool_use", id, name, input: {} },
          });
          for (const partial_json of [text.slice(0, 3), text.slice(3)]) {
            send("content_block_delta", {
              index,
              delta: { type: "input_json_delta", partial_json },
            });
          }
          send("content_block_stop", { index });
        }
        const stop_reason = finishes[finish] ?? (toolCalls.length > 0 ? "tool_use" : "end_turn");
        const usage = metered ? { output_tokens: outputTokens } : undefined;
        send("message_delta", { delta: { stop_reason }, usage });
        send("message_stop");
      },
    };
  },
};
