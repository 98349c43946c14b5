import * as z from "zod";
import {
  findObservation,
  pageOfObservations,
} from "../../../adapters/review/examine/observations.ts";
import { authors, principalOf } from "../../../core/platform/access.ts";
import { notFound } from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { outcome } from "../../../core/review/examine/observation.ts";
import { observationView, viewObservation } from "../../../core/review/examine/views.ts";
import { operation, type Scope } from "../../platform/operation.ts";

/** A scan's problems are the whole repository's weak points, so only admins read them. */
export function readsScanProblems({ caller }: Scope): boolean {
  return principalOf(caller) === "admin";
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
    const { workspace, query } = context;
    const page = await pageOfObservations(context, workspace.id, readsScanProblems(context), query);
    return mapPage(page, viewObservation);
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
    const { workspace, params } = context;
    const row = await findObservation(context, workspace.id, params.observation);
    const visible = row && (row.path === "" || readsScanProblems(context));
    return visible ? viewObservation(row) : notFound("observation", params.observation);
  },
});
