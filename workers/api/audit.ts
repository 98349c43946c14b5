import type { Statement } from "../../adapters/records/database.ts";
import { storeAuditEvent } from "../../adapters/records/workspaces/workspaces.ts";
import { actorOf } from "../../core/workspaces/access.ts";
import type { Scope } from "./operation.ts";

/** The record of a change of settings, for the change's own batch. Its data holds no secret. */
export function audit(
  { db, workspace, caller, now }: Scope,
  name: string,
  subject: string,
  data: Record<string, unknown> = {},
): Statement {
  const event = { workspaceId: workspace.id, name, subject, actor: actorOf(caller), data };
  return storeAuditEvent(db, { ...event, createdAt: now });
}
