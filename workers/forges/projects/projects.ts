import * as z from "zod";
import { schedulePolls } from "../../../adapters/forges/polling/schedule.ts";
import {
  changeProject,
  type Grants,
  projectsOnPage,
  readGrants,
  readProjects,
  rolesOf,
  storeGrants,
} from "../../../adapters/forges/project-records.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { type Project, projects } from "../../../adapters/workspaces/tables.ts";
import { forgePath } from "../../../core/forges/access.ts";
import { admins, everyMember } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import {
  iso,
  mapPage,
  pageOf,
  pageQuery,
  slug,
  timestamp,
} from "../../../core/platform/api/shapes.ts";
import { projectLimits } from "../../../core/platform/limits.ts";
import { audit, operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { forgeName, reachConnection } from "../connections/view.ts";
import { bindRepository, leaveConnection, webhookFate } from "./repository.ts";

const defaultLanes = 3;

const memberIds = z
  .array(z.string())
  .max(projectLimits.grants)
  .transform((ids) => [...new Set(ids)]);

const projectSettings = z
  .strictObject({
    connectionId: z.string().nullable(),
    repository: forgePath.includes("/", "use a path such as owner/name"),
    repositoryId: z.string().regex(/^[\w-]{1,64}$/, "use the forge's id of the repository"),
    polling: z.boolean(),
    lanes: z.int().min(1).max(projectLimits.lanes),
    judges: memberIds,
    readers: memberIds,
  })
  .partial();

const projectView = z
  .object({
    id: z.string(),
    slug: z.string(),
    connectionId: z.string().nullable(),
    repository: z.string().nullable(),
    repositoryId: z.string().nullable(),
    polling: z.boolean(),
    lanes: z.int(),
    judges: z.array(z.string()),
    readers: z.array(z.string()),
    createdAt: timestamp,
    deletedAt: timestamp
      .nullable()
      .describe("Set on what is left of a deleted project: its constats."),
  })
  .meta({ id: "Project" });
export type ProjectView = z.infer<typeof projectView>;

function viewProject({ caller }: Scope, project: Project, grants: Grants): ProjectView {
  const { id, slug, connectionId, repository, repositoryId, polling, lanes } = project;
  const outsider = caller.kind === "member" && caller.role === "reader";
  const shown = outsider ? { judges: [], readers: [] } : grants;
  const createdAt = iso(project.createdAt);
  return {
    id,
    slug,
    connectionId,
    repository,
    repositoryId,
    polling,
    lanes,
    ...shown,
    createdAt,
    deletedAt: iso(project.deletedAt),
  };
}

async function checkGrants(
  { db, workspace }: Scope,
  { judges = [], readers = [] }: Partial<Grants>,
): Promise<Refusal | null> {
  const named = [...judges, ...readers];
  const roles = await rolesOf(db, workspace.id, named);

  const stranger = named.find((id) => !roles.has(id));
  if (stranger !== undefined) return notFound("member", stranger);
  const reader = judges.find((id) => roles.get(id) === "reader");
  if (reader === undefined) return null;
  const detail = `judges: ${reader} is a reader, and a reader changes nothing.`;
  return refuse("unprocessable", "reader_cannot_judge", detail, { member: reader });
}

const clashes = {
  "projects.slug": refuse("conflict", "slug_taken", "A project has this slug already."),
  "projects.repository_id": refuse(
    "conflict",
    "repository_taken",
    "This repository is a project of this connection already.",
  ),
};

export const createProject = operation({
  name: "createProject",
  method: "POST",
  path: "/projects",
  summary: "Add a project, with or without a forge",
  rules: ["A project with a connection needs `repository`, as a path such as owner/name."],
  access: admins,
  body: projectSettings.extend({ slug }),
  reply: projectView,
  status: 201,
  async run(context) {
    const { db, workspace, caller, body, now, commit } = context;
    const grants = { judges: body.judges ?? [caller.id], readers: body.readers ?? [] };
    const binding = (await checkGrants(context, grants)) ?? (await bindRepository(context, body));
    if (isRefusal(binding)) return binding;

    const ids = { id: newId("prj"), workspaceId: workspace.id, slug: body.slug };
    const { lanes = defaultLanes, polling = true } = body;
    const project = { ...ids, ...binding, lanes, polling, createdAt: now, deletedAt: null };
    const statements = [
      db.insert(projects).values(project),
      schedulePolls(db, project, now),
      ...storeGrants(db, project, grants),
      audit(context, "project.created", project.id, { ...body, ...grants }),
    ];
    return commit(statements, viewProject(context, project, grants), clashes);
  },
});

export const listProjects = operation({
  name: "listProjects",
  method: "GET",
  path: "/projects",
  summary: "List the projects that the caller can reach",
  access: [...everyMember, "runner", "reporter"],
  query: pageQuery.extend({
    deleted: z.literal("include").optional().describe("Also deleted ones that hold constats."),
  }),
  reply: pageOf(projectView),
  async run(context) {
    const { db, workspace, caller, query } = context;
    const [page, grantsOf] = await Promise.all([
      readProjects(db, workspace.id, caller, query),
      readGrants(db, projectsOnPage(db, workspace.id, caller, query)),
    ]);
    return mapPage(page, (project) => viewProject(context, project, grantsOf(project.id)));
  },
});

export const getProject = operation({
  name: "getProject",
  method: "GET",
  path: "/projects/{project}",
  summary: "Read a project",
  access: [...everyMember, "runner", "reporter"],
  reply: projectView.extend({ forge: forgeName.nullable(), apiUrl: z.string().nullable() }),
  async run(context) {
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;
    const [connection, grantsOf] = await Promise.all([
      project.connectionId && reachConnection(context, project.connectionId),
      readGrants(context.db, [project.id]),
    ]);
    if (isRefusal(connection)) return connection;

    const { forge = null, apiUrl = null } = connection || {};
    return { ...viewProject(context, project, grantsOf(project.id)), forge, apiUrl };
  },
});

export const updateProject = operation({
  name: "updateProject",
  method: "PATCH",
  path: "/projects/{project}",
  summary: "Change a project's connection, polling, lanes, judges or readers",
  rules: ["A project with a connection needs `repository`, as a path such as owner/name."],
  access: admins,
  body: projectSettings,
  reply: projectView.extend({ webhook: webhookFate.optional() }),
  async run(context) {
    const { db, params, body, now, commit } = context;
    const project = await reachProject(context, params.project);
    if (isRefusal(project)) return project;

    const { lanes = project.lanes, polling = project.polling, judges, readers, ...place } = body;
    const moves = Object.keys(place).length > 0;
    if (moves && project.deletedAt) {
      return refuse(
        "conflict",
        "project_deleted",
        "The project is deleted, and only holds its constats.",
      );
    }

    // On another forge the same id is another repository, so a path that is given is looked up.
    const leaves = place.connectionId !== undefined && place.connectionId !== project.connectionId;
    const asked = leaves && place.connectionId && place.repository ? { repositoryId: null } : {};
    const binding =
      (await checkGrants(context, body)) ??
      (moves
        ? await bindRepository(context, { ...project, ...asked, ...place }, project.slug)
        : null);
    if (isRefusal(binding)) return binding;
    if (binding && project.repositoryId && binding.repositoryId !== project.repositoryId) {
      const detail = "A project keeps its repository, since its items are named by number in it.";
      return refuse("conflict", "repository_fixed", detail);
    }

    const changes = { ...binding, ...(body.lanes && { lanes }), polling };
    const held = (await readGrants(db, [project.id]))(project.id);
    const grants = { judges: judges ?? held.judges, readers: readers ?? held.readers };
    const statements = [
      changeProject(db, project.id, changes),
      schedulePolls(db, { ...project, ...changes }, now),
      ...storeGrants(db, project, body),
      audit(context, "project.updated", project.id, body),
    ];
    const view = viewProject(context, { ...project, ...changes }, grants);
    const saved = await commit(statements, view, clashes);
    if (isRefusal(saved) || !leaves) return saved;
    return { ...saved, webhook: await leaveConnection(context, project) };
  },
});
