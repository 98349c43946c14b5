import * as z from "zod";
import { isLoopback } from "../../../adapters/forges/addresses.ts";
import { newConnection, placeForConnection } from "../../../adapters/forges/connection-records.ts";
import { manifestForm, registerApp } from "../../../adapters/forges/services/github/manifest.ts";
import { decrypt, encrypt } from "../../../adapters/platform/encryption.ts";
import { newId, newSecret } from "../../../adapters/platform/ids.ts";
import { storeAuditEvent } from "../../../adapters/platform/workspaces.ts";
import { connections } from "../../../adapters/workspaces/tables.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal, parseJson, refuse } from "../../../core/platform/api/refusal.ts";
import { httpUrl } from "../../../core/platform/api/shapes.ts";
import { hourMs } from "../../../core/platform/time.ts";
import { deploymentOperation, operation, type Visit } from "../../platform/operation.ts";
import { webhookUrlOf } from "./view.ts";

const returnPath = "/v1/github-apps/return";
/** GitHub's code lasts an hour too. */
const ticketLifeMs = hourMs;

/** What we need on the way back. It travels encrypted, as `state`, so nothing is stored meanwhile. */
const appTicket = z.object({
  use: z.literal("github_app"),
  connectionId: z.string(),
  memberId: z.string(),
  site: z.string(),
  expiresAt: z.number(),
});
type AppTicket = z.infer<typeof appTicket>;

export const beginGithubApp = operation({
  name: "beginGithubApp",
  method: "POST",
  path: "/github-apps",
  summary: "Get the form that registers a GitHub App as a new connection",
  access: admins,
  body: z.strictObject({
    site: httpUrl.default("https://github.com"),
    organization: z
      .string()
      .trim()
      .regex(/^[\w-]{1,39}$/, "use the organisation's login")
      .optional(),
    posting: z.boolean().default(false).describe("Whether the app may comment and write checks"),
  }),
  reply: z.object({
    url: z.string().describe("Where a browser posts the form"),
    manifest: z.string().describe("The value of the form's one field, `manifest`"),
    webhooks: z
      .boolean()
      .describe("False on loopback, which GitHub cannot reach: projects are polled"),
  }),
  async run({ env, workspace, caller, origin, body, now }) {
    const connectionId = newId("con");
    const { site } = body;
    const expiresAt = now + ticketLifeMs;
    const ticket: AppTicket = {
      use: "github_app",
      connectionId,
      memberId: caller.id,
      site,
      expiresAt,
    };

    const webhooks = !isLoopback(origin);
    const order = {
      ...body,
      // A name is unique on its GitHub, and has at most 34 characters. The form lets it be changed.
      name: `Assay ${workspace.slug.slice(0, 21)} ${connectionId.slice(-6)}`,
      homeUrl: origin,
      webhookUrl: webhooks ? webhookUrlOf(origin, connectionId) : null,
      redirectUrl: origin + returnPath,
      setupUrl: `${origin}/w/${workspace.slug}/connections`,
    };
    return { ...manifestForm(order, await encrypt(env, JSON.stringify(ticket))), webhooks };
  },
});

/** The ticket and its workspace, while it is fresh and unused and its holder is still an admin. */
async function redeem(
  { env, db, now }: Visit,
  state: string,
): Promise<(AppTicket & { workspaceId: string }) | null> {
  const json = parseJson(await decrypt(env, state).catch(() => ""));
  const ticket = isRefusal(json) ? undefined : appTicket.safeParse(json.value).data;
  if (!ticket || ticket.expiresAt < now) return null;

  const place = await placeForConnection(db, ticket);
  return place ? { ...ticket, ...place } : null;
}

export const finishGithubApp = deploymentOperation({
  name: "finishGithubApp",
  method: "GET",
  path: returnPath,
  summary: "Take a new GitHub App's credentials, and send the browser on to install it",
  access: "public",
  query: z.object({ code: z.string().max(200), state: z.string().max(5000) }),
  status: 303,
  reply: z.instanceof(Response),
  async run(context) {
    const { env, db, query, now, commit } = context;
    const ticket = await redeem(context, query.state);
    if (!ticket) {
      const detail =
        "This link has expired or has been used. Start again from the connections page.";
      return refuse("gone", "app_registration_expired", detail);
    }

    const app = await registerApp(ticket.site, query.code);
    if (isForgeFailure(app)) return forgeRefusal(app);

    const { connectionId: id, workspaceId, memberId } = ticket;
    const secret = app.webhookSecret ?? newSecret("webhook");
    const connection = await newConnection(
      env,
      { id, workspaceId, createdAt: now },
      app.access,
      secret,
    );
    const { forge, apiUrl, appId } = connection;
    const created = storeAuditEvent(db, {
      workspaceId,
      name: "connection.created",
      subject: id,
      createdAt: now,
      actor: { kind: "member", id: memberId },
      data: { forge, apiUrl, appId },
    });
    const headers = { location: app.installUrl, "referrer-policy": "no-referrer" };
    const onward = new Response(null, { status: 303, headers });
    return commit([db.insert(connections).values(connection), created], onward);
  },
});
