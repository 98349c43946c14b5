import { and, eq } from "drizzle-orm";
import { readPage } from "../../adapters/records/paging.ts";
import { loadVersions, practiceSettings } from "../../adapters/records/practices/practices.ts";
import { practiceVersions } from "../../adapters/records/practices/tables.ts";
import { mapPage, pageOf, pageQuery, writeCursor } from "../../core/api/page.ts";
import { isRefusal, notFound } from "../../core/api/refusal.ts";
import { iso, timestamp } from "../../core/api/shapes.ts";
import { apiLimits } from "../../core/limits/api.ts";
import { versionOf } from "../../core/practices/version.ts";
import { actor, authors } from "../../core/workspaces/access.ts";
import { operation } from "../api/operation.ts";
import { placeQuery, reachPlace } from "./place.ts";
import { practiceView, versionView, viewPractice } from "./view.ts";

export const listPractices = operation({
  name: "listPractices",
  method: "GET",
  path: "/practices",
  summary: "List practices by slug, on and off, the catalogue's included",
  access: authors,
  query: pageQuery.extend({
    ...placeQuery.shape,
    limit: pageQuery.shape.limit.unwrap().default(apiLimits.pageRows),
  }),
  reply: pageOf(practiceView),
  async run(context) {
    const { project, cursor, limit } = context.query;
    const place = await reachPlace(context, project);
    if (isRefusal(place)) return place;

    const { resolved } = await practiceSettings(context.db, place.workspaceId, place.projectId);
    const rest = resolved
      .filter(({ practice }) => practice > String(cursor?.[0] ?? ""))
      .sort((a, b) => (a.practice < b.practice ? -1 : 1));
    const last = rest.length > limit ? rest[limit - 1] : undefined;
    const next = last ? writeCursor([last.practice]) : null;
    return { data: rest.slice(0, limit).map(viewPractice), next };
  },
});

export const getPractice = operation({
  name: "getPractice",
  method: "GET",
  path: "/practices/{practice}",
  summary: "Read a practice as it stands",
  access: authors,
  query: placeQuery,
  reply: practiceView,
  async run(context) {
    const place = await reachPlace(context, context.query.project);
    if (isRefusal(place)) return place;

    const { resolved } = await practiceSettings(context.db, place.workspaceId, place.projectId);
    const found = resolved.find(({ practice }) => practice === context.params.practice);
    return found ? viewPractice(found) : notFound("practice", context.params.practice);
  },
});

export const listPracticeVersions = operation({
  name: "listPracticeVersions",
  method: "GET",
  path: "/practices/{practice}/versions",
  summary: "List the versions of a practice that the workspace wrote, newest first",
  access: authors,
  query: pageQuery,
  reply: pageOf(versionView.extend({ createdBy: actor, createdAt: timestamp })),
  async run({ db, workspace, params, query }) {
    const where = and(
      eq(practiceVersions.workspaceId, workspace.id),
      eq(practiceVersions.practice, params.practice),
    );
    const page = await readPage(db, practiceVersions, { where, by: ["id"] }, query);
    return mapPage(page, ({ id, practice, definition, createdBy, createdAt }) => ({
      ...versionOf(practice, id, definition),
      createdBy,
      createdAt: iso(createdAt),
    }));
  },
});

export const getPracticeVersion = operation({
  name: "getPracticeVersion",
  method: "GET",
  path: "/practice-versions/{version}",
  summary: "Read the version of a practice that an observation names, however old",
  access: authors,
  reply: versionView,
  async run({ db, workspace, params }) {
    const versions = await loadVersions(db, workspace.id, [params.version]);
    return versions.get(params.version) ?? notFound("practice version", params.version);
  },
});
