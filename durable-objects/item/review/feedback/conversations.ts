import { eq, max } from "drizzle-orm";
import { newId } from "../../../../adapters/platform/ids.ts";
import { findTurn, viewTurn } from "../../../../adapters/review/feedback/conversations.ts";
import { conversationTurns, type TurnRow } from "../../../../adapters/review/feedback/tables.ts";
import { notFound, refuse } from "../../../../core/platform/api/refusal.ts";
import { feedbackLimits } from "../../../../core/platform/limits.ts";
import { renewEveryMs } from "../../../../core/review/examine/run.ts";
import {
  answerTask,
  type ConversationCommands,
  stoppedByDeveloper,
  type TurnEnding,
  turnTask,
} from "../../../../core/review/feedback/conversation.ts";
import { Lease } from "../../platform/deadlines.ts";
import type { ItemKind, Step } from "../../platform/kind.ts";

const leaseMs = 3 * renewEveryMs;
const lostRunsAtMost = 3;

interface TurnRun {
  turnId: string;
  epoch: number;
  expiresAt: number;
  lostRuns: number;
}

interface ConversationState {
  lease: TurnRun | null;
  turns: number;
}

type ConversationStep = Step<ConversationState>;

const lease = new Lease({
  lost: "This run of the turn has ended.",
  runOf: ({ state }: ConversationStep, { turnId }: Pick<TurnRun, "turnId" | "epoch">) =>
    state.lease?.turnId === turnId ? state.lease : null,
  renew({ now }, run) {
    run.expiresAt = now + leaseMs;
  },
});

const busy = refuse("conflict", "turn_in_progress", "Wait for the running turn, or stop it.");
const runsLost: TurnEnding = {
  status: "failed",
  stopReason: "lease_expired",
  stopDetail: "The turn was interrupted too often.",
};

function update(step: ConversationStep, id: string, changes: Partial<TurnRow>): void {
  step.write(step.db.update(conversationTurns).set(changes).where(eq(conversationTurns.id, id)));
}

function startRun(
  { state, now }: ConversationStep,
  turnId: string,
  epoch: number,
  lostRuns = 0,
): void {
  state.lease = { turnId, epoch, expiresAt: now + leaseMs, lostRuns };
}

/** Whoever asked starts the first run at once. Only a run that was lost goes through the queue. */
function takeOver(step: ConversationStep): void {
  const { state, item, now } = step;
  if (!state.lease) return;

  const { turnId, lostRuns } = state.lease;
  const epoch = state.lease.epoch + 1;
  if (lostRuns >= lostRunsAtMost) {
    state.lease = null;
    update(step, turnId, { ...runsLost, epoch, endedAt: now });
    return;
  }
  startRun(step, turnId, epoch, lostRuns + 1);
  update(step, turnId, { epoch });
  const run = { conversationId: item.key, turnId, epoch };
  step.dispatch(answerTask, turnTask(answerTask, item.workspaceId, run));
}

/** A conversation holds the lease of its one running turn. Its state and its log hold no words. */
export const conversationsKind: ItemKind<ConversationState, ConversationCommands> = {
  names: ["conversation"],
  initial: () => ({ lease: null, turns: 0 }),
  dueAt: (state) => state.lease?.expiresAt ?? null,
  advance: takeOver,

  commands: {
    ask(step, { question }) {
      const { db, state, item, now } = step;
      if (state.lease) return busy;
      if (state.turns >= feedbackLimits.turns) {
        const detail = `A conversation holds ${feedbackLimits.turns} turns. Start another.`;
        return refuse("conflict", "conversation_full", detail);
      }

      const turn: TurnRow = {
        id: newId("trn"),
        workspaceId: item.workspaceId,
        conversationId: item.key,
        question,
        answer: "",
        status: "running",
        stopReason: null,
        stopDetail: null,
        epoch: 1,
        createdAt: now,
        endedAt: null,
      };
      state.turns += 1;
      startRun(step, turn.id, turn.epoch);
      step.write(db.insert(conversationTurns).values(turn));
      step.refuseOn("FOREIGN KEY", notFound("conversation", item.key));
      return viewTurn(turn);
    },

    async resumeTurn(step, { turnId }) {
      const { db, state, item } = step;
      const [turn, newest] = await Promise.all([
        findTurn(db, item.key, turnId),
        db
          .select({ id: max(conversationTurns.id) })
          .from(conversationTurns)
          .where(eq(conversationTurns.conversationId, item.key))
          .get(),
      ]);
      if (!turn) return notFound("turn", turnId);
      if (state.lease) return busy;
      if (turn.status === "complete" || newest?.id !== turnId) {
        const detail = "Only the latest turn can be resumed, and only if it ended short.";
        return refuse("conflict", "turn_not_resumable", detail);
      }

      const unended = { stopReason: null, stopDetail: null, endedAt: null };
      const changes = { ...unended, status: "running", epoch: turn.epoch + 1 } as const;
      startRun(step, turnId, changes.epoch);
      update(step, turnId, changes);
      return viewTurn({ ...turn, ...changes });
    },

    async stopTurn(step, { turnId }) {
      const turn = await findTurn(step.db, step.item.key, turnId);
      if (!turn) return notFound("turn", turnId);
      if (turn.status !== "running") return viewTurn(turn);

      const changes = { ...stoppedByDeveloper, epoch: turn.epoch + 1, endedAt: step.now };
      step.state.lease = null;
      update(step, turnId, changes);
      return viewTurn({ ...turn, ...changes });
    },

    saveTurn: lease.fenced((step, { turnId, epoch }, { answer, ending }) => {
      if (ending) step.state.lease = null;
      update(step, turnId, { answer, epoch, ...(ending && { ...ending, endedAt: step.now }) });
      return null;
    }),
  },
};
