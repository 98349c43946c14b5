import * as z from "zod";
import {
  deleteOwned,
  findOwned,
  listOwned,
  updateOwned,
} from "../../adapters/platform/database.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { type Member, members } from "../../adapters/platform/tables.ts";
import { countAdmins } from "../../adapters/workspaces/records.ts";
import { formerMembers } from "../../adapters/workspaces/tables.ts";
import {
  admins,
  authors,
  everyMember,
  operatorPersonId,
  role,
  tokenKind,
} from "../../core/platform/access.ts";
import { notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import {
  displayName,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
  viewerOf,
} from "../../core/platform/api/shapes.ts";
import { audit, operation, type Scope } from "../platform/operation.ts";

const memberView = z
  .object({ id: z.string(), name: z.string(), role, createdAt: timestamp })
  .meta({ id: "Member" });

const viewMember = viewerOf(memberView);

export const keepsAnAdmin = {
  last_admin: refuse("conflict", "last_admin", "A workspace keeps at least one admin."),
};

const operatorStays = refuse(
  "conflict",
  "operator_stays",
  "This member is whoever runs the server, and stays an admin: nobody could let them back in.",
);

/** Why a member cannot stop being an admin. The records guard the last one against a race. */
export async function mustStay({ db }: Scope, member: Member): Promise<Refusal | null> {
  if (member.personId !== operatorPersonId || member.role !== "admin") return null;
  return (await countAdmins(db, member.workspaceId)) > 1 ? operatorStays : keepsAnAdmin.last_admin;
}

export async function reachMember({ db, workspace }: Scope, id: string): Promise<Member | Refusal> {
  return (await findOwned(db, members, workspace.id, id)) ?? notFound("member", id);
}

export const getMe = operation({
  name: "getMe",
  method: "GET",
  path: "/me",
  summary: "Say who the caller is in this workspace",
  access: [...everyMember, "runner", "reporter", "attempt"],
  reply: z.object({
    kind: tokenKind,
    id: z.string(),
    name: z.string(),
    workspace: z.string(),
    role: role.nullable(),
    projectId: z.string().nullable(),
  }),
  async run({ caller, workspace }) {
    const { kind, id, name } = caller;
    const standing =
      caller.kind === "member"
        ? { role: caller.role, projectId: null }
        : { role: null, projectId: caller.projectId };
    return { kind, id, name, workspace: workspace.slug, ...standing };
  },
});

export const createMember = operation({
  name: "createMember",
  method: "POST",
  path: "/members",
  summary: "Add a person to the workspace",
  access: admins,
  body: z.strictObject({ name: displayName, role: role.default("author") }),
  reply: memberView,
  status: 201,
  run(context) {
    const { db, workspace, body, now, commit } = context;
    const ids = { id: newId("mem"), personId: newId("per"), workspaceId: workspace.id };
    const member = { ...body, ...ids, createdAt: now };
    const added = audit(context, "member.added", member.id, { role: body.role });
    return commit([db.insert(members).values(member), added], viewMember(member));
  },
});

export const listMembers = operation({
  name: "listMembers",
  method: "GET",
  path: "/members",
  summary: "List members",
  access: authors,
  query: pageQuery,
  reply: pageOf(memberView),
  async run({ db, workspace, query }) {
    const page = await listOwned(db, members, workspace.id, query, { oldestFirst: true });
    return mapPage(page, viewMember);
  },
});

export const updateMember = operation({
  name: "updateMember",
  method: "PATCH",
  path: "/members/{member}",
  summary: "Change a member's name or role",
  access: admins,
  body: z.strictObject({ name: displayName, role }).partial(),
  reply: memberView,
  reach: (context) => reachMember(context, context.params.member),
  async run(context, member) {
    const { db, body, commit } = context;
    const moved = body.role !== undefined && body.role !== member.role;
    const refusal = moved && (await mustStay(context, member));
    if (refusal) return refusal;

    const changed = updateOwned(db, members, member.workspaceId, member.id, {
      ...body,
      id: member.id,
    });
    const data = {
      ...(moved && { role: body.role, previousRole: member.role }),
      renamed: (body.name ?? member.name) !== member.name,
    };
    const statements = [changed, audit(context, "member.updated", member.id, data)];
    return commit(statements, viewMember({ ...member, ...body }), keepsAnAdmin);
  },
});

export const removeMember = operation({
  name: "removeMember",
  method: "DELETE",
  path: "/members/{member}",
  summary: "Remove a member, with their tokens and grants",
  access: admins,
  reply: z.null(),
  reach: (context) => reachMember(context, context.params.member),
  async run(context, member) {
    const refusal = await mustStay(context, member);
    if (refusal) return refusal;

    const { id, workspaceId, name } = member;
    const removed = deleteOwned(context.db, members, workspaceId, id);
    const named = context.db
      .insert(formerMembers)
      .values({ id, workspaceId, name })
      .onConflictDoNothing();
    const noted = audit(context, "member.removed", member.id);
    return context.commit([removed, named, noted], null, keepsAnAdmin);
  },
});
