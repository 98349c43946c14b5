import { eq } from "drizzle-orm";
import { type Message, noticeBody, signatureHeaders } from "../../core/outbox/notice-message.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database } from "../platform/database.ts";
import { findOwned } from "../platform/database.ts";
import { decrypt } from "../platform/encryption.ts";
import { projects } from "../workspaces/tables.ts";
import { noticeHooks } from "./tables.ts";

const timeoutMs = 10_000;

export interface NoticePayload {
  hookId: string;
  message: Message;
}

/** Where a notice comes from, by the names that its reader knows. */
export async function placeOfNotice(
  db: Database,
  workspace: { id: string; slug: string },
  projectId: string | null,
): Promise<Pick<Message, "workspace" | "project" | "repository">> {
  const project = projectId ? await findOwned(db, projects, workspace.id, projectId) : null;
  return {
    workspace: workspace.slug,
    project: project?.slug ?? null,
    repository: project?.repository ?? null,
  };
}

type NoticeOutcome = "sent" | "unknown" | { refused: string; retry: boolean };

/** Posts one notice. The action's id is its `webhook-id`, by which a receiver drops a repeat. */
export async function sendNotice(
  env: Env,
  db: Database,
  workspaceId: string,
  payload: unknown,
  actionId: string,
): Promise<NoticeOutcome> {
  const { hookId, message } = payload as NoticePayload;
  const hook = await findOwned(db, noticeHooks, workspaceId, hookId);
  if (!hook) return { refused: "The hook has been removed.", retry: false };

  const body = noticeBody(message, hook.format);
  const signature = signatureHeaders(
    await decrypt(env, hook.encryptedSecret),
    actionId,
    body,
    Date.now(),
  );
  const response = await fetch(await decrypt(env, hook.encryptedUrl), {
    method: "POST",
    headers: { "content-type": "application/json", "user-agent": "assay", ...signature },
    body,
    redirect: "manual",
    signal: AbortSignal.timeout(timeoutMs),
  }).catch(() => null);
  if (!response) return "unknown";

  await response.body?.cancel();
  if (response.ok) return "sent";
  // These say that the request was turned away. After any other 5xx, it may have been acted on.
  const retry = [408, 429, 503].includes(response.status);
  if (response.status >= 500 && !retry) return "unknown";
  return { refused: `${hook.host} answered ${response.status}.`, retry };
}

export function countNoticeHooks(db: Database, workspaceId: string): Promise<number> {
  return db.$count(noticeHooks, eq(noticeHooks.workspaceId, workspaceId));
}
