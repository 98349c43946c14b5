import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { type CommandSender, commandsOf } from "../../adapters/platform/objects.ts";
import { observationMarks } from "../../adapters/records/feedback/tables.ts";
import { viewMark } from "../../adapters/records/feedback/view.ts";
import { items } from "../../adapters/records/items/tables.ts";
import { readPage } from "../../adapters/records/paging.ts";
import { observations } from "../../adapters/records/reviews/tables.ts";
import { mapPage, pageOf, pageQuery } from "../../core/api/page.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/api/refusal.ts";
import type { FeedbackCommands } from "../../core/feedback/commands.ts";
import { markView } from "../../core/feedback/view.ts";
import { feedbackLimits } from "../../core/limits/feedback.ts";
import { workKind } from "../../core/work/record.ts";
import { actorOf, admins, authors } from "../../core/workspaces/access.ts";
import { operation, type Scope } from "../api/operation.ts";

async function itemOf(
  { env, db, workspace }: Scope,
  observationId: string,
): Promise<CommandSender<FeedbackCommands> | Refusal> {
  const { workspaceId, projectId, kind, key } = items;
  const address = await db
    .select({ workspaceId, projectId, kind, key })
    .from(observations)
    .innerJoin(items, eq(items.id, observations.itemId))
    .where(and(eq(observations.id, observationId), eq(observations.workspaceId, workspace.id)))
    .get();
  if (!address) return notFound("observation", observationId);
  if (!workKind.safeParse(address.kind).success) {
    const detail = "A scan's observations give no feedback, so there is nothing to retract.";
    return refuse("unprocessable", "observation_of_scan", detail);
  }
  return commandsOf<FeedbackCommands>(env, address);
}

export const markIncorrect = operation({
  name: "markIncorrect",
  method: "PUT",
  path: "/observations/{id}/mark",
  summary: "Mark an observation incorrect, and quietly retract the feedback that rests on it",
  access: admins,
  body: z.strictObject({ reason: z.string().trim().min(1).max(feedbackLimits.reasonCharacters) }),
  reply: markView,
  async run(context) {
    const { params, body, caller } = context;
    const send = await itemOf(context, params.id);
    const mark = { observationId: params.id, reason: body.reason, by: actorOf(caller) };
    return isRefusal(send) ? send : send("markObservation", mark);
  },
});

export const unmarkIncorrect = operation({
  name: "unmarkIncorrect",
  method: "DELETE",
  path: "/observations/{id}/mark",
  summary: "Undo a mark, and restore the feedback that it retracted",
  access: admins,
  reply: z.null(),
  async run(context) {
    const { params, caller } = context;
    const send = await itemOf(context, params.id);
    const mark = { observationId: params.id, by: actorOf(caller) };
    return isRefusal(send) ? send : send("unmarkObservation", mark);
  },
});

export const listMarks = operation({
  name: "listMarks",
  method: "GET",
  path: "/marks",
  summary: "List the observations that are marked incorrect",
  access: authors,
  query: pageQuery.extend({ item: z.string().optional() }),
  reply: pageOf(markView),
  async run({ db, workspace, query }) {
    const where = and(
      eq(observationMarks.workspaceId, workspace.id),
      query.item === undefined ? undefined : eq(observationMarks.itemId, query.item),
    );
    const listing = { where, by: ["createdAt" as const, "observationId" as const] };
    return mapPage(await readPage(db, observationMarks, listing, query), viewMark);
  },
});
