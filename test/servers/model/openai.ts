const errors = {
  401: { type: "invalid_request_error", code: "invalid_api_key", message: "Incorrect API key." },
  429: { type: "requests", code: "rate_limit_exceeded", message: "Rate limit reached." },
  503: { type: "server_error", code: "server_is_overloaded", message: "Overloaded." },
};
const finishes = { length: "length", filtered: "content_filter" };

/** OpenAI's chat completions, as a provider sees them. */
export const openai = {
  tooLong: { code: "context_length_exceeded", message: "The maximum context length is exceeded." },

  read: (body, headers) => ({
    protocol: "openai",
    model: body.model,
    apiKey: headers.authorization?.replace("Bearer ", ""),
    system: body.messages.find(({ role }) => role === "system")?.content ?? "",
    messages: body.messages
      .filter(({ role }) => role !== "system")
      .map((message) => ({
        role: message.role,
        text: message.content ?? "",
      })),
    maxOutputTokens: body.max_completion_tokens ?? body.max_tokens ?? 0,
  }),

  fault(body) {
    if (body.stream !== true) return "this server only streams";
    return body.tools ? "Function tools are not supported with reasoning on this route." : null;
  },

  refusal: (status, error) => ({
    error: { type: "server_error", message: `Status ${status}.`, ...errors[status], ...error },
  }),

  allowance: (limit, remaining, resetMs) => ({
    "x-ratelimit-limit-tokens": String(limit),
    "x-ratelimit-remaining-tokens": String(remaining),
    "x-ratelimit-reset-tokens": `${(resetMs / 1000).toFixed(3)}s`,
  }),

  writer(request, write) {
    const send = (data) => write(`data: ${JSON.stringify(data)}\n\n`);
    const chunk = { id: "chatcmpl-1", object: "chat.completion.chunk", model: request.model };
    const delta = (delta, finish_reason = null) =>
      send({ ...chunk, choices: [{ index: 0, delta, finish_reason }] });

    return {
      start: () => delta({ role: "assistant", content: "" }),
      text: (content) => delta({ content }),
      error(error) {
        send({ error: { message: "The engine failed.", ...error } });
        write("data: [DONE]\n\n");
      },
      end({ toolCalls, finish, metered }) {
        for (const [index, { id, name, arguments: text }] of toolCalls.entries()) {
          const opening = { name, arguments: text.slice(0, 3) };
          delta({ tool_calls: [{ index, id, type: "function", function: opening }] });
          delta({ tool_calls: [{ index, function: { arguments: text.slice(3) } }] });
        }
        delta({}, finishes[finish] ?? (toolCalls.length > 0 ? "tool_calls" : "stop"));

        const { inputTokens, cachedTokens, outputTokens } = request.usage;
        const usage = {
          prompt_tokens: inputTokens,
          completion_tokens: outputTokens,
          prompt_tokens_details: { cached_tokens: cachedTokens },
        };
        if (metered && request.body.stream_options?.include_usage) {
          send({ ...chunk, choices: [], usage });
        }
        write("data: [DONE]\n\n");
      },
    };
  },
};
