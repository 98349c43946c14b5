import { findAction, readSlot } from "../../../adapters/outbox/records.ts";
import type { ActionRow } from "../../../adapters/outbox/tables.ts";
import { setbackOf, tooLate } from "../../../adapters/outbox/write.ts";
import { logFailure } from "../../../adapters/platform/log.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { isForgeFailure } from "../../../core/forges/failure.ts";
import {
  type ActionReport,
  type ActionStep,
  actionTask,
  type Copy,
  type GateCommands,
  hasLanded,
  type RelayCommands,
  relayAddress,
} from "../../../core/outbox/action.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { handleTask, type TaskContext } from "../platform/handler.ts";
import { type Destination, destinationOf } from "./destination.ts";

type Preparation = { earlier: Copy | undefined } | ActionReport;

/** Lets the item that asked check everything again, with the work as the forge has it now. */
async function passGate(
  { env }: TaskContext,
  { id, asker, copies }: ActionRow,
  { forge }: Destination,
): Promise<ActionReport | null> {
  if (!asker?.gated) return null;

  const ask = commandsOf<GateCommands>(env, asker.item);
  const question = { actionId: id, tag: asker.tag, copies };
  let clearance = await ask("clearAction", { ...question, seen: null });
  if (clearance.answer === "look" && forge) {
    const seen = await forge.work(clearance.at);
    if (isForgeFailure(seen)) return { result: "refused", ...setbackOf(seen) };
    clearance = await ask("clearAction", { ...question, seen });
  }
  if (clearance.answer === "send") return null;
  return { result: "withheld", reason: "reason" in clearance ? clearance.reason : "not_cleared" };
}

async function prepare(
  context: TaskContext,
  action: ActionRow,
  destination: Destination,
): Promise<Preparation> {
  const { overtaken, copy } = await readSlot(context.db, action);
  if (overtaken) return { result: "withheld", reason: "superseded" };
  if (action.order.type === "comment" && action.order.editOnly && !copy) {
    return { result: "withheld", reason: "nothing_to_edit" };
  }
  return (await passGate(context, action, destination)) ?? { earlier: copy };
}

async function carryOut(context: TaskContext, { actionId, step }: ActionStep): Promise<void> {
  const { env, db, workspaceId } = context;
  const action = await findAction(db, workspaceId, actionId);
  const begunByLostSandbox = action?.status === "sending" && action.step === step + 1;
  if (!action || (action.step !== step && !begunByLostSandbox)) return;

  const relay = commandsOf<RelayCommands>(env, relayAddress(workspaceId, action.lane));
  const tell = async (report: ActionReport, at = action.step): Promise<void> => {
    await relay("reportAction", { actionId, step: at, report });
  };
  const unsent = action.status === "pending";

  // Nothing has been sent when this fails, and the relay must go on to its other actions.
  let destination: Destination;
  let prepared: Preparation;
  try {
    const opened = await destinationOf(context, action);
    if ("reason" in opened)
      return await tell({ result: unsent ? "refused" : "unknown", ...opened });
    destination = opened;
    prepared = unsent
      ? await prepare(context, action, destination)
      : await destination.readBack(hasLanded(action.status));
  } catch (error) {
    logFailure("action.not_prepared", error, { workspaceId, actionId });
    const setback = { reason: "fault", detail: "Assay could not prepare it.", retryAfterMs: 0 };
    return tell({ result: unsent ? "refused" : "unknown", ...setback });
  }
  if ("result" in prepared) return tell(prepared);

  const begun = await relay("beginAction", { actionId, step, cost: destination.cost });
  if (isRefusal(begun)) {
    return tell({ result: "refused", reason: begun.code, detail: begun.detail, retryAfterMs: 0 });
  }
  const mayStart = (): boolean => Date.now() <= begun.sendBy;
  const report = mayStart() ? await destination.write(prepared.earlier, mayStart) : tooLate;
  await tell(report, begun.step);
}

/** The relay goes on to its other actions, and this one waits for a person's retry. */
async function giveUp(
  { env, db, workspaceId }: TaskContext,
  { actionId }: ActionStep,
  detail: string,
): Promise<void> {
  const action = await findAction(db, workspaceId, actionId);
  if (!action) return;

  const result = action.status === "pending" ? "refused" : "unknown";
  const relay = commandsOf<RelayCommands>(env, relayAddress(workspaceId, action.lane));
  await relay("reportAction", {
    actionId,
    step: action.step,
    report: { result, reason: "fault", detail, retryAfterMs: null },
  });
}

export const actionsTasks = [handleTask(actionTask, carryOut, { giveUp })];
