import {
  actionGone,
  changeAction,
  findAction,
  isOpen,
  laneReading,
  storeAction,
} from "../../../adapters/outbox/records.ts";
import type { ActionRow, OpenAction } from "../../../adapters/outbox/tables.ts";
import { read, readAll } from "../../../adapters/platform/database.ts";
import type { Workspace } from "../../../adapters/platform/tables.ts";
import { workspaceReading } from "../../../adapters/platform/workspaces.ts";
import {
  type ActionNews,
  type ActionRequest,
  type ActionStep,
  actionTask,
  type RelayCommands,
  webhookRelay,
} from "../../../core/outbox/action.ts";
import { afterWrites } from "../../../core/outbox/pace.ts";
import { afterReport, type Progress, startWithinMs } from "../../../core/outbox/progress.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { untilAnswered } from "../platform/deadlines.ts";
import type { ItemKind, LocalValues, Step } from "../platform/kind.ts";

/** A sandbox that is still at work ignores the repeat, and one that was lost starts its readback. */
const send = untilAnswered(actionTask, { firstMs: 2000 });

interface RelayState {
  /** The one action that a sandbox is working on. */
  current: ActionStep | null;
  /** Whether no other action was waiting when it was chosen, and none has come since. */
  alone?: boolean;
  dueAt: number | null;
  recentWrites: number[];
  nextWriteAt: number;
}

type RelayStep = Step<RelayState>;

const stale = refuse("conflict", "stale_epoch", "The action has moved on.");

/** Each relay's action as it last read or wrote it. A trigger refuses a change to an older step. */
const remembered = new WeakMap<LocalValues, ActionRow>();

function isPaused({ item }: RelayStep, { deliveryPaused, deletedAt }: Workspace): boolean {
  return deletedAt !== null || (deliveryPaused && item.key !== webhookRelay);
}

function change(step: RelayStep, action: ActionRow, changes: Partial<Progress>): number {
  step.write(...changeAction(step.db, action, changes));
  step.refuseOn(actionGone, stale);
  return action.step + 1;
}

async function currentAction(step: RelayStep, named: ActionStep): Promise<OpenAction | Refusal> {
  if (step.state.current?.actionId !== named.actionId) return stale;

  const known = remembered.get(step.local);
  const action =
    known?.id === named.actionId && known.step === named.step
      ? known
      : await findAction(step.db, step.item.workspaceId, named.actionId);
  return isOpen(action) && action.step === named.step ? action : stale;
}

async function chooseAction(step: RelayStep): Promise<void> {
  const { db, item, state, local, now } = step;
  const lane = (readbacksOnly: boolean) =>
    laneReading(db, item.workspaceId, item.key, readbacksOnly);
  const [workspace, any] = await readAll(db, workspaceReading(db, item.workspaceId), lane(false));
  const { soonest: next } = isPaused(step, workspace) ? await read(db, lane(true)) : any;
  const startsAt = next ? Math.max(next.nextAt, state.nextWriteAt) : null;
  const starts = next && startsAt !== null && startsAt <= now;
  if (starts) remembered.set(local, next);
  state.current = starts ? { actionId: next.id, step: next.step } : null;
  state.alone = !any.crowded;
  state.dueAt = startsAt;
}

async function advance(step: RelayStep): Promise<void> {
  const { db, item, state } = step;
  const erased = state.current && !(await findAction(db, item.workspaceId, state.current.actionId));
  if (!state.current || erased) await chooseAction(step);
  if (!state.current) return;

  const { current } = state;
  const order = { sandbox: `lane/${item.key}`, key: `${current.actionId}/${current.step}` };
  state.dueAt = send(step, { ...order, payload: current });
}

function lookNow({ state, now }: RelayStep): void {
  state.alone = false;
  if (!state.current) state.dueAt = now;
}

/** Reads do not see this step's writes, so the next action is chosen in a step of its own. */
function release({ state, now }: RelayStep): void {
  state.current = null;
  state.dueAt = state.alone ? null : now + 1;
}

function tellAsker(step: RelayStep, action: ActionRow, next: Progress, at: number): void {
  const unchanged = next.status === action.status && next.nextAt !== null;
  if (!action.asker || next.status === "pending" || unchanged) return;

  const { status, reason, copies } = next;
  const data: ActionNews = { actionId: action.id, status, reason, copies, tag: action.asker.tag };
  step.tell(action.asker.item, { id: `${action.id}/${at}`, name: "action_settled", data });
}

/** A connection's item. It sends that connection's actions one at a time, at the forge's pace. */
export const actionsKind: ItemKind<RelayState, RelayCommands> = {
  names: ["connection"],
  initial: () => ({ current: null, dueAt: null, recentWrites: [], nextWriteAt: 0 }),
  absorb: lookNow,
  isPrompt: () => true,
  dueAt: ({ dueAt }) => dueAt,
  advance,

  commands: {
    lookAgain(step) {
      lookNow(step);
      return null;
    },

    async beginAction(step, { cost, ...named }) {
      const { db, item, state, now } = step;
      const [action, workspace] = await Promise.all([
        currentAction(step, named),
        step.settings(workspaceReading(db, item.workspaceId)),
      ]);
      if (isRefusal(action)) return action;
      if (action.status !== "pending") return stale;
      if (isPaused(step, workspace))
        return refuse("conflict", "delivery_paused", "Delivery is paused.");

      const { recent, nextWriteAt } = afterWrites(state.recentWrites, cost, now);
      Object.assign(state, { recentWrites: recent, nextWriteAt });
      const sending = { status: "sending", sends: action.sends + 1, sentAt: now } as const;
      const at = change(step, action, sending);
      remembered.set(step.local, { ...action, ...sending, step: at });
      return { step: at, sendBy: now + startWithinMs };
    },

    async reportAction(step, { report, ...named }) {
      const { state, now } = step;
      const action = await currentAction(step, named);
      if (isRefusal(action)) return action;

      remembered.delete(step.local);
      const next = afterReport(action, report, now);
      tellAsker(step, action, next, change(step, action, next));
      if (next.reason === "rate_limited" && step.item.key !== webhookRelay) {
        state.nextWriteAt = Math.max(state.nextWriteAt, next.nextAt ?? now);
      }
      if (next.nextAt !== null) state.alone = false;
      release(step);
      return null;
    },

    async retryAction(step, { actionId }) {
      const action = await findAction(step.db, step.item.workspaceId, actionId);
      if (!action) return notFound("action", actionId);

      const again = { nextAt: step.now, stalls: 0, settledAt: null };
      const readable = action.status === "unconfirmed" && action.order.type !== "webhook";
      if (action.status !== "failed" && !readable) {
        const detail = `The action is ${action.status}. Sending it again could repeat it.`;
        return refuse("conflict", "action_not_retryable", detail, { actionStatus: action.status });
      }
      if (step.state.current?.actionId === actionId) return null;

      change(step, action, readable ? again : { ...again, status: "pending", sends: 0 });
      step.state.alone = false;
      if (!step.state.current) release(step);
      return null;
    },
  },
};

/** Puts an action in the outbox, in the step's own batch. Returns its id, if its key is new. */
export function queueAction(step: Step<unknown>, request: ActionRequest): string {
  const source = { workspaceId: step.item.workspaceId, now: step.now, item: step.item };
  const { id, relay, statements } = storeAction(step.db, source, request);
  step.write(...statements);
  step.tell(relay, { id, name: "action_queued", data: null });
  return id;
}
