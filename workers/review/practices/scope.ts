import * as z from "zod";
import {
  type ScopeSettings,
  scopeSettings,
  storeScope,
} from "../../../adapters/review/practices/practices.ts";
import type { ProjectPlace } from "../../../core/forges/record.ts";
import { admins, authors } from "../../../core/platform/access.ts";
import { resolveScope, reviewScope } from "../../../core/review/practices/scope.ts";
import { audit, operation } from "../../platform/operation.ts";
import { placeQuery, reachPlace, strictPlaceQuery } from "./reading.ts";

const scopeView = z
  .object({
    set: reviewScope.partial().describe("What is set here. The rest is inherited."),
    effective: reviewScope,
  })
  .meta({ id: "ReviewScope" });

function levelOf({ projectId }: ProjectPlace): keyof ScopeSettings {
  return projectId ? "project" : "workspace";
}

function viewScope(place: ProjectPlace, settings: ScopeSettings): z.infer<typeof scopeView> {
  const effective = resolveScope(settings.workspace, settings.project);
  return { set: settings[levelOf(place)], effective };
}

export const getReviewScope = operation({
  name: "getReviewScope",
  method: "GET",
  path: "/review-scope",
  summary: "Read which projects, people and paths are reviewed",
  access: authors,
  query: placeQuery,
  reply: scopeView,
  reach: (context) => reachPlace(context, context.query.project),
  async run(context, place) {
    return viewScope(place, await scopeSettings(context.db, place.workspaceId, place.projectId));
  },
});

export const putReviewScope = operation({
  name: "putReviewScope",
  method: "PUT",
  path: "/review-scope",
  summary: "Replace the review scope set here; a field that is left out is inherited",
  access: admins,
  query: strictPlaceQuery,
  body: reviewScope.partial(),
  reply: scopeView,
  reach: (context) => reachPlace(context, context.query.project),
  async run(context, place) {
    const { db, body } = context;
    // The audit log never changes, so it counts people instead of naming them.
    const data = { ...body, people: body.people?.length, exceptPeople: body.exceptPeople?.length };
    const subject = place.projectId ?? place.workspaceId;
    const settings = await scopeSettings(db, place.workspaceId, place.projectId);
    return context.commit(
      [storeScope(db, place, body), audit(context, "review_scope.set", subject, data)],
      viewScope(place, { ...settings, [levelOf(place)]: body }),
    );
  },
});
