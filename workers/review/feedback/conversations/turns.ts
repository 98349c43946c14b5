import * as z from "zod";
import { assignedModel } from "../../../../adapters/models/records/models.ts";
import { usageOf } from "../../../../adapters/models/records/usage.ts";
import { logFailure } from "../../../../adapters/platform/log.ts";
import {
  type CommandSender,
  commandsOf,
  sandboxFor,
} from "../../../../adapters/platform/objects.ts";
import {
  findTurn,
  pageOfTurns,
  viewTurn,
} from "../../../../adapters/review/feedback/conversations.ts";
import type { TurnRow } from "../../../../adapters/review/feedback/tables.ts";
import { authors } from "../../../../core/platform/access.ts";
import {
  isRefusal,
  notFound,
  type Refusal,
  refuse,
} from "../../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../../core/platform/api/shapes.ts";
import { feedbackLimits } from "../../../../core/platform/limits.ts";
import { mask } from "../../../../core/platform/masking/masking.ts";
import {
  answerTask,
  type ConversationCommands,
  conversationAddress,
  interruptTask,
  type TurnView,
  turnTask,
  turnUsage,
  turnView,
} from "../../../../core/review/feedback/conversation.ts";
import { operation, type Scope } from "../../../platform/operation.ts";
import { reachConversation } from "./conversations.ts";

async function reachTurn(
  context: Scope & { params: { id: string; turn: string } },
): Promise<TurnRow | Refusal> {
  const { db, params } = context;
  const [conversation, turn] = await Promise.all([
    reachConversation(context, params.id),
    findTurn(db, params.id, params.turn),
  ]);
  return isRefusal(conversation) ? conversation : (turn ?? notFound("turn", params.turn));
}

function itemOf({ env, workspace }: Scope, id: string): CommandSender<ConversationCommands> {
  return commandsOf<ConversationCommands>(env, conversationAddress(workspace.id, id));
}

/** An interactive run skips the queue. If it fails to start, its lease starts it. */
async function start(
  { env, workspace }: Scope,
  turn: TurnView | Refusal,
): Promise<TurnView | Refusal> {
  if (isRefusal(turn)) return turn;

  const task = turnTask(answerTask, workspace.id, { ...turn, turnId: turn.id });
  await sandboxFor(env, task)
    .start(task)
    .catch((error: unknown) => logFailure("turn.not_started", error, { turnId: turn.id }));
  return turn;
}

export const askQuestion = operation({
  name: "askQuestion",
  method: "POST",
  path: "/conversations/{id}/turns",
  summary: "Ask about your feedback; the answer streams from the turn's own route",
  access: authors,
  body: z.strictObject({
    question: z.string().trim().min(1).max(feedbackLimits.questionCharacters),
  }),
  reply: turnView,
  status: 201,
  async run(context) {
    const { db, workspace, params, body, receipt } = context;
    const [conversation, model] = await Promise.all([
      reachConversation(context, params.id),
      assignedModel(db, workspace.id, "conversation"),
    ]);
    if (isRefusal(conversation)) return conversation;
    if (!model)
      return refuse("unprocessable", "no_model", "The workspace has no model to talk to.");

    const question = mask(body.question);
    return start(context, await itemOf(context, conversation.id)("ask", { question }, receipt));
  },
});

export const listTurns = operation({
  name: "listTurns",
  method: "GET",
  path: "/conversations/{id}/turns",
  summary: "List a conversation's turns, oldest first",
  access: authors,
  query: pageQuery,
  reply: pageOf(turnView),
  reach: (context) => reachConversation(context, context.params.id),
  async run(context, conversation) {
    return mapPage(await pageOfTurns(context.db, conversation.id, context.query), viewTurn);
  },
});

export const getTurn = operation({
  name: "getTurn",
  method: "GET",
  path: "/conversations/{id}/turns/{turn}",
  summary: "Read a turn, with its answer so far and what it has used",
  access: authors,
  reply: turnView.extend({ usage: turnUsage }),
  async run(context) {
    const turn = await reachTurn(context);
    if (isRefusal(turn)) return turn;

    const usage = turnUsage.parse(await usageOf(context.db, context.workspace.id, turn.id));
    return { ...viewTurn(turn), usage };
  },
});

export const stopTurn = operation({
  name: "stopTurn",
  method: "POST",
  path: "/conversations/{id}/turns/{turn}/stop",
  summary: "Stop a running turn, and keep what it has said",
  access: authors,
  reply: turnView,
  async run(context) {
    const { env, workspace } = context;
    const turn = await reachTurn(context);
    if (isRefusal(turn)) return turn;

    // The run stores its last words if it can. The command ends the turn whether it did or not.
    const task = turnTask(interruptTask, workspace.id, { ...turn, turnId: turn.id });
    await sandboxFor(env, task)
      .follow(task)
      .then((output) => output.pipeTo(new WritableStream(), { signal: AbortSignal.timeout(2000) }))
      .catch((error: unknown) => logFailure("turn.not_interrupted", error, { turnId: turn.id }));
    return itemOf(context, turn.conversationId)("stopTurn", { turnId: turn.id });
  },
});

export const resumeTurn = operation({
  name: "resumeTurn",
  method: "POST",
  path: "/conversations/{id}/turns/{turn}/resume",
  summary: "Go on with a turn that was stopped or failed, from where it ended",
  access: authors,
  reply: turnView,
  async run(context) {
    const turn = await reachTurn(context);
    if (isRefusal(turn)) return turn;

    const send = itemOf(context, turn.conversationId);
    return start(context, await send("resumeTurn", { turnId: turn.id }, context.receipt));
  },
});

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
