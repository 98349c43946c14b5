import * as z from "zod";
import { sandboxFor } from "../../../../adapters/platform/objects.ts";
import { findTurn, viewTurn } from "../../../../adapters/review/feedback/conversations/context.ts";
import { authors } from "../../../../core/platform/access.ts";
import { isRefusal } from "../../../../core/platform/api/refusal.ts";
import { answerTask, turnTask } from "../../../../core/review/feedback/conversations/turn.ts";
import { operation } from "../../../platform/operation.ts";
import { reachTurn } from "./turns.ts";

function event(name: string, data: unknown): string {
  return `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
}

export const streamTurn = operation({
  name: "streamTurn",
  method: "GET",
  path: "/conversations/{id}/turns/{turn}/stream",
  summary: "Follow an answer from its start: `text` events, then `end` with the turn",
  access: authors,
  reply: z.instanceof(Response),
  download: "text/event-stream",
  async run(context) {
    const { env, db, workspace } = context;
    const turn = await reachTurn(context);
    if (isRefusal(turn)) return turn;

    const task = turnTask(answerTask, workspace.id, { ...turn, turnId: turn.id });
    const output =
      turn.status === "running" ? await sandboxFor(env, task).follow(task) : new Blob([]).stream();

    let sent = "";
    const events = new TransformStream<string, string>({
      transform(text, stream) {
        sent += text;
        stream.enqueue(event("text", { text }));
      },
      async flush(stream) {
        const ended = (await findTurn(db, turn.conversationId, turn.id)) ?? turn;
        const text = ended.answer.startsWith(sent) ? ended.answer.slice(sent.length) : "";
        if (text !== "") stream.enqueue(event("text", { text }));
        stream.enqueue(event("end", viewTurn(ended)));
      },
    });

    const body = output.pipeThrough(new TextDecoderStream()).pipeThrough(events);
    return new Response(body.pipeThrough(new TextEncoderStream()), {
      headers: { "content-type": "text/event-stream", "cache-control": "no-store, no-transform" },
    });
  },
});
