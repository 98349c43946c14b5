import * as z from "zod";
import { type Statement, updateOwned } from "../../adapters/platform/database.ts";
import { tokens } from "../../adapters/platform/tables.ts";
import { mintToken, storeToken } from "../../adapters/platform/workspaces.ts";
import { findManagedToken, managedTokens } from "../../adapters/workspaces/records.ts";
import { authors, principalOf, tokenKind } from "../../core/platform/access.ts";
import {
  isRefusal,
  notFound,
  type Refusal,
  refuse,
  refuseField,
} from "../../core/platform/api/refusal.ts";
import {
  displayName,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
  viewerOf,
} from "../../core/platform/api/shapes.ts";
import { daySeconds } from "../../core/platform/time.ts";
import { audit, operation, type Scope } from "../platform/operation.ts";
import { reachMember } from "./members.ts";
import { reachProject } from "./reach.ts";

const tokenView = z.object({
  id: z.string(),
  kind: tokenKind,
  name: z.string(),
  memberId: z.string().nullable(),
  projectId: z.string().nullable(),
  createdAt: timestamp,
  expiresAt: timestamp,
  revokedAt: timestamp.nullable(),
});

const viewToken = viewerOf(tokenView);

const tokenOrder = z.strictObject({
  kind: tokenKind.exclude(["attempt"]),
  name: displayName.optional(),
  project: z.string().optional().describe("Ties a runner's or reporter's token to one project."),
  member: z.string().optional().describe("Whose member token this is. The caller's by default."),
  expiresInSeconds: z
    .int()
    .min(1)
    .max(3650 * daySeconds)
    .default(365 * daySeconds),
});

async function holderOf(
  scope: Scope,
  { kind, project, member }: z.infer<typeof tokenOrder>,
): Promise<{ memberId: string } | { projectId: string | null } | Refusal> {
  const own = kind === "member" && (member ?? scope.caller.id) === scope.caller.id;
  if (!own && principalOf(scope.caller) !== "admin") {
    return refuse("forbidden", "admin_only", "Only an admin issues a token for someone else.");
  }
  if (kind === "member" && project) {
    return refuseField("project", "only a runner's or CI's token can be tied to one project");
  }
  if (kind !== "member" && member) {
    return refuseField("member", "a runner's or CI's token belongs to no member");
  }

  if (kind === "member") {
    const holder = await reachMember(scope, member ?? scope.caller.id);
    return isRefusal(holder) ? holder : { memberId: holder.id };
  }
  const tiedTo = project === undefined ? null : await reachProject(scope, project);
  return isRefusal(tiedTo) ? tiedTo : { projectId: tiedTo?.id ?? null };
}

export const createToken = operation({
  name: "createToken",
  method: "POST",
  path: "/tokens",
  summary: "Issue a token for this workspace alone; it is shown once",
  rules: ["Only a runner's or reporter's token has a `project`, and only a member's a `member`."],
  access: authors,
  body: tokenOrder,
  reply: tokenView.extend({ token: z.string() }),
  status: 201,
  async run(context) {
    const { db, workspace, body, now, commit } = context;
    const holder = await holderOf(context, body);
    if (isRefusal(holder)) return holder;

    const { secret, row } = mintToken({
      ...holder,
      workspaceId: workspace.id,
      kind: body.kind,
      name: body.name ?? body.kind,
      createdAt: now,
      expiresAt: now + body.expiresInSeconds * 1000,
    });
    // The log is never changed, so it takes no name that a person's erasure would have to remove.
    const named = "memberId" in holder ? {} : { name: row.name };
    const issued = audit(context, "token.issued", row.id, { kind: row.kind, ...named, ...holder });
    return commit([...storeToken(db, row), issued], { ...viewToken(row), token: secret });
  },
});

export const listTokens = operation({
  name: "listTokens",
  method: "GET",
  path: "/tokens",
  summary: "List tokens, without their secrets",
  access: authors,
  query: pageQuery,
  reply: pageOf(tokenView),
  async run({ db, workspace, caller, query }) {
    return mapPage(await managedTokens(db, workspace.id, caller, query), viewToken);
  },
});

export function revocation(scope: Scope, id: string): Statement[] {
  const { db, workspace, now } = scope;
  const revoked = updateOwned(db, tokens, workspace.id, id, { revokedAt: now });
  return [revoked, audit(scope, "token.revoked", id)];
}

export const revokeToken = operation({
  name: "revokeToken",
  method: "DELETE",
  path: "/tokens/{token}",
  summary: "Revoke a token at once",
  access: authors,
  reply: z.null(),
  async run(context) {
    const { db, workspace, caller, params, commit } = context;
    const token = await findManagedToken(db, workspace.id, caller, params.token);
    if (!token) return notFound("token", params.token);
    return token.revokedAt ? null : commit(revocation(context, token.id), null);
  },
});
