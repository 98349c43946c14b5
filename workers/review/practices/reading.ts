import * as z from "zod";
import {
  loadVersions,
  pageOfVersions,
  practiceSettings,
} from "../../../adapters/review/practices/practices.ts";
import type { ProjectPlace } from "../../../core/forges/record.ts";
import { actor, authors } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import {
  iso,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
  writeCursor,
} from "../../../core/platform/api/shapes.ts";
import { apiLimits } from "../../../core/platform/limits.ts";
import { catalogueVersion } from "../../../core/review/practices/catalogue/catalogue.ts";
import { definition, versionOf } from "../../../core/review/practices/definition.ts";
import { practiceLevels, type ResolvedPractice } from "../../../core/review/practices/resolve.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";

export const placeQuery = z.object({
  project: z.string().optional().describe("One project's settings, instead of the workspace's."),
});

/** A write under a misspelt `project` would change the whole workspace, so it is refused. */
export const strictPlaceQuery = z.strictObject(placeQuery.shape);

export async function reachPlace(
  scope: Scope,
  projectName: string | undefined,
): Promise<ProjectPlace | Refusal> {
  const project = projectName === undefined ? null : await reachProject(scope, projectName);
  if (isRefusal(project)) return project;
  return { workspaceId: scope.workspace.id, projectId: project?.id ?? null };
}

const level = z.enum(practiceLevels);

const versionView = z
  .object({
    practice: z.string(),
    versionId: z.string(),
    reviewDigest: z.string(),
    group: z.string(),
    definition,
  })
  .meta({ id: "PracticeVersion" });

export const practiceView = versionView
  .extend({
    enabled: z.boolean(),
    enabledBy: level,
    definedBy: level,
    inCatalogue: z.boolean(),
    catalogueUpdated: z.boolean().describe("The catalogue has changed it since it was edited."),
  })
  .meta({ id: "Practice" });
export type PracticeView = z.infer<typeof practiceView>;

export function viewPractice(resolved: ResolvedPractice): PracticeView {
  return { ...resolved, inCatalogue: catalogueVersion(resolved.practice) !== undefined };
}

export const listPractices = operation({
  name: "listPractices",
  method: "GET",
  path: "/practices",
  summary: "List practices by slug, on and off, the catalogue's included",
  access: [...authors, "runner", "attempt"],
  query: pageQuery.extend({
    ...placeQuery.shape,
    limit: pageQuery.shape.limit.unwrap().default(apiLimits.pageRows),
  }),
  reply: pageOf(practiceView),
  async run(context) {
    const { project, cursor, limit } = context.query;
    const tiedTo = context.caller.kind === "member" ? null : context.caller.projectId;
    const place = await reachPlace(context, project ?? tiedTo ?? undefined);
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
  reach: (context) => reachPlace(context, context.query.project),
  async run(context, place) {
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
    const page = await pageOfVersions(db, workspace.id, params.practice, query);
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
