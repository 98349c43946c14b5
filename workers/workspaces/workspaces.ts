import * as z from "zod";
import type { Env } from "../../adapters/platform/bindings.ts";
import { type Database, listOwned } from "../../adapters/platform/database.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { auditEvents, members, workspaces } from "../../adapters/platform/tables.ts";
import { storeAuditEvent } from "../../adapters/platform/workspaces.ts";
import { changeWorkspace, workspacesOf } from "../../adapters/workspaces/records.ts";
import { actor, admins, authors, operatorPersonId } from "../../core/platform/access.ts";
import { refuse } from "../../core/platform/api/refusal.ts";
import {
  displayName,
  iso,
  mapPage,
  pageOf,
  pageQuery,
  slug,
  timestamp,
  viewerOf,
} from "../../core/platform/api/shapes.ts";
import { defaultWorkspaceSettings, workspaceSettings } from "../../core/platform/settings.ts";
import { audit, deploymentOperation, type Operation, operation } from "../platform/operation.ts";

const workspaceView = workspaceSettings
  .extend({ id: z.string(), slug, name: z.string(), createdAt: timestamp })
  .meta({ id: "Workspace" });

const viewWorkspace = viewerOf(workspaceView);

export const createWorkspace = deploymentOperation({
  name: "createWorkspace",
  method: "POST",
  path: "/v1/workspaces",
  summary: "Create a workspace, with the caller as its admin",
  access: "operator",
  body: z.strictObject({ slug, name: displayName }),
  reply: workspaceView,
  status: 201,
  run({ db, body, origin, now, commit }) {
    const id = newId("wsp");
    const made = { workspaceId: id, createdAt: now };
    const workspace = { ...body, ...defaultWorkspaceSettings, id, origin, createdAt: now };
    const admin = { ...made, id: newId("mem"), personId: operatorPersonId, name: "Admin" };
    const by = { kind: "member", id: admin.id } as const;

    return commit(
      [
        db.insert(workspaces).values(workspace),
        db.insert(members).values({ ...admin, role: "admin" }),
        storeAuditEvent(db, {
          ...made,
          name: "workspace.created",
          subject: id,
          actor: by,
          data: body,
        }),
      ],
      viewWorkspace(workspace),
      { "workspaces.slug": refuse("conflict", "slug_taken", `A workspace "${body.slug}" exists.`) },
    );
  },
});

export const listWorkspaces = deploymentOperation({
  name: "listWorkspaces",
  method: "GET",
  path: "/v1/workspaces",
  summary: "List the workspaces that the admin token belongs to",
  access: "operator",
  query: pageQuery,
  reply: pageOf(workspaceView),
  async run({ db, query }) {
    return mapPage(await workspacesOf(db, operatorPersonId, query), viewWorkspace);
  },
});

export const getWorkspace = operation({
  name: "getWorkspace",
  method: "GET",
  path: "",
  summary: "Read a workspace and its settings",
  access: authors,
  reply: workspaceView,
  run: async ({ workspace }) => viewWorkspace(workspace),
});

/** What the root gives this area of the later ones. */
export interface WorkspaceWiring {
  resumeDelivery(env: Env, db: Database, workspaceId: string): Promise<void>;
}

export const updateWorkspaceWith = ({ resumeDelivery }: WorkspaceWiring): Operation =>
  operation({
    name: "updateWorkspace",
    method: "PATCH",
    path: "",
    summary: "Change a workspace's name, quiet window or feedback mode",
    access: admins,
    body: workspaceSettings.extend({ name: displayName }).partial().strict(),
    reply: workspaceView,
    async run(context) {
      const { env, db, workspace, body, origin, commit } = context;
      const updated = await commit(
        [
          changeWorkspace(db, workspace.id, { ...body, origin }),
          audit(context, "workspace.updated", workspace.id, body),
        ],
        viewWorkspace({ ...workspace, ...body }),
      );
      if (body.deliveryPaused === false) await resumeDelivery(env, db, workspace.id);
      return updated;
    },
  });

export const listAuditEvents = operation({
  name: "listAuditEvents",
  method: "GET",
  path: "/audit",
  summary: "List every change of settings, newest first",
  access: admins,
  query: pageQuery,
  reply: pageOf(
    z.object({
      id: z.string(),
      name: z.string(),
      subject: z.string(),
      actor,
      data: z.record(z.string(), z.unknown()),
      createdAt: timestamp,
    }),
  ),
  async run({ db, workspace, query }) {
    const page = await listOwned(db, auditEvents, workspace.id, query);
    return mapPage(page, ({ workspaceId, ...event }) => ({
      ...event,
      createdAt: iso(event.createdAt),
    }));
  },
});
