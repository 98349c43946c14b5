import { forgeFor, serviceOfProject } from "../../../adapters/forges/connections.ts";
import { sendNotice } from "../../../adapters/outbox/notices.ts";
import { readBack } from "../../../adapters/outbox/readback.ts";
import type { ActionRow } from "../../../adapters/outbox/tables.ts";
import { setbackOf, writeToForge } from "../../../adapters/outbox/write.ts";
import { isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import type { ActionReport, Copy, Setback } from "../../../core/outbox/action.ts";
import type { WriteCost } from "../../../core/outbox/pace.ts";
import type { TaskContext } from "../platform/handler.ts";

/** Where one action goes. */
export interface Destination {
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

export async function destinationOf(
  context: TaskContext,
  { id, order, copies, projectId }: ActionRow,
): Promise<Destination | Setback> {
  if (order.type === "webhook") return receiver(context, id, order.payload);

  const { env, db } = context;
  const [forge, service] = await Promise.all([
    forgeFor(env, db, projectId ?? ""),
    serviceOfProject(db, projectId),
  ]);
  if (isForgeFailure(forge)) return setbackOf(forge);
  if (!service) {
    return { reason: "unsupported", detail: "The connection was removed.", retryAfterMs: null };
  }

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
