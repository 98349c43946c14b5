import { notConnected, repositoryOn } from "../../../adapters/forges/connections.ts";
import { serviceOf } from "../../../adapters/forges/services/index.ts";
import { sendNotice } from "../../../adapters/outbox/notices.ts";
import { readBack } from "../../../adapters/outbox/readback.ts";
import { type Errand, errandReading, findAction } from "../../../adapters/outbox/records.ts";
import type { OpenAction } from "../../../adapters/outbox/tables.ts";
import { setbackOf, tooLate, writeToForge } from "../../../adapters/outbox/write.ts";
import { read } from "../../../adapters/platform/database.ts";
import { logFailure } from "../../../adapters/platform/log.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import {
  type ActionReport,
  type ActionStep,
  actionTask,
  type Copy,
  type GateCommands,
  hasLanded,
  type RelayCommands,
  relayAddress,
  type Setback,
} from "../../../core/outbox/action.ts";
import type { WriteCost } from "../../../core/outbox/pace.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { handleTask, type TaskContext } from "../platform/handler.ts";

/** Where one action goes. */
interface Destination {
  forge: Forge | null;
  cost: WriteCost;
  write(earlier: Copy | undefined, mayStart: () => boolean): Promise<ActionReport>;
  readBack(acknowledged: boolean): Promise<ActionReport>;
}

/** Slack, the strictest receiver that notices are made for, takes one message a second. */
const webhookCost: WriteCost = { writes: 1, allowance: { perMinute: 60, perHour: null } };

const noReadback: ActionReport = {
  result: "unknown",
  reason: "no_readback",
  detail: "The receiver did not confirm it, and a webhook cannot be read back.",
  retryAfterMs: null,
};

function receiver(
  { env, db, workspaceId }: TaskContext,
  id: string,
  payload: unknown,
): Destination {
  return {
    forge: null,
    cost: webhookCost,
    readBack: async () => noReadback,
    async write() {
      const answer = await sendNotice(env, db, workspaceId, payload, id);
      if (answer === "sent") return { result: "landed", copies: {} };
      if (answer === "unknown") return noReadback;
      const retryAfterMs = answer.retry ? 0 : null;
      return { result: "refused", reason: "refused", detail: answer.refused, retryAfterMs };
    },
  };
}

async function destinationOf(
  context: TaskContext,
  { action: { id, order, copies }, place }: Errand,
): Promise<Destination | Setback> {
  if (order.type === "webhook") return receiver(context, id, order.payload);

  if (!place.project || !place.connection) return setbackOf(notConnected);

  const forge = await repositoryOn(context.env, context.db, place.connection, place.project);
  const service = serviceOf(place.connection.forge);
  const apart = order.type === "notes" && !service.notesTogether;
  const action = { id, order, copies };
  return {
    forge,
    cost: { writes: apart ? Math.max(order.notes.length, 1) : 1, allowance: service.allowance },
    readBack: (acknowledged) => readBack(forge, action, acknowledged),
    async write(earlier, mayStart) {
      const report = await writeToForge(forge, action, earlier, mayStart);
      if (order.type !== "notes" || report.result !== "landed") return report;

      // A forge does not say which ids it gave to notes that were posted together.
      const listed = await readBack(forge, action, true);
      return "copies" in listed ? { result: "landed", copies: listed.copies } : report;
    },
  };
}

type Preparation = { earlier: Copy | undefined } | ActionReport;

/** Lets the item that asked check everything again, with the work as the forge has it now. */
async function passGate(
  { env }: TaskContext,
  { id, asker, copies, order }: OpenAction,
  { forge }: Destination,
): Promise<ActionReport | null> {
  if (!asker?.gated) return null;

  const ask = commandsOf<GateCommands>(env, asker.item);
  const question = { actionId: id, tag: asker.tag, copies };
  // Notes are not cleared without a look, so it comes before the question.
  const first =
    order.type === "notes"
      ? await forge?.work({ kind: "pull_request", number: order.number })
      : null;
  let clearance = await ask("clearAction", {
    ...question,
    seen: first && !isForgeFailure(first) ? first : null,
  });
  if (clearance.answer === "look" && forge) {
    const seen = first ?? (await forge.work(clearance.at));
    if (isForgeFailure(seen)) return { result: "refused", ...setbackOf(seen) };
    clearance = await ask("clearAction", { ...question, seen });
  }
  if (clearance.answer === "send") return null;
  return { result: "withheld", reason: "reason" in clearance ? clearance.reason : "not_cleared" };
}

async function prepare(
  context: TaskContext,
  { action, overtaken, copy }: Errand,
  destination: Destination,
): Promise<Preparation> {
  if (overtaken) return { result: "withheld", reason: "superseded" };
  if (action.order.type === "comment" && action.order.editOnly && !copy) {
    return { result: "withheld", reason: "nothing_to_edit" };
  }
  return (await passGate(context, action, destination)) ?? { earlier: copy };
}

async function carryOut(context: TaskContext, { actionId, step }: ActionStep): Promise<void> {
  const { env, db, workspaceId } = context;
  const errand = await read(db, errandReading(db, workspaceId, actionId));
  if (!errand) return;

  const { action } = errand;
  const begunByLostSandbox = action.status === "sending" && action.step === step + 1;
  if (action.step !== step && !begunByLostSandbox) return;

  const relay = commandsOf<RelayCommands>(env, relayAddress(workspaceId, action.lane));
  const tell = async (report: ActionReport, at = action.step): Promise<void> => {
    await relay("reportAction", { actionId, step: at, report });
  };
  const unsent = action.status === "pending";

  // Nothing has been sent when this fails, and the relay must go on to its other actions.
  let destination: Destination;
  let prepared: Preparation;
  try {
    const opened = await destinationOf(context, errand);
    if ("reason" in opened)
      return await tell({ result: unsent ? "refused" : "unknown", ...opened });
    destination = opened;
    prepared = unsent
      ? await prepare(context, errand, destination)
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
