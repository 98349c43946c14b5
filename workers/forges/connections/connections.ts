import * as z from "zod";
import { apiUrlOf } from "../../../adapters/forges/addresses.ts";
import {
  changeConnection,
  deleteConnection,
  newConnection,
  readConnections,
  storedCredential,
} from "../../../adapters/forges/connection-records.ts";
import { readDeliveries } from "../../../adapters/forges/deliveries.ts";
import { faultIn } from "../../../adapters/forges/open.ts";
import { decrypt, encrypt } from "../../../adapters/platform/encryption.ts";
import { newId, newSecret } from "../../../adapters/platform/ids.ts";
import { type Connection, connections } from "../../../adapters/workspaces/tables.ts";
import { deliveryOutcome } from "../../../core/forges/webhooks.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal, refuse } from "../../../core/platform/api/refusal.ts";
import {
  httpUrl,
  iso,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
} from "../../../core/platform/api/shapes.ts";
import { projectLimits } from "../../../core/platform/limits.ts";
import { audit, operation } from "../../platform/operation.ts";
import { forgetRoute } from "../webhooks.ts";
import { proveAccess } from "./proof.ts";
import { connectionView, forgeName, reachConnection, viewConnection } from "./view.ts";

const token = z
  .string()
  .trim()
  .max(projectLimits.credentialCharacters)
  .regex(/^[\x21-\x7e]+$/, "a token is one word of plain ASCII");
const webhookSecret = z.string().min(1).max(projectLimits.credentialCharacters);
const check = z.boolean().describe("Ask the forge first, and refuse what it does not accept");

const app = z.strictObject({
  id: z
    .union([z.int(), z.string().trim()])
    .transform(String)
    .pipe(z.string().regex(/^\d+$/, "use the app's numeric id")),
  privateKey: z.string().max(projectLimits.credentialCharacters),
});

const credentialRule = "Give a `token` or, on GitHub, an `app` with its numeric id and PEM key.";

export const createConnection = operation({
  name: "createConnection",
  method: "POST",
  path: "/connections",
  summary: "Connect a forge account, and get its webhook address and secret",
  rules: [
    credentialRule,
    "Gitea needs `apiUrl`.",
    "With `check`, that `forge` must answer there, and accept the credential.",
  ],
  access: admins,
  body: z.strictObject({
    forge: forgeName,
    apiUrl: httpUrl.optional(),
    token: token.optional(),
    app: app.optional().describe("A GitHub App that exists already, in place of a token"),
    webhookSecret: webhookSecret.optional(),
    check: check.optional(),
  }),
  reply: connectionView.extend({ webhookSecret: z.string() }),
  status: 201,
  async run(context) {
    const { env, db, workspace, origin, body, now, commit } = context;
    const { forge } = body;
    const apiUrl = apiUrlOf(forge, body.apiUrl);
    if (!apiUrl) return refuse("invalid", "invalid_request", `apiUrl: ${forge} needs one.`);
    const fault = faultIn(body);
    if (fault) return refuse("invalid", "invalid_request", fault);

    const proof = body.check ? await proveAccess({ ...body, apiUrl }) : {};
    if (isRefusal(proof)) return proof;

    const secret = body.webhookSecret ?? newSecret("webhook");
    const place = { id: newId("con"), workspaceId: workspace.id, createdAt: now };
    const connection = {
      ...(await newConnection(env, place, { ...body, apiUrl }, secret)),
      ...proof,
    };
    const created = audit(context, "connection.created", connection.id, { forge, apiUrl });
    const reply = { ...viewConnection(origin, connection), webhookSecret: secret };
    return commit([db.insert(connections).values(connection), created], reply);
  },
});

export const listConnections = operation({
  name: "listConnections",
  method: "GET",
  path: "/connections",
  summary: "List connections",
  access: admins,
  query: pageQuery,
  reply: pageOf(connectionView),
  async run({ db, workspace, origin, query }) {
    const page = await readConnections(db, workspace.id, query);
    return mapPage(page, (connection) => viewConnection(origin, connection));
  },
});

export const getConnection = operation({
  name: "getConnection",
  method: "GET",
  path: "/connections/{connection}",
  summary: "Read a connection",
  access: admins,
  reply: connectionView,
  async run(context) {
    const connection = await reachConnection(context, context.params.connection);
    return isRefusal(connection) ? connection : viewConnection(context.origin, connection);
  },
});

export const updateConnection = operation({
  name: "updateConnection",
  method: "PATCH",
  path: "/connections/{connection}",
  summary: "Replace a connection's credential or webhook secret",
  rules: [credentialRule],
  access: admins,
  body: z.strictObject({ token: token.nullable(), app, webhookSecret, check }).partial(),
  reply: connectionView,
  async run(context) {
    const { env, db, origin, params, now, commit } = context;
    const { check, ...body } = context.body;
    const connection = await reachConnection(context, params.connection);
    if (isRefusal(connection)) return connection;

    const fault = faultIn({ ...body, forge: connection.forge });
    if (fault) return refuse("invalid", "invalid_request", fault);

    const replaced = body.token !== undefined || body.app !== undefined;
    const { forge, apiUrl } = connection;
    const proof = replaced && check ? await proveAccess({ ...body, forge, apiUrl }) : {};
    if (isRefusal(proof)) return proof;

    const credential = replaced && (await storedCredential(env, body));
    const changes: Partial<Connection> = { id: connection.id, ...credential, ...proof };
    const { webhookSecret: secret } = body;
    if (secret && secret !== (await decrypt(env, connection.encryptedWebhookSecret))) {
      changes.encryptedWebhookSecret = await encrypt(env, secret);
      changes.secretReplacedAt = now;
    }

    const statements = [
      changeConnection(db, connection.id, changes),
      audit(context, "connection.updated", connection.id, { replaced: Object.keys(body) }),
    ];
    const reply = await commit(statements, viewConnection(origin, { ...connection, ...changes }));
    forgetRoute(connection.id);
    return reply;
  },
});

export const removeConnection = operation({
  name: "removeConnection",
  method: "DELETE",
  path: "/connections/{connection}",
  summary: "Remove a connection that no project uses",
  access: admins,
  reply: z.null(),
  async run(context) {
    const connection = await reachConnection(context, context.params.connection);
    if (isRefusal(connection)) return connection;

    const statements = [
      deleteConnection(context.db, connection.id),
      audit(context, "connection.removed", connection.id),
    ];
    const detail = "Projects use this connection. Move them to another one first.";
    return context.commit(statements, null, {
      "FOREIGN KEY": refuse("conflict", "connection_in_use", detail),
    });
  },
});

const deliveryView = z
  .object({
    id: z.string(),
    forgeId: z.string().nullable(),
    name: z.string(),
    repository: z.string().nullable(),
    outcome: deliveryOutcome,
    itemIds: z.array(z.string()),
    receivedAt: timestamp,
  })
  .meta({ id: "Delivery" });

export const listDeliveries = operation({
  name: "listDeliveries",
  method: "GET",
  path: "/connections/{connection}/deliveries",
  summary: "List a connection's recent webhooks, with what became of each",
  access: admins,
  query: pageQuery,
  reply: pageOf(deliveryView),
  async run(context) {
    const connection = await reachConnection(context, context.params.connection);
    if (isRefusal(connection)) return connection;

    const page = await readDeliveries(context.db, connection.id, context.query);
    return mapPage(page, ({ id, forgeId, name, repository, outcome, itemIds, receivedAt }) => {
      return { id, forgeId, name, repository, outcome, itemIds, receivedAt: iso(receivedAt) };
    });
  },
});
