import * as z from "zod";
import { findRequirement } from "../../../adapters/ledger/requirements.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { logFailure } from "../../../adapters/platform/log.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { type Ask, ask, draftOf, revision } from "../../../core/ledger/requirements/ask.ts";
import type { RequirementCommands } from "../../../core/ledger/requirements/commands.ts";
import { budget } from "../../../core/ledger/requirements/envelope.ts";
import {
  type RequirementOrigin,
  requirementAddress,
} from "../../../core/ledger/requirements/requirement.ts";
import { scopeKeyRule } from "../../../core/ledger/requirements/scope.ts";
import { type RequirementView, requirementView } from "../../../core/ledger/requirements/views.ts";
import { line } from "../../../core/ledger/requirements/words.ts";
import { type WakeCommands, wakeAddress } from "../../../core/ledger/runners.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import {
  isRefusal,
  type Receipt,
  type Refusal,
  refuse,
} from "../../../core/platform/api/refusal.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { commandsFor, reachRequirement } from "../reach.ts";

/** A key decides the id, so two requests with one key meet at one item. */
export function idOfKey(projectId: string, key: string): string {
  return derivedId("req", projectId, key);
}

export async function dependencyIds(
  { db }: Scope,
  projectId: string,
  names: string[],
): Promise<string[] | Refusal> {
  const rows = await Promise.all(names.map((name) => findRequirement(db, projectId, name)));
  const unknown = names.filter((_, index) => !rows[index]);
  if (unknown.length === 0) return rows.flatMap((row) => row?.id ?? []);

  const detail = `dependencies: this project has no requirement "${unknown.join('", "')}".`;
  return refuse("unprocessable", "unknown_dependency", detail, { unknown });
}

/** `asked.dependencies` must hold ids. */
export function storeAsk(
  { env, workspace, caller }: Scope,
  projectId: string,
  asked: Ask,
  { issue = null, receipt }: { issue?: RequirementOrigin["issue"]; receipt?: Receipt | undefined },
): Promise<RequirementView | Refusal> {
  const { key = null } = asked;
  const id = key === null ? newId("req") : idOfKey(projectId, key);
  const address = requirementAddress({ workspaceId: workspace.id, projectId, id });
  const order = { ...draftOf(asked), key, issue, by: actorOf(caller) };
  return commandsOf<RequirementCommands>(env, address)("create", order, receipt);
}

export const createRequirement = operation({
  name: "createRequirement",
  method: "POST",
  path: "/requirements",
  summary: "Write a requirement, as a draft",
  rules: ["`key` is not of the form REQ-1.", scopeKeyRule],
  access: authors,
  body: ask.extend({ project: z.string() }),
  reply: requirementView,
  status: 201,
  reach: (context) => reachProject(context, context.body.project),
  async run(context, project) {
    const { body, receipt } = context;
    const dependencies = await dependencyIds(context, project.id, body.dependencies ?? []);
    if (isRefusal(dependencies)) return dependencies;

    return storeAsk(context, project.id, { ...body, dependencies }, { receipt });
  },
});

export const reviseRequirement = operation({
  name: "reviseRequirement",
  method: "PATCH",
  path: "/requirements/{requirement}",
  summary: "Change a requirement; other words or another envelope make it a draft again",
  rules: [scopeKeyRule],
  access: authors,
  body: revision.extend({
    ifRevision: z.string().optional().describe("The revision that you read. If it has moved, 409."),
  }),
  reply: requirementView,
  reach: (context) => reachRequirement(context, context.params.requirement),
  async run(context, found) {
    const { env, caller } = context;
    const { ifRevision, ...body } = context.body;
    const names = body.dependencies;
    const dependencies = names && (await dependencyIds(context, found.row.projectId, names));
    if (isRefusal(dependencies)) return dependencies;

    const send = commandsOf<RequirementCommands>(env, requirementAddress(found.row));
    return send("revise", { changes: { ...body, dependencies }, ifRevision, by: actorOf(caller) });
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
  reach: (context) => commandsFor(context, context.params.requirement),
  async run({ env, workspace, caller, body, receipt }, send) {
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
