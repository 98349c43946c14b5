import * as z from "zod";
import { pageOfHistories } from "../../../adapters/ledger/board.ts";
import { attemptView, viewAttempt } from "../../../core/ledger/attempts/views.ts";
import { requirementView, viewRequirement } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { pageOf } from "../../../core/platform/api/shapes.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { operation } from "../../platform/operation.ts";
import { recordedCheckpoint, viewCheckpoint } from "../attempts/read.ts";
import { handoffView, viewHandoff } from "../packets/handoffs.ts";
import { projectPageQuery, reachOf } from "./reach.ts";
import { eventView, viewEvent } from "./replay.ts";

const entry = z.object({
  requirement: requirementView,
  attempts: z.array(attemptView),
  checkpoints: z.array(recordedCheckpoint),
  handoffs: z.array(handoffView),
  events: z.array(eventView).describe("They hold every version of the words."),
});

export const exportLedger = operation({
  name: "exportLedger",
  method: "GET",
  path: "/ledger",
  summary: "Export requirements, oldest first, each with all that is recorded of it",
  access: authors,
  query: projectPageQuery,
  reply: pageOf(entry),
  async run(context) {
    const { db, query } = context;
    const reach = await reachOf(context, query.project);
    if (isRefusal(reach)) return reach;

    const limit = Math.min(query.limit, ledgerLimits.exportedRows);
    const { data, next } = await pageOfHistories(db, reach, { ...query, limit });
    const entries = data.flatMap(({ requirement, attempts, checkpoints, handoffs, events }) =>
      requirement
        ? {
            requirement: viewRequirement(requirement),
            attempts: attempts.map(viewAttempt),
            checkpoints: checkpoints.map(viewCheckpoint),
            handoffs: handoffs.map(viewHandoff),
            events: events.map(viewEvent),
          }
        : [],
    );
    return { data: entries, next };
  },
});
