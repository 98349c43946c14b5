import type * as z from "zod";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import {
  attemptProgress,
  checkpointReport,
  failureReport,
  finishReport,
  handBackReport,
  heartbeatReport,
} from "../../../core/ledger/attempts/reports.ts";
import type { ReportCommands } from "../../../core/ledger/requirements/commands.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { actorOf } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import type { CommandInput } from "../../../core/platform/item.ts";
import { operation } from "../../platform/operation.ts";
import { reachAttempt } from "./read.ts";

/** A route that passes an attempt's own report to its requirement, under the attempt's epoch. */
function report<Name extends keyof ReportCommands, Body extends z.infer<typeof heartbeatReport>>(
  command: Name,
  route: string,
  body: z.ZodType<Body>,
  summary: string,
) {
  return operation({
    name: `${command}Attempt`,
    method: "POST",
    path: `/attempts/{attempt}/${route}` as "/attempts/{attempt}",
    summary,
    access: ["attempt"],
    body,
    reply: attemptProgress,
    async run(context) {
      const attempt = await reachAttempt(context, context.params.attempt);
      if (isRefusal(attempt)) return attempt;

      const { epoch = attempt.epoch, ...reported } = context.body;
      const input = { attemptId: attempt.id, epoch, by: actorOf(context.caller), report: reported };
      const address = requirementAddress({ ...attempt, id: attempt.requirementId });
      const send = commandsOf<ReportCommands>(context.env, address);
      return send(command, input as CommandInput<ReportCommands[Name]>, context.receipt);
    },
  });
}

export const reportOperations = [
  report("heartbeat", "heartbeat", heartbeatReport, "Renew the lease"),
  report("checkpoint", "checkpoints", checkpointReport, "Record a step, and renew the lease"),
  report("finish", "finish", finishReport, "End the attempt with the agent's own claims"),
  report("handBack", "hand-back", handBackReport, "Give the work back for another runner to take"),
  report("fail", "fail", failureReport, "End the attempt as failed, which blocks the requirement"),
];
