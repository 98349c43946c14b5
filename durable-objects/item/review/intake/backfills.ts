import { and, isNull } from "drizzle-orm";
import { among } from "../../../../adapters/platform/database.ts";
import { reviews } from "../../../../adapters/review/examine/tables.ts";
import { refuse } from "../../../../core/platform/api/refusal.ts";
import { backoffMs, minuteMs } from "../../../../core/platform/time.ts";
import {
  type BackfillCommands,
  type BackfillState,
  backfillBatchTask,
  backfillMoves,
  viewBackfill,
} from "../../../../core/review/intake/backfill.ts";
import { untilAnswered } from "../../platform/deadlines.ts";
import type { ItemKind, Step } from "../../platform/kind.ts";

/** Few at a time, so that a pause takes hold soon and the forge's allowance goes to live work. */
const itemsPerBatch = 4;
const slowing = { longestMs: 5 * minuteMs, growth: 1.5 };
const requestBatch = untilAnswered(backfillBatchTask, { ...slowing, firstMs: 15_000 });

function lookAgain({ state, now }: Step<BackfillState>): void {
  state.dueAt = now + backoffMs(state.looks++, { ...slowing, firstMs: 250 });
}

async function advance(step: Step<BackfillState>): Promise<void> {
  const { db, state } = step;
  if (state.reviewing.length > 0) {
    const unended = and(among(reviews.itemId, state.reviewing), isNull(reviews.endedAt));
    if ((await db.$count(reviews, unended)) > 0) return lookAgain(step);
    Object.assign(state, { reviewing: [], looks: 0 });
  }

  const { origin, kind, requested: from } = state;
  const numbers = state.numbers.slice(from, from + itemsPerBatch);
  if (numbers.length === 0) {
    state.status = "complete";
    return;
  }

  const { id, ...item } = step.item;
  const payload = { item, origin, kind, numbers, from };
  state.dueAt = requestBatch(step, { sandbox: id, key: String(from), payload }, state.looks++);
}

/** Reviews a list of earlier work, a small batch at a time. */
export const backfillsKind: ItemKind<BackfillState, BackfillCommands> = {
  names: ["backfill"],
  initial: () => ({
    origin: "backfill",
    kind: "pull_request",
    numbers: [],
    status: "estimated",
    requested: 0,
    skipped: [],
    reviewing: [],
    looks: 0,
    dueAt: 0,
    createdAt: 0,
    estimate: { tokens: 0, costUsd: null },
  }),
  dueAt: ({ status, dueAt }) => (status === "running" ? dueAt : null),
  advance,

  commands: {
    plan({ item, state, now }, plan) {
      const status = plan.origin === "schedule" ? "running" : "estimated";
      if (state.createdAt === 0) Object.assign(state, plan, { status, createdAt: now });
      return viewBackfill(item, state);
    },

    move(step, { move, by }) {
      const { state } = step;
      const legal = Object.entries(backfillMoves)
        .filter(([, { from }]) => from.some((status) => status === state.status))
        .map(([name]) => name);
      if (!legal.includes(move)) {
        const detail = `A backfill that is ${state.status} cannot ${move}.`;
        return refuse("conflict", "illegal_move", detail, {
          state: state.status,
          legalMoves: legal,
        });
      }

      step.log(move, null, by);
      Object.assign(state, { status: backfillMoves[move].to, dueAt: step.now, looks: 0 });
      return viewBackfill(step.item, state);
    },

    batchRequested(step, { from, itemIds, skipped }) {
      const { state } = step;
      if (from !== state.requested) return null;

      state.requested += itemIds.length + skipped.length;
      state.skipped.push(...skipped);
      Object.assign(state, { reviewing: itemIds, looks: 0 });
      lookAgain(step);
      return null;
    },
  },
};
