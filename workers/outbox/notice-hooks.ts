import { Buffer } from "node:buffer";
import { randomBytes } from "node:crypto";
import * as z from "zod";
import {
  countNoticeHooks,
  type NoticePayload,
  placeOfNotice,
  sendNotice,
} from "../../adapters/outbox/notices.ts";
import { type NoticeHook, noticeHooks } from "../../adapters/outbox/tables.ts";
import { deleteOwned, findOwned, listOwned } from "../../adapters/platform/database.ts";
import { encrypt } from "../../adapters/platform/encryption.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { hookSecretPrefix, noticeFormat } from "../../core/outbox/notice-message.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import {
  httpUrl,
  iso,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
  viewerOf,
} from "../../core/platform/api/shapes.ts";
import { witnessLimits } from "../../core/platform/limits.ts";
import { noticeKind } from "../../core/platform/notice.ts";
import { audit, operation, type Scope } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";

const hookView = z.object({
  id: z.string(),
  host: z.string(),
  format: noticeFormat,
  kinds: z.array(noticeKind),
  projectId: z.string().nullable(),
  createdAt: timestamp,
});

const viewHook = viewerOf(hookView);

async function reachHook({ db, workspace }: Scope, id: string): Promise<NoticeHook | Refusal> {
  return (await findOwned(db, noticeHooks, workspace.id, id)) ?? notFound("notice hook", id);
}

export const createNoticeHook = operation({
  name: "createNoticeHook",
  method: "POST",
  path: "/notice-hooks",
  summary: "Send notices to an address; its signing secret is shown once",
  access: admins,
  body: z.strictObject({
    url: httpUrl,
    format: noticeFormat.optional().describe("`slack` for hooks.slack.com, and otherwise `json`."),
    kinds: z
      .array(noticeKind)
      .min(1)
      .max(noticeKind.options.length)
      .optional()
      .describe("All by default."),
    project: z.string().optional().describe("Only this project's notices."),
  }),
  reply: hookView.extend({ secret: z.string() }),
  status: 201,
  async run(context) {
    const { env, db, workspace, body, now, commit } = context;
    const project = body.project === undefined ? null : await reachProject(context, body.project);
    if (isRefusal(project)) return project;
    if ((await countNoticeHooks(db, workspace.id)) >= witnessLimits.noticeHooks) {
      return refuse(
        "conflict",
        "too_many_hooks",
        `A workspace has at most ${witnessLimits.noticeHooks} notice hooks.`,
      );
    }

    const { host } = new URL(body.url);
    const secret = hookSecretPrefix + Buffer.from(randomBytes(24)).toString("base64");
    const hook: NoticeHook = {
      id: newId("hok"),
      workspaceId: workspace.id,
      projectId: project?.id ?? null,
      host,
      createdAt: now,
      encryptedUrl: await encrypt(env, body.url),
      encryptedSecret: await encrypt(env, secret),
      format: body.format ?? (host === "hooks.slack.com" ? "slack" : "json"),
      kinds: body.kinds ?? [...noticeKind.options],
    };
    const added = audit(context, "notice_hook.added", hook.id, { host });
    return commit([db.insert(noticeHooks).values(hook), added], { ...viewHook(hook), secret });
  },
});

export const listNoticeHooks = operation({
  name: "listNoticeHooks",
  method: "GET",
  path: "/notice-hooks",
  summary: "List where notices go",
  access: admins,
  query: pageQuery,
  reply: pageOf(hookView),
  async run({ db, workspace, query }) {
    return mapPage(await listOwned(db, noticeHooks, workspace.id, query), viewHook);
  },
});

export const testNoticeHook = operation({
  name: "testNoticeHook",
  method: "POST",
  path: "/notice-hooks/{hook}/test",
  summary: "Send one test notice now, and say how it was answered",
  access: admins,
  reply: z.object({ sent: z.boolean(), detail: z.string() }),
  reach: (context) => reachHook(context, context.params.hook),
  async run({ env, db, workspace, origin, now }, hook) {
    const id = newId("ntc");
    const message: NoticePayload["message"] = {
      id,
      kind: "test",
      projectId: hook.projectId,
      subjectId: hook.id,
      ...(await placeOfNotice(db, workspace, hook.projectId)),
      title: "A test notice from Assay",
      detail: "An admin asked for it.",
      url: `${origin}/w/${workspace.slug}`,
      createdAt: iso(now),
    };
    const outcome = await sendNotice(env, db, workspace.id, { hookId: hook.id, message }, id);
    if (outcome === "sent") return { sent: true, detail: `${hook.host} took it.` };
    return {
      sent: false,
      detail: outcome === "unknown" ? `${hook.host} failed or did not answer.` : outcome.refused,
    };
  },
});

export const removeNoticeHook = operation({
  name: "removeNoticeHook",
  method: "DELETE",
  path: "/notice-hooks/{hook}",
  summary: "Stop sending notices to an address",
  access: admins,
  reply: z.null(),
  reach: (context) => reachHook(context, context.params.hook),
  async run(context, hook) {
    const removed = deleteOwned(context.db, noticeHooks, hook.workspaceId, hook.id);
    return context.commit([removed, audit(context, "notice_hook.removed", hook.id)], null);
  },
});
