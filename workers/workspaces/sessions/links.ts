import * as z from "zod";
import { newSecret } from "../../../adapters/platform/ids.ts";
import { revokeTokensOf } from "../../../adapters/workspaces/records.ts";
import {
  findSignInLink,
  forgetSignIns,
  type OpenLink,
} from "../../../adapters/workspaces/sessions.ts";
import { signInLinks } from "../../../adapters/workspaces/tables.ts";
import { admins, type SeatHolder } from "../../../core/platform/access.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso, timestamp } from "../../../core/platform/api/shapes.ts";
import { sha256 } from "../../../core/platform/digest.ts";
import { consoleLimits } from "../../../core/platform/limits.ts";
import { hourMs } from "../../../core/platform/time.ts";
import { operatorHolder, seatHolder, stillHolds } from "../../../core/workspaces/sessions.ts";
import { audit, deploymentOperation, operation, type Visit } from "../../platform/operation.ts";
import { reachMember } from "../members.ts";

const linkView = z.object({ url: z.string(), expiresAt: timestamp }).meta({ id: "SignInLink" });

function mintLink({ db, origin, now }: Visit, holder: SeatHolder, hours: number) {
  const secret = newSecret("link");
  const expiresAt = now + hours * hourMs;
  return {
    stored: [db.insert(signInLinks).values({ ...holder, hash: sha256(secret), expiresAt })],
    view: { url: `${origin}/join/${secret}`, expiresAt: iso(expiresAt) },
  };
}

export const createOperatorLink = deploymentOperation({
  name: "createOperatorLink",
  method: "POST",
  path: "/v1/sign-in-links",
  summary: "Make a one-time link that signs a browser in as the admin token's holder",
  access: "operator",
  reply: linkView,
  status: 201,
  run(context) {
    const holder = operatorHolder(context.env.ASSAY_ADMIN_TOKEN_HASH);
    const { stored, view } = mintLink(context, holder, consoleLimits.operatorLinkHours);
    return context.commit(stored, view);
  },
});

export const inviteMember = operation({
  name: "inviteMember",
  method: "POST",
  path: "/members/{member}/invitations",
  summary: "Make a one-time link that signs a member in to this workspace; it ends earlier links",
  access: admins,
  reply: linkView,
  status: 201,
  reach: (context) => reachMember(context, context.params.member),
  async run(context, member) {
    const { db, workspace, commit } = context;
    const holder = seatHolder(workspace.id, member.id);
    const { stored, view } = mintLink(context, holder, consoleLimits.invitationDays * 24);
    const earlier = forgetSignIns(db, member.id, [signInLinks]);
    return commit([...earlier, ...stored, audit(context, "member.invited", member.id)], view);
  },
});

export const resetSignIn = operation({
  name: "resetSignIn",
  method: "DELETE",
  path: "/members/{member}/sign-ins",
  summary: "End a member's sessions, passkeys, links and tokens; the admin token's own stay",
  access: admins,
  reply: z.null(),
  reach: (context) => reachMember(context, context.params.member),
  async run(context, member) {
    const { db, now } = context;
    const removed = [...forgetSignIns(db, member.id), revokeTokensOf(db, member.id, now)];
    return context.commit([...removed, audit(context, "member.signed_out", member.id)], null);
  },
});

export async function findLink(
  { db, env, now }: Visit,
  secret: string,
): Promise<OpenLink | Refusal> {
  const found = await findSignInLink(db, sha256(secret), now);
  if (found && stillHolds(found.link, env.ASSAY_ADMIN_TOKEN_HASH)) return found;
  return refuse("gone", "link_spent", "This link has been used or has expired. Ask for a new one.");
}
