import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { countTokens } from "../servers/model/meter.ts";

const lookEveryMs = 200;

const textOf = (content) =>
  Array.isArray(content) ? content.map(({ text }) => text ?? "").join("") : (content ?? "");

/** All that a hosted model would be shown, and nothing of who asks. */
function promptOf({ messages, response_format: format }) {
  const schema = format?.json_schema?.schema;
  return [
    ...messages.map(({ role, content }) => `======== ${role} ========\n${textOf(content)}\n`),
    ...(schema ? [`======== schema of the reply ========\n${JSON.stringify(schema)}\n`] : []),
  ].join("\n");
}

function streamed(response, head) {
  const send = (fields) =>
    response.write(
      `data: ${JSON.stringify({ ...head, object: "chat.completion.chunk", ...fields })}\n\n`,
    );
  response.writeHead(200, { "content-type": "text/event-stream" });
  // As from a model that has begun to think. Without a first token, a client sees a provider's queue.
  send({ choices: [{ index: 0, delta: { role: "assistant", reasoning_content: " " } }] });
  return {
    keepAlive: () => response.write(": thinking\n\n"),
    finish(content, usage) {
      send({ choices: [{ index: 0, delta: { content }, finish_reason: "stop" }] });
      send({ choices: [], usage });
      response.end("data: [DONE]\n\n");
    },
  };
}

function whole(response, head) {
  response.writeHead(200, { "content-type": "application/json" }).flushHeaders();
  return {
    // JSON may begin with any amount of white space.
    keepAlive: () => response.write("\n"),
    finish(content, usage) {
      const choices = [
        { index: 0, message: { role: "assistant", content }, finish_reason: "stop" },
      ];
      response.end(JSON.stringify({ ...head, object: "chat.completion", choices, usage }));
    },
  };
}

/** A model on loopback, in OpenAI's protocol, whose answers are written by whoever reads the queue. */
export async function startRelay(queue, { keepAliveMs = 10_000 } = {}) {
  async function serve(request, response) {
    if (request.url !== "/v1/chat/completions") return response.writeHead(404).end("no such route");

    const body = await json(request);
    const prompt = promptOf(body);
    const asked = queue.ask(prompt);
    const head = { id: "relayed", created: Math.floor(Date.now() / 1000), model: body.model };
    const reply = (body.stream ? streamed : whole)(response, head);
    const beating = setInterval(reply.keepAlive, keepAliveMs);
    while (asked.answer() === null && !response.destroyed) await sleep(lookEveryMs);
    clearInterval(beating);
    asked.leave();
    if (response.destroyed) return;

    const answer = asked.answer();
    const [read, written] = [countTokens(prompt), countTokens(answer)];
    const usage = { prompt_tokens: read, completion_tokens: written, total_tokens: read + written };
    reply.finish(answer, usage);
  }

  const server = createServer((request, response) =>
    serve(request, response).catch((error) => {
      if (response.headersSent) response.destroy();
      else response.writeHead(400).end(JSON.stringify({ error: { message: error.message } }));
    }),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  const release = queue.hold(port);

  return {
    url: `http://127.0.0.1:${port}/v1`,
    stop() {
      release();
      server.closeAllConnections();
      server.close();
    },
  };
}
