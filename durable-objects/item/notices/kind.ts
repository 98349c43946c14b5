import { eq } from "drizzle-orm";
import type { NoticePayload } from "../../../adapters/notices/send.ts";
import { noticeHooks } from "../../../adapters/records/notices/tables.ts";
import { consoleUrlOf } from "../../../adapters/records/witness/project.ts";
import { loadWorkspace } from "../../../adapters/records/workspaces/workspaces.ts";
import { iso } from "../../../core/api/shapes.ts";
import { pageOfNotice } from "../../../core/notices/message.ts";
import type { Notice } from "../../../core/notices/notice.ts";
import { queueAction } from "../actions/queue.ts";
import type { ItemKind } from "../shell/kind.ts";

/** A workspace's notices. Its event log takes each one once, and each hook gets its own action. */
export const noticesKind: ItemKind<object> = {
  names: ["notices"],
  initial: () => ({}),
  commands: {},

  async absorb(turn, events) {
    const { db, env, item } = turn;
    turn.describe({ title: "Notices", url: null });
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
      const message = { id, ...notice, workspace: workspace.slug, url, createdAt: iso(receivedAt) };

      for (const { id: hookId, kinds, projectId } of hooks) {
        if (!kinds.includes(notice.kind) || (projectId ?? notice.projectId) !== notice.projectId)
          continue;
        const payload: NoticePayload = { hookId, message };
        queueAction(turn, { key: `${id}/${hookId}`, order: { type: "webhook", payload } });
      }
    }
  },
};
