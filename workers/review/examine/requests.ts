import * as z from "zod";
import { forgeFor } from "../../../adapters/forges/connections.ts";
import { reachItem } from "../../../adapters/forges/items.ts";
import { addressOf } from "../../../adapters/platform/items.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { reviewPolicy } from "../../../adapters/review/practices/practices.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { addressOfRecord, type WorkRecord, workKind } from "../../../core/forges/record.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import type { ItemAddress } from "../../../core/platform/item.ts";
import type { WorkCommands } from "../../../core/review/intake/state.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";

export const requestOptions = z.strictObject({
  practices: z.array(z.string()).min(1).optional().describe("Only these, even if they are off."),
  force: z.boolean().optional().describe("Measure again even what is unchanged."),
  silent: z.boolean().optional().describe("Record observations, and give no feedback."),
});

export const requestOutcome = z.object({
  itemId: z.string(),
  reviewId: z.string().nullable(),
  reason: z.string().nullable().describe("Why no review has started, or not yet."),
});

export async function checkPracticeNames(
  { db, workspace }: Scope,
  projectId: string | null,
  named: string[] | undefined,
): Promise<Refusal | null> {
  if (!named) return null;

  const { practices } = await reviewPolicy(db, workspace.id, projectId, named);
  const unknown = named.find((name) => !practices.some(({ practice }) => practice === name));
  return unknown === undefined ? null : notFound("practice", unknown);
}

const target = requestOptions.extend({
  item: z.string().optional().describe("An item's id."),
  project: z.string().optional().describe("With `pullRequest` or `issue`, in place of `item`."),
  pullRequest: z.int().positive().optional(),
  issue: z.int().positive().optional(),
});

async function findWork(
  scope: Scope,
  { item: itemId, project: projectName, pullRequest, issue }: z.infer<typeof target>,
): Promise<{ address: ItemAddress; record?: WorkRecord } | Refusal> {
  if (itemId !== undefined) {
    const item = await reachItem(scope, itemId);
    if (isRefusal(item)) return item;
    if (workKind.safeParse(item.kind).success) return { address: addressOf(item) };
    return refuse("unprocessable", "item_not_reviewable", `A ${item.kind} is not reviewed.`);
  }

  const number = pullRequest ?? issue;
  if (projectName === undefined || number === undefined) {
    const detail = "item: give an item's id, or a `project` with a `pullRequest` or an `issue`.";
    return refuse("invalid", "invalid_request", detail);
  }
  const project = await reachProject(scope, projectName);
  if (isRefusal(project)) return project;

  const forge = await forgeFor(scope.env, scope.db, project);
  const kind = pullRequest ? "pull_request" : "issue";
  const record = isForgeFailure(forge) ? forge : await forge.work({ kind, number });
  if (isForgeFailure(record)) return forgeRefusal(record);
  const place = { workspaceId: scope.workspace.id, projectId: project.id };
  return { address: addressOfRecord(place, record), record };
}

export const requestReview = operation({
  name: "requestReview",
  method: "POST",
  path: "/reviews",
  summary: "Review an item now, reusing what is unchanged",
  rules: ["Give an `item`, or a `project` with a `pullRequest` or an `issue`."],
  access: authors,
  body: target,
  reply: requestOutcome,
  status: 202,
  async run(context) {
    const work = await findWork(context, context.body);
    if (isRefusal(work)) return work;
    const { practices, force, silent } = context.body;
    const unknown = await checkPracticeNames(context, work.address.projectId, practices);
    if (unknown) return unknown;

    const request = { record: work.record, practices, force, silent, by: actorOf(context.caller) };
    const send = commandsOf<WorkCommands>(context.env, work.address);
    return send("requestReview", { ...request, origin: "request" }, context.receipt);
  },
});
