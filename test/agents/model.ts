import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

export const usage = { input: 100, output: 40 };

const textOf = (content) =>
  typeof content === "string" ? content : (content ?? []).map(({ text }) => text ?? "").join("\n");

/** Anthropic's messages, as Claude Code sends them. */
const claude = {
  tools: ({ tools = [] }) => tools.map(({ name }) => name),
  results: ({ messages }) =>
    messages
      .flatMap(({ content }) => content)
      .flatMap((block) => (block.type === "tool_result" ? textOf(block.content) : [])),
  reply(send, step, id, { model }) {
    const counted = { input_tokens: usage.input, output_tokens: 1 };
    const message = { id: `msg_${id}`, type: "message", role: "assistant", content: [], model };
    const [name, input] = step.shell
      ? ["Bash", { command: step.shell }]
      : [`mcp__assay__${step.tool}`, step.arguments ?? {}];
    const [content_block, delta] = step.say
      ? [
          { type: "text", text: "" },
          { type: "text_delta", text: step.say },
        ]
      : [
          { type: "tool_use", id: `toolu_${id}`, name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(input) },
        ];
    send("message_start", { message: { ...message, usage: counted } });
    send("content_block_start", { index: 0, content_block });
    send("content_block_delta", { index: 0, delta });
    send("content_block_stop", { index: 0 });
    send("message_delta", {
      delta: { stop_reason: step.say ? "end_turn" : "tool_use" },
      usage: { output_tokens: usage.output },
    });
    send("message_stop");
  },
};

/** OpenAI's responses, as Codex sends them. */
const codex = {
  tools: ({ tools = [] }) =>
    tools.flatMap(({ name, tools }) => tools?.map((one) => `${name}__${one.name}`) ?? name ?? []),
  results: ({ input }) =>
    input.flatMap((item) => (item.type === "function_call_output" ? textOf(item.output) : [])),
  reply(send, step, id, { tools = [] }) {
    const namespace = tools.find(({ name }) => name?.startsWith("mcp__assay"))?.name;
    const call = step.shell
      ? { name: "exec_command", arguments: { cmd: step.shell, yield_time_ms: 30_000 } }
      : { namespace, name: step.tool, arguments: step.arguments ?? {} };
    const item = step.say
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: step.say }] }
      : {
          ...call,
          type: "function_call",
          call_id: `call_${id}`,
          arguments: JSON.stringify(call.arguments),
        };
    const counted = {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
    };
    send("response.created", { response: { id: `resp_${id}` } });
    send("response.output_item.done", { item: { ...item, id: `item_${id}` } });
    send("response.completed", { response: { id: `resp_${id}`, usage: counted } });
  },
};

const protocols = { "/v1/messages": claude, "/v1/responses": codex };

/**
 * A model on loopback that takes an agent through `steps`, each `{shell}`, `{tool, arguments}` or
 * `{say}`, and then says that it is done. As the agent's proxy it passes nothing on, and notes in
 * `strays` each other host that was asked for.
 */
export async function startScriptedModel(steps) {
  const seen = { turns: 0, tools: [], results: [], conversation: "", strays: [] };

  const server = createServer(async (request, response) => {
    if (!request.url.startsWith("/")) seen.strays.push(request.url);
    const protocol = protocols[request.url.split("?")[0]];
    if (!protocol) return response.writeHead(404).end();

    const body = await json(request);
    const tools = protocol.tools(body);
    // A call with no tools is the agent's own, as for a title.
    const step = tools.length > 0 && steps[seen.turns++];
    if (tools.length > 0) {
      const conversation = JSON.stringify(body.messages ?? body.input);
      Object.assign(seen, { tools, conversation });
      if (seen.turns > 1 && seen.turns <= steps.length + 1) seen.results = protocol.results(body);
    }

    response.writeHead(200, { "content-type": "text/event-stream" });
    const send = (type, data) =>
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...data })}\n\n`);
    protocol.reply(send, step || { say: "Done." }, seen.turns, body);
    response.end();
  });
  server.on("connect", (request, socket) => {
    seen.strays.push(request.url);
    socket.destroy();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return {
    url: `http://127.0.0.1:${server.address().port}`,
    seen,
    stop: () => server.close().closeAllConnections(),
  };
}
