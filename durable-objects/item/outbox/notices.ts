import { eq } from "drizzle-orm";
import { type NoticePayload, placeOfNotice } from "../../../adapters/outbox/notices.ts";
import { noticeHooks } from "../../../adapters/outbox/tables.ts";
import { consoleUrlOf, loadWorkspace } from "../../../adapters/platform/workspaces.ts";
import { pageOfNotice } from "../../../core/outbox/notice-message.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import { type Notice, takesKind } from "../../../core/platform/notice.ts";
import type { ItemKind } from "../platform/kind.ts";
import { queueAction } from "./actions.ts";

/** A workspace's notices. Its event log takes each one once, and each hook gets its own action. */
export const noticesKind: ItemKind<object> = {
  names: ["notices"],
  initial: () => ({}),
  commands: {},

  async absorb(step, events) {
    const { db, env, item } = step;
    step.describe({ title: "Notices", url: null });
    const hooks = await db
      .select()
      .from(noticeHooks)
      .where(eq(noticeHooks.workspaceId, item.workspaceId));
    if (hooks.length === 0) return;

    const workspace = await loadWorkspace(db, item.workspaceId);
    for (const { id, name, data, receivedAt } of events) {
      if (name !== "notice") continue;
      const { key, ...notice } = data as Notice;
      const url = consoleUrlOf(env.ASSAY_PUBLIC_URL, workspace) + pageOfNotice(data as Notice);
      const message = {
        id,
        ...notice,
        ...(await placeOfNotice(db, workspace, notice.projectId)),
        url,
        createdAt: iso(receivedAt),
      };

      for (const { id: hookId, kinds, projectId } of hooks) {
        if (!takesKind(kinds, notice.kind) || (projectId ?? notice.projectId) !== notice.projectId)
          continue;
        const payload: NoticePayload = { hookId, message };
        queueAction(step, { key: `${id}/${hookId}`, order: { type: "webhook", payload } });
      }
    }
  },
};
