import * as z from "zod";
import { logFailure } from "../../../adapters/platform/log.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { revision } from "../../../core/ledger/requirements/ask.ts";
import type { RequirementCommands } from "../../../core/ledger/requirements/commands.ts";
import { budget } from "../../../core/ledger/requirements/envelope.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { requirementView } from "../../../core/ledger/requirements/views.ts";
import { line } from "../../../core/ledger/requirements/words.ts";
import { type WakeCommands, wakeAddress } from "../../../core/ledger/runners.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { operation } from "../../platform/operation.ts";
import { dependencyIds } from "./create.ts";
import { commandsFor, reachRequirement } from "./reach.ts";

export const reviseRequirement = operation({
  name: "reviseRequirement",
  method: "PATCH",
  path: "/requirements/{requirement}",
  summary: "Change a requirement; other words or another envelope make it a draft again",
  access: authors,
  body: revision,
  reply: requirementView,
  async run(context) {
    const { env, caller, body } = context;
    const found = await reachRequirement(context, context.params.requirement);
    if (isRefusal(found)) return found;
    const names = body.dependencies;
    const dependencies = names && (await dependencyIds(context, found.row.projectId, names));
    if (isRefusal(dependencies)) return dependencies;

    const send = commandsOf<RequirementCommands>(env, requirementAddress(found.row));
    return send("revise", { changes: { ...body, dependencies }, by: actorOf(caller) });
  },
});

export const approveRequirement = operation({
  name: "approveRequirement",
  method: "POST",
  path: "/requirements/{requirement}/approve",
  summary: "Freeze a draft's words and envelope, and offer it to runners",
  access: authors,
  body: z.strictObject({
    digest: z.string().optional().describe("The digest that you read. If it has moved, 409."),
  }),
  reply: requirementView,
  async run(context) {
    const { env, workspace, caller, body, receipt } = context;
    const send = await commandsFor(context, context.params.requirement);
    if (isRefusal(send)) return send;
    const approved = await send("approve", { ...body, by: actorOf(caller) }, receipt);
    if (isRefusal(approved)) return approved;

    const runners = wakeAddress({ workspaceId: workspace.id, projectId: approved.projectId });
    await commandsOf<WakeCommands>(env, runners)("wake", null).catch((error: unknown) =>
      logFailure("runners.not_woken", error, { projectId: approved.projectId }),
    );
    return approved;
  },
});

function decision(move: "retry" | "withdraw", summary: string) {
  return operation({
    name: `${move}Requirement`,
    method: "POST",
    path: `/requirements/{requirement}/${move}`,
    summary,
    access: authors,
    body: z.strictObject({ reason: line.overwrite(mask) }),
    reply: requirementView,
    async run(context) {
      const { caller, body, receipt } = context;
      const send = await commandsFor(context, context.params.requirement);
      return isRefusal(send) ? send : send(move, { ...body, by: actorOf(caller) }, receipt);
    },
  });
}

export const retryRequirement = decision(
  "retry",
  "Offer blocked or refused work again; the next packet carries the reason",
);

export const withdrawRequirement = decision(
  "withdraw",
  "Take a requirement off the board, and stop its attempt",
);

export const raiseBudget = operation({
  name: "raiseBudget",
  method: "POST",
  path: "/requirements/{requirement}/budget",
  summary: "Raise an approved requirement's caps; the act is audited",
  access: authors,
  body: budget.partial().extend({ reason: line.overwrite(mask) }),
  reply: requirementView,
  async run(context) {
    const { reason, ...caps } = context.body;
    const send = await commandsFor(context, context.params.requirement);
    if (isRefusal(send)) return send;
    return send("raiseBudget", { caps, reason, by: actorOf(context.caller) }, context.receipt);
  },
});
