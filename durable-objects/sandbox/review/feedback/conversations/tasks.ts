import { commandsOf } from "../../../../../adapters/platform/objects.ts";
import { unwatched } from "../../../../../adapters/platform/room.ts";
import { isRefusal } from "../../../../../core/platform/api/refusal.ts";
import { renewEveryMs } from "../../../../../core/review/examine/run.ts";
import {
  answerTask,
  type ConversationCommands,
  conversationAddress,
  interruptTask,
  type TurnRun,
} from "../../../../../core/review/feedback/conversation.ts";
import { handleTask, type TaskContext } from "../../../platform/handler.ts";
import { converse, openTurn } from "./answer.ts";

const saveEveryMs = 1000;

/** A turn's two tasks run in one sandbox, and so in one isolate. */
const answering = new Map<string, { stop: AbortController; ended: Promise<void> }>();

function nameOf({ turnId, epoch }: TurnRun): string {
  return `${turnId}/${epoch}`;
}

async function answerTurn(
  context: TaskContext,
  run: TurnRun,
  stop: AbortController,
): Promise<void> {
  const opening = await openTurn(context, run);
  if (!opening) return;

  const address = conversationAddress(context.workspaceId, run.conversationId);
  const send = commandsOf<ConversationCommands>(context.env, address);
  let { answer } = opening;
  let saved = { answer, at: Date.now() };
  if (answer !== "") context.emit(answer);

  let saving = false;
  const timer = setInterval(async () => {
    if (saving || (answer === saved.answer && Date.now() - saved.at < renewEveryMs)) return;
    saving = true;
    saved = { answer, at: Date.now() };
    const reply = await unwatched(() => send("saveTurn", { ...run, answer })).catch(() => null);
    if (isRefusal(reply)) stop.abort();
    saving = false;
  }, saveEveryMs);

  try {
    const ending = await converse(context, run, opening, stop.signal, (text) => {
      answer += text;
      context.emit(text);
    });
    await send("saveTurn", { ...run, answer, ending });
  } finally {
    clearInterval(timer);
  }
}

export const conversationsTasks = [
  handleTask(answerTask, (context, run) => {
    const stop = new AbortController();
    const ended = answerTurn(context, run, stop).finally(() => answering.delete(nameOf(run)));
    answering.set(nameOf(run), { stop, ended });
    return ended;
  }),

  handleTask(interruptTask, async (_context, run) => {
    const running = answering.get(nameOf(run));
    running?.stop.abort();
    await running?.ended;
  }),
];
