import * as z from "zod";
import { forgeFor } from "../../../adapters/forges/connections.ts";
import {
  findFollowing,
  readFollowed,
  startFollowing,
  stopFollowing,
} from "../../../adapters/review/practices/following.ts";
import type { Following } from "../../../adapters/review/practices/tables.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { admins, authors } from "../../../core/platform/access.ts";
import { iso, timestamp } from "../../../core/platform/api/shapes.ts";
import { audit, operation } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";

const fault = z.string().nullable();

const followingView = z
  .object({
    follow: z.boolean(),
    commit: z.string().nullable().describe("The commit of the default branch that was last read."),
    readAt: timestamp.nullable(),
    fault: fault.describe("Why the folder could not be read since."),
    files: z.array(
      z.object({
        path: z.string(),
        practice: z.string().nullable().describe("With a fault, it runs as last read whole."),
        fault,
      }),
    ),
  })
  .meta({ id: "RepositoryPractices" });

function viewFollowing(row?: Following): z.infer<typeof followingView> {
  return {
    follow: row !== undefined,
    commit: row?.commit ?? null,
    readAt: row?.readAt ? iso(row.readAt) : null,
    fault: row?.fault ?? null,
    files: (row?.files ?? []).map(({ path, choice, fault }) => {
      return { path, practice: choice?.practice ?? null, fault };
    }),
  };
}

export const getRepositoryPractices = operation({
  name: "getRepositoryPractices",
  method: "GET",
  path: "/projects/{project}/repository-practices",
  summary: "See whether a project follows .assay/practices, and what was last read there",
  access: authors,
  reply: followingView,
  reach: (context) => reachProject(context, context.params.project),
  run: async ({ db, workspace }, project) =>
    viewFollowing(await findFollowing(db, workspace.id, project.id)),
});

export const putRepositoryPractices = operation({
  name: "putRepositoryPractices",
  method: "PUT",
  path: "/projects/{project}/repository-practices",
  summary: "Follow .assay/practices on the default branch, and read it now; or stop",
  access: admins,
  body: z.strictObject({ follow: z.boolean() }),
  reply: followingView,
  reach: (context) => reachProject(context, context.params.project),
  async run(context, project) {
    const { env, db, workspace, body, now } = context;
    const noted = audit(context, "repository_practices.set", project.id, body);
    if (!body.follow)
      return context.commit([stopFollowing(db, project.id), noted], viewFollowing());

    const forge = await forgeFor(env, db, project);
    if (isForgeFailure(forge)) return forgeRefusal(forge);
    const place = { workspaceId: workspace.id, projectId: project.id };
    const unread = { ...place, commit: null, files: [], fault: null, readAt: null };
    const before = (await findFollowing(db, workspace.id, project.id)) ?? unread;
    const read = await readFollowed(db, forge, before, now);
    if (isForgeFailure(read)) return forgeRefusal(read);

    const { following, versions } = read;
    return context.commit(
      [...versions, startFollowing(db, following), noted],
      viewFollowing(following),
    );
  },
});
