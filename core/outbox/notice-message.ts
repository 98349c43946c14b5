import { Buffer } from "node:buffer";
import { createHmac } from "node:crypto";
import * as z from "zod";
import type { Notice, NoticeKind } from "../platform/notice.ts";

export const noticeFormat = z.enum(["json", "slack"]);
export type NoticeFormat = z.infer<typeof noticeFormat>;

export const hookSecretPrefix = "whsec_";

export interface Message extends Omit<Notice, "key" | "kind"> {
  id: string;
  kind: NoticeKind | "test";
  workspace: string;
  /** The project's slug and its repository's path. A notice of the whole workspace has neither. */
  project?: string | null;
  repository?: string | null;
  url: string;
  createdAt: string;
}

/** The page that a notice leads to, below the workspace's own. */
export function pageOfNotice({ kind, subjectId }: Notice): string {
  const pages: Record<NoticeKind, string> = {
    door_open: `/door/${subjectId}`,
    attempt_blocked: `/requirements/${subjectId}`,
    feedback_awaiting_approval: "/feedback",
    runner_silent: "/requirements",
    credential_broken: `${subjectId?.startsWith("con_") ? "/connections" : "/models"}/${subjectId}`,
    budget_warning: "/usage",
    budget_exhausted: "/usage",
    storage_filling: "/settings/data",
  };
  return pages[kind];
}

/** Slack reads `<…>` as a link or a mention, and other services read a bare `@channel` as one. */
function slackText(text: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll(/@(?=\w)|:(?=\/\/)|\](?=\()/g, "$&\u200b");
}

export function noticeBody(message: Message, format: NoticeFormat): string {
  if (format === "json") return JSON.stringify(message);

  const { title, detail, url } = message;
  const place = message.repository ?? message.project;
  const heading = place ? `${place}: ${title}` : title;
  const text = `${slackText(heading)}\n${slackText(detail)}\n<${url}|Open in Assay>`;
  return JSON.stringify({ text, unfurl_links: false, unfurl_media: false });
}

/** The headers of the Standard Webhooks specification. */
export function signatureHeaders(
  secret: string,
  id: string,
  body: string,
  now: number,
): Record<string, string> {
  const timestamp = String(Math.floor(now / 1000));
  const key = Buffer.from(secret.slice(hookSecretPrefix.length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return {
    "webhook-id": id,
    "webhook-timestamp": timestamp,
    "webhook-signature": `v1,${signature}`,
  };
}
