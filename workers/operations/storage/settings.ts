import { eq, sql } from "drizzle-orm";
import { retentions } from "../../../adapters/operations/tables.ts";
import { defaultRetention, type Retention, retention } from "../../../core/operations/retention.ts";
import { admins } from "../../../core/platform/access.ts";
import { audit, operation, type Scope } from "../../platform/operation.ts";

async function retentionOf({ db, workspace }: Scope): Promise<Retention> {
  const row = await db
    .select()
    .from(retentions)
    .where(eq(retentions.workspaceId, workspace.id))
    .get();
  return { ...defaultRetention, ...row?.settings };
}

export const getRetention = operation({
  name: "getRetention",
  method: "GET",
  path: "/retention",
  summary: "Read how many days each kind of data is kept",
  access: admins,
  reply: retention,
  run: retentionOf,
});

export const updateRetention = operation({
  name: "updateRetention",
  method: "PATCH",
  path: "/retention",
  summary: "Change how many days each kind of data is kept",
  access: admins,
  body: retention.partial(),
  reply: retention,
  async run(context) {
    const { db, workspace, body, commit } = context;
    const settings = sql`json_patch(${retentions.settings}, excluded.settings)`;
    const changed = db
      .insert(retentions)
      .values({ workspaceId: workspace.id, settings: body })
      .onConflictDoUpdate({ target: retentions.workspaceId, set: { settings, dueAt: 0 } });
    const updated = audit(context, "retention.updated", workspace.id, body);
    return commit([changed, updated], { ...(await retentionOf(context)), ...body });
  },
});
