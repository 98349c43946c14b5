import * as z from "zod";
import { loadProjected, pageOfHistories, pageOfLog } from "../../../adapters/ledger/board.ts";
import { rowOf } from "../../../adapters/ledger/projection.ts";
import type { RequirementRow } from "../../../adapters/ledger/requirement-tables.ts";
import type { Database } from "../../../adapters/platform/database.ts";
import { attemptView, viewAttempt } from "../../../core/ledger/attempts/views.ts";
import { diverging, replay } from "../../../core/ledger/requirements/replay.ts";
import { holdsScope, requirementState } from "../../../core/ledger/requirements/requirement.ts";
import { requirementView, viewRequirement } from "../../../core/ledger/requirements/views.ts";
import { actor, authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import {
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
  viewerOf,
} from "../../../core/platform/api/shapes.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { operation } from "../../platform/operation.ts";
import { recordedCheckpoint, viewCheckpoint } from "../attempts.ts";
import { handoffView, viewHandoff } from "../packets.ts";
import { projectPageQuery, reachOf, reachRequirement } from "../reach.ts";

const eventView = z.object({
  sequence: z.int(),
  name: z.string(),
  data: z.unknown(),
  actor: actor.nullable(),
  createdAt: timestamp,
});

const viewEvent = viewerOf(eventView);

export const listRequirementEvents = operation({
  name: "listRequirementEvents",
  method: "GET",
  path: "/requirements/{requirement}/events",
  summary: "Read a requirement's event log, oldest first",
  access: authors,
  query: pageQuery,
  reply: pageOf(eventView),
  reach: (context) => reachRequirement(context, context.params.requirement),
  async run(context, found) {
    return mapPage(await pageOfLog(context.db, found.row.itemId, context.query), viewEvent);
  },
});

const replayView = z.object({
  requirementId: z.string(),
  events: z.int(),
  state: requirementState.nullable().describe("As the event log has it."),
  consistent: z.boolean(),
  divergences: z.array(z.object({ field: z.string(), replayed: z.unknown(), stored: z.unknown() })),
});
type ReplayView = z.infer<typeof replayView>;

async function replayOf(db: Database, found: RequirementRow): Promise<ReplayView> {
  const {
    events: log,
    requirement: stored,
    row,
    attempts,
    heldKeys,
  } = await loadProjected(db, found);
  const replayed = replay(
    log.map((event) => ({ ...event, at: event.createdAt, by: event.actor?.id ?? null })),
    stored?.filing.owner ?? null,
  );
  const { requirement } = replayed;

  const held = requirement && holdsScope(requirement) ? requirement.words.scopeKeys : [];

  const divergences = [
    ...replayed.divergences,
    ...diverging("item", requirement ?? { id: null }, stored),
    ...diverging("row", requirement ? rowOf(requirement) : {}, row),
    ...diverging("holds", { keys: held.toSorted() }, { keys: heldKeys.sort() }),
    ...diverging("attempts", { count: replayed.attempts.length }, { count: attempts.length }),
    ...replayed.attempts.flatMap((attempt) =>
      diverging(
        `attempts.${attempt.number}`,
        attempt,
        attempts.find((each) => each.id === attempt.id),
      ),
    ),
  ];
  const state = requirement?.state ?? null;
  return {
    requirementId: found.id,
    events: log.length,
    state,
    consistent: divergences.length === 0,
    divergences,
  };
}

export const replayRequirement = operation({
  name: "replayRequirement",
  method: "GET",
  path: "/requirements/{requirement}/replay",
  summary:
    "Rebuild a requirement from its event log, and report any divergence; it repairs nothing",
  access: authors,
  reply: replayView,
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    return isRefusal(found) ? found : replayOf(context.db, found.row);
  },
});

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
  reach: (context) => reachOf(context, context.query.project),
  async run({ db, query }, reach) {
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
