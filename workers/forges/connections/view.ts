import * as z from "zod";
import { findConnection } from "../../../adapters/forges/connection-records.ts";
import { forgeNames } from "../../../adapters/forges/services/index.ts";
import type { Connection } from "../../../adapters/workspaces/tables.ts";
import { notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { iso, timestamp } from "../../../core/platform/api/shapes.ts";
import type { Scope } from "../../platform/operation.ts";

export const forgeName = z.enum(forgeNames);

export const connectionView = z
  .object({
    id: z.string(),
    forge: forgeName,
    apiUrl: z.string(),
    webhookUrl: z.string(),
    credential: z.enum(["app", "token", "none"]),
    tokenDigest: z.string().nullable().describe("The first 12 hex digits of the token's SHA-256"),
    account: z.string().nullable().describe("The login that Assay acts as, once it is known"),
    brokenAt: timestamp.nullable().describe("Since when the forge has rejected the credential"),
    createdAt: timestamp,
  })
  .meta({ id: "Connection" });
export type ConnectionView = z.infer<typeof connectionView>;

export function webhookUrlOf(origin: string, connectionId: string): string {
  return `${origin}/webhooks/${connectionId}`;
}

function credentialOf(connection: Connection): ConnectionView["credential"] {
  if (connection.encryptedAppKey) return "app";
  return connection.encryptedToken ? "token" : "none";
}

export function viewConnection(origin: string, connection: Connection): ConnectionView {
  const { id, forge, apiUrl } = connection;
  return {
    id,
    forge,
    apiUrl,
    webhookUrl: webhookUrlOf(origin, id),
    credential: credentialOf(connection),
    tokenDigest: connection.tokenDigest,
    account: connection.accountLogin,
    brokenAt: iso(connection.brokenAt),
    createdAt: iso(connection.createdAt),
  };
}

export async function reachConnection(
  { db, workspace }: Scope,
  id: string,
): Promise<Connection | Refusal> {
  return (await findConnection(db, workspace.id, id)) ?? notFound("connection", id);
}
