import * as z from "zod";
import { addressOf, findItem } from "../../../adapters/platform/items.ts";
import { type CommandSender, commandsOf } from "../../../adapters/platform/objects.ts";
import { findObservation } from "../../../adapters/review/examine/observations.ts";
import type { ObservationRow } from "../../../adapters/review/examine/tables.ts";
import {
  deleteMark,
  findMark,
  markOf,
  pageOfMarks,
  viewMark,
} from "../../../adapters/review/feedback/corrections.ts";
import { observationMarks } from "../../../adapters/review/feedback/tables.ts";
import { workKind } from "../../../core/forges/record.ts";
import { actorOf, admins, authors } from "../../../core/platform/access.ts";
import { notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { feedbackLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import type { FeedbackCommands } from "../../../core/review/feedback/commands.ts";
import { markView } from "../../../core/review/feedback/view.ts";
import { audit, operation, type Scope } from "../../platform/operation.ts";
import { readsScanProblems } from "../examine/observations.ts";

export const correctionReason = z
  .string()
  .trim()
  .min(1)
  .max(feedbackLimits.reasonCharacters)
  .overwrite(mask);

interface Marked {
  observation: ObservationRow;
  /** Null for a scan's observation, on which no feedback rests. */
  send: CommandSender<FeedbackCommands> | null;
}

async function reachObservation(
  { env, db, workspace }: Scope,
  id: string,
): Promise<Marked | Refusal> {
  const observation = await findObservation({ env, db }, workspace.id, id);
  const item = observation && (await findItem(db, workspace.id, observation.itemId));
  if (!observation || !item) return notFound("observation", id);

  const isWork = workKind.safeParse(item.kind).success;
  return { observation, send: isWork ? commandsOf<FeedbackCommands>(env, addressOf(item)) : null };
}

export const markIncorrect = operation({
  name: "markIncorrect",
  method: "PUT",
  path: "/observations/{id}/mark",
  summary: "Mark an observation incorrect, and quietly retract the feedback that rests on it",
  access: admins,
  body: z.strictObject({
    reason: correctionReason,
  }),
  reply: markView,
  reach: (context) => reachObservation(context, context.params.id),
  async run(context, reached) {
    const { db, params, body, caller, now, commit } = context;
    const { observation, send } = reached;
    if (send)
      return send("markObservation", { ...body, observationId: params.id, by: actorOf(caller) });

    const earlier = await findMark(db, params.id);
    if (earlier) return viewMark(earlier);
    const mark = markOf(observation, { ...body, markedBy: caller.id, createdAt: now });
    const stored = db.insert(observationMarks).values(mark).onConflictDoNothing();
    return commit([stored, audit(context, "observation.marked", params.id)], viewMark(mark));
  },
});

export const unmarkIncorrect = operation({
  name: "unmarkIncorrect",
  method: "DELETE",
  path: "/observations/{id}/mark",
  summary: "Undo a mark, and restore the feedback that it retracted",
  access: admins,
  reply: z.null(),
  reach: (context) => reachObservation(context, context.params.id),
  async run(context, reached) {
    const { db, params, caller, commit } = context;
    const { send } = reached;
    if (send) return send("unmarkObservation", { observationId: params.id, by: actorOf(caller) });

    if (!(await findMark(db, params.id))) return notFound("mark", params.id);
    const removal = deleteMark(db, params.id);
    return commit([removal, audit(context, "observation.unmarked", params.id)], null);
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
  async run(context) {
    const { db, workspace, query } = context;
    return mapPage(
      await pageOfMarks(db, workspace.id, readsScanProblems(context), query),
      viewMark,
    );
  },
});
