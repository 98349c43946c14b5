import { eq } from "drizzle-orm";
import { findAction, soonestAction, storeAction } from "../../../adapters/outbox/records.ts";
import { type ActionRow, actions } from "../../../adapters/outbox/tables.ts";
import { loadWorkspace } from "../../../adapters/platform/workspaces.ts";
import {
  type ActionNews,
  type ActionRequest,
  type ActionStep,
  actionTask,
  type LaneCommands,
  webhookLane,
} from "../../../core/outbox/action.ts";
import { afterWrites } from "../../../core/outbox/pace.ts";
import { afterReport, type Progress, startWithinMs } from "../../../core/outbox/progress.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import type { ItemKind, Turn } from "../platform/kind.ts";

/** A sandbox that is still at work ignores the repeat, and one that was lost starts its readback. */
const dispatchAgainMs = 2000;

interface LaneState {
  /** The one action that a sandbox is working on. */
  current: ActionStep | null;
  dueAt: number | null;
  recentWrites: number[];
  nextWriteAt: number;
}

type LaneTurn = Turn<LaneState>;

const stale = refuse("conflict", "stale_epoch", "The action has moved on.");

async function isPaused({ db, item }: LaneTurn): Promise<boolean> {
  const { deliveryPaused, deletedAt } = await loadWorkspace(db, item.workspaceId);
  return deletedAt !== null || (deliveryPaused && item.key !== webhookLane);
}

function lookNow({ state, now }: LaneTurn): void {
  if (!state.current) state.dueAt = now;
}

/** Reads do not see this turn's writes, so the next action is chosen in a turn of its own. */
function release({ state, now }: LaneTurn): void {
  state.current = null;
  state.dueAt = now + 1;
}

function change(turn: LaneTurn, action: ActionRow, changes: Partial<Progress>): number {
  const step = action.step + 1;
  const changed = { ...changes, step };
  turn.write(turn.db.update(actions).set(changed).where(eq(actions.id, action.id)));
  return step;
}

async function currentAction(turn: LaneTurn, named: ActionStep): Promise<ActionRow | Refusal> {
  if (turn.state.current?.actionId !== named.actionId) return stale;
  const action = await findAction(turn.db, turn.item.workspaceId, named.actionId);
  return action?.step === named.step ? action : stale;
}

async function chooseAction(turn: LaneTurn): Promise<void> {
  const { db, item, state, now } = turn;
  const next = await soonestAction(db, item.workspaceId, item.key, await isPaused(turn));
  const startsAt = next ? Math.max(next.nextAt ?? now, state.nextWriteAt) : null;
  const starts = next && startsAt !== null && startsAt <= now;
  state.current = starts ? { actionId: next.id, step: next.step } : null;
  state.dueAt = startsAt;
}

async function advance(turn: LaneTurn): Promise<void> {
  const { db, item, state, now } = turn;
  const erased = state.current && !(await findAction(db, item.workspaceId, state.current.actionId));
  if (!state.current || erased) await chooseAction(turn);
  if (!state.current) return;

  const { actionId, step } = state.current;
  const order = { sandbox: `lane/${item.key}`, key: `${actionId}/${step}` };
  turn.dispatch(actionTask, { ...order, payload: state.current });
  state.dueAt = now + dispatchAgainMs;
}

function tellAsker(turn: LaneTurn, action: ActionRow, next: Progress, step: number): void {
  const unchanged = next.status === action.status && next.nextAt !== null;
  if (!action.asker || next.status === "pending" || unchanged) return;

  const { status, reason, copies } = next;
  const data: ActionNews = { actionId: action.id, status, reason, copies, tag: action.asker.tag };
  turn.tell(action.asker.item, { id: `${action.id}/${step}`, name: "action_settled", data });
}

/** A connection's item. It sends that connection's actions one at a time, at the forge's pace. */
export const actionsKind: ItemKind<LaneState, LaneCommands> = {
  names: ["connection"],
  initial: () => ({ current: null, dueAt: null, recentWrites: [], nextWriteAt: 0 }),
  absorb: lookNow,
  dueAt: ({ dueAt }) => dueAt,
  advance,

  commands: {
    lookAgain(turn) {
      lookNow(turn);
      return null;
    },

    async beginAction(turn, { cost, ...named }) {
      const { state, now } = turn;
      const [action, paused] = await Promise.all([currentAction(turn, named), isPaused(turn)]);
      if (isRefusal(action)) return action;
      if (action.status !== "pending") return stale;
      if (paused) return refuse("conflict", "delivery_paused", "Delivery is paused.");

      const { recent, nextWriteAt } = afterWrites(state.recentWrites, cost, now);
      Object.assign(state, { recentWrites: recent, nextWriteAt });
      const sending = { status: "sending", sends: action.sends + 1, sentAt: now } as const;
      const step = change(turn, action, sending);
      return { step, sendBy: now + startWithinMs };
    },

    async reportAction(turn, { report, ...named }) {
      const { state, now } = turn;
      const action = await currentAction(turn, named);
      if (isRefusal(action)) return action;

      const next = afterReport(action, report, now);
      tellAsker(turn, action, next, change(turn, action, next));
      if (next.reason === "rate_limited" && turn.item.key !== webhookLane) {
        state.nextWriteAt = Math.max(state.nextWriteAt, next.nextAt ?? now);
      }
      release(turn);
      return null;
    },

    async retryAction(turn, { actionId }) {
      const action = await findAction(turn.db, turn.item.workspaceId, actionId);
      if (!action) return notFound("action", actionId);

      const again = { nextAt: turn.now, stalls: 0, settledAt: null };
      const readable = action.status === "unconfirmed" && action.order.type !== "webhook";
      if (action.status !== "failed" && !readable) {
        const detail = `The action is ${action.status}. Sending it again could repeat it.`;
        return refuse("conflict", "action_not_retryable", detail, { actionStatus: action.status });
      }
      if (turn.state.current?.actionId === actionId) return null;

      change(turn, action, readable ? again : { ...again, status: "pending", sends: 0 });
      if (!turn.state.current) release(turn);
      return null;
    },
  },
};

/** Puts an action in the outbox, in the turn's own batch. Returns its id, if its key is new. */
export function queueAction(turn: Turn<unknown>, request: ActionRequest): string {
  const source = { workspaceId: turn.item.workspaceId, now: turn.now, item: turn.item };
  const { id, lane, statements } = storeAction(turn.db, source, request);
  turn.write(...statements);
  turn.tell(lane, { id, name: "action_queued", data: null });
  return id;
}
