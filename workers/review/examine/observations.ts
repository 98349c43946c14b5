import { and, eq, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { equalIfGiven, ownedBy, readPage } from "../../../adapters/platform/database.ts";
import { observations } from "../../../adapters/review/examine/tables.ts";
import { authors, principalOf } from "../../../core/platform/access.ts";
import { notFound } from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { outcome } from "../../../core/review/examine/observation.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { observationView, viewObservation } from "./views.ts";

/** A scan's problems are the whole repository's weak points, so only admins read them. */
export function readsScanProblems({ caller }: Scope): boolean {
  return principalOf(caller) === "admin";
}

/** Only a scan's observations have a path. */
export function visibleObservations(scope: Scope): SQL | undefined {
  return readsScanProblems(scope) ? undefined : sql`${observations.path} = ''`;
}

export const listObservations = operation({
  name: "listObservations",
  method: "GET",
  path: "/observations",
  summary: "List the observations of sealed reviews, newest first",
  access: authors,
  query: pageQuery.extend({
    item: z.string().optional(),
    review: z.string().optional(),
    practice: z.string().optional(),
    outcome: outcome.optional(),
  }),
  reply: pageOf(observationView),
  async run(context) {
    const { db, workspace, query } = context;
    const where = and(
      visibleObservations(context),
      ownedBy(observations.workspaceId, workspace.id, query.item ?? query.review),
      equalIfGiven(observations.itemId, query.item),
      equalIfGiven(observations.reviewId, query.review),
      equalIfGiven(observations.practice, query.practice),
      equalIfGiven(observations.outcome, query.outcome),
    );
    return mapPage(await readPage(db, observations, { where, by: ["id"] }, query), viewObservation);
  },
});

export const getObservation = operation({
  name: "getObservation",
  method: "GET",
  path: "/observations/{observation}",
  summary: "Read one observation",
  access: authors,
  reply: observationView,
  async run(context) {
    const { db, workspace, params } = context;
    const own = and(eq(observations.workspaceId, workspace.id), visibleObservations(context));
    const named = eq(observations.id, params.observation);
    const row = await db.select().from(observations).where(and(own, named)).get();
    return row ? viewObservation(row) : notFound("observation", params.observation);
  },
});
