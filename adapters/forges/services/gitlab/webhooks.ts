import { Buffer } from "node:buffer";
import * as z from "zod";
import type { WorkName } from "../../../../core/forges/forge.ts";
import type { Account, WorkChangeName, WorkRecord } from "../../../../core/forges/record.ts";
import type { WebhookReader } from "../../../../core/forges/webhooks.ts";
import { isRefusal } from "../../../../core/platform/api/refusal.ts";
import { sha256 } from "../../../../core/platform/digest.ts";
import { commitId, id, listOf, optionalText, text } from "../../shapes.ts";
import {
  checkChanged,
  commented,
  reviewChanged,
  type Source,
  unused,
  workChanged,
} from "../../webhooks/events.ts";
import {
  dispatcher,
  type EventReader,
  malformed,
  type OwnIdentity,
  onActions,
  payloadOf,
  reading,
} from "../../webhooks/reader.ts";
import { hasStandardSignature, sameBytes } from "../../webhooks/signatures.ts";
import { accountOf, approvalRecord, recordOf, stateOf, workFields } from "./shapes.ts";

const privateLevel = 0;

/** Older versions leave out the ids of users and of the project, and the oldest the project. */
const someone = z.object({ id: id.nullish(), username: text });
const project = z
  .object({
    id: id.nullish(),
    path_with_namespace: optionalText,
    visibility_level: z.int().nullish(),
  })
  .nullish();

function sourceOf(given: z.infer<typeof project>, otherId: string | null | undefined): Source {
  return { id: given?.id ?? otherId ?? "", path: given?.path_with_namespace ?? null };
}

/** A payload names its sender, and gives only the id of anyone else. */
function accountBy(id: string, sender?: z.infer<typeof someone> | null, sent = false): Account {
  return accountOf(id, sender && (sender.id ? sender.id === id : sent) ? sender.username : "");
}

const labels = z.array(z.object({ title: z.string() })).nullish();
const change = z.object({ previous: z.unknown().optional() }).optional();

const workPayload = z.object({
  user: someone.nullish(),
  project,
  labels,
  assignees: listOf(someone),
  changes: z.record(z.string(), change.catch(undefined)).nullish(),
  object_attributes: workFields.extend({
    action: optionalText,
    system: z.boolean().nullish(),
    project_id: id.nullish(),
    author_id: id.nullish(),
    url: optionalText,
    oldrev: optionalText,
    labels,
    last_commit: z.object({ id: commitId }).nullish(),
  }),
});
type WorkPayload = z.infer<typeof workPayload>;

function workIn(kind: WorkName["kind"], payload: WorkPayload): [Source, WorkRecord] {
  const { user, project, object_attributes: work } = payload;
  const record = recordOf(work, {
    kind,
    url: work.url,
    author: work.author_id ? accountBy(work.author_id, user, work.action === "open") : null,
    assignees: payload.assignees.flatMap(({ id, username }) => (id ? accountOf(id, username) : [])),
    merger: work.action === "merge" && user?.id ? accountOf(user.id, user.username) : null,
    labels: (payload.labels ?? work.labels ?? []).map(({ title }) => title),
    head: work.last_commit?.id ?? null,
    ...(project?.visibility_level === privateLevel && { trusted: true }),
  });
  return [sourceOf(project, work.target_project_id ?? work.project_id), record];
}

const draftTitle = /^\s*(\[(draft|wip)\]|\((draft|wip)\)|(draft|wip):)/i;

/** `update` stands for a push, an edit, leaving draft, a new label, or something unnamed. */
function updateName({ changes, object_attributes }: WorkPayload, draft: boolean): WorkChangeName {
  const wasDraft = changes?.draft?.previous ?? draftTitle.test(String(changes?.title?.previous));
  if (wasDraft && !draft && object_attributes.last_commit) return "ready";
  if (object_attributes.oldrev) return "pushed";

  const changed = (...fields: string[]): boolean => fields.some((field) => changes?.[field]);
  if (changed("title", "description", "target_branch")) return "edited";
  return changed("labels", "assignees", "reviewers") ? "updated" : "edited";
}

function changed(kind: WorkName["kind"], name?: WorkChangeName): EventReader {
  return reading(workPayload, (payload) => {
    const { confidential, oldrev: previousHead } = payload.object_attributes;
    if (confidential) return unused("confidential");

    const [source, record] = workIn(kind, payload);
    const change = previousHead ? { record, previousHead } : { record };
    return workChanged(source, name ?? updateName(payload, record.draft), change);
  });
}

function approval(verdict: "approved" | "dismissed"): EventReader {
  return reading(workPayload, (payload, own) => {
    // When a push resets approvals, the user is whoever pushed, and no approver is named.
    if (!payload.user || payload.object_attributes.system) return unused("action_not_used");

    const [source, of] = workIn("pull_request", payload);
    const { id, username } = payload.user;
    const record = approvalRecord(of, accountOf(id ?? username, username), verdict);
    return reviewChanged(source, own, verdict === "approved" ? "submitted" : "updated", { record });
  });
}

const noted = z.object({ iid: z.int(), confidential: z.boolean().nullish() }).nullish();

const noteAdded = reading(
  z.object({
    user: someone.nullish(),
    project,
    project_id: id.nullish(),
    merge_request: noted,
    issue: noted,
    object_attributes: z.object({
      id,
      note: text,
      author_id: id.nullish(),
      url: optionalText,
      system: z.boolean().nullish(),
      internal: z.boolean().nullish(),
      type: optionalText,
      discussion_id: optionalText,
    }),
  }),
  ({ user, project, project_id, merge_request, issue, object_attributes: note }, own) => {
    const work = merge_request ?? issue;
    const authorId = note.author_id ?? user?.id;
    if (!work || !authorId || note.system) return unused("action_not_used");
    if (work.confidential || note.internal) return unused("confidential");

    const name = { kind: merge_request ? "pull_request" : "issue", number: work.iid } as const;
    return commented(sourceOf(project, project_id), own, name, {
      id: note.id,
      body: note.note,
      url: note.url,
      author: accountBy(authorId, user, true),
      canWrite: null,
      // A note that stands alone has no type.
      inReplyTo: note.type === null ? null : note.discussion_id,
    });
  },
);

const pipelineChanged = reading(
  z.object({
    project,
    object_attributes: z.object({
      id,
      sha: commitId,
      status: z.string(),
      finished_at: optionalText,
    }),
  }),
  ({ project, object_attributes: { id, sha, status, finished_at } }) => {
    const data = {
      name: "pipeline",
      finished: stateOf(status) !== "pending",
      pipeline: Number(id),
    };
    return checkChanged(sourceOf(project, null), sha, data, [id, status, finished_at]);
  },
);

/** `project_name` is a display name, so an old payload's path is left unknown. */
const jobChanged = reading(
  z.object({
    project,
    project_id: id,
    sha: commitId,
    build_id: id,
    build_name: z.string(),
    build_status: z.string(),
  }),
  ({ project, project_id, sha, build_id, build_name: name, build_status: status }) => {
    const data = { name, finished: stateOf(status) !== "pending" };
    return checkChanged(sourceOf(project, project_id), sha, data, [build_id, status]);
  },
);

const dispatch = dispatcher({
  "merge_request.open": changed("pull_request", "opened"),
  "merge_request.reopen": changed("pull_request", "reopened"),
  "merge_request.update": changed("pull_request"),
  "merge_request.close": changed("pull_request", "closed"),
  "merge_request.merge": changed("pull_request", "merged"),
  "merge_request.refresh": changed("pull_request", "updated"),
  ...onActions("merge_request", ["approval", "approved"], approval("approved")),
  ...onActions("merge_request", ["unapproval", "unapproved"], approval("dismissed")),
  "issue.open": changed("issue", "opened"),
  "issue.reopen": changed("issue", "reopened"),
  "issue.update": changed("issue"),
  "issue.close": changed("issue", "closed"),
  "issue.refresh": changed("issue", "updated"),
  "note.create": noteAdded,
  pipeline: pipelineChanged,
  build: jobChanged,
  confidential: () => unused("confidential"),
});

/** Older versions name no action on a note. Nor does a test delivery, which must start nothing. */
const unnamedActions = new Map([
  ["note", "create"],
  ["merge_request", "refresh"],
  ["issue", "refresh"],
]);

const heading = z.object({
  object_kind: optionalText,
  event_type: optionalText,
  event_name: optionalText,
  object_attributes: z.object({ action: optionalText }).nullish(),
});

export function gitlabWebhooks(secret: string, own: OwnIdentity): WebhookReader {
  // Digests are compared, so that the time taken does not tell the secret's length.
  const expected = Buffer.from(sha256(secret));
  return {
    async verify(headers, body) {
      const token = headers.get("x-gitlab-token");
      if (token !== null && sameBytes(Buffer.from(sha256(token)), expected)) return true;
      return hasStandardSignature(secret, (name) => headers.get(name), body);
    },
    read(headers, body) {
      const payload = payloadOf(body);
      if (isRefusal(payload)) return payload;
      const { object_kind, event_type, event_name, object_attributes } =
        heading.safeParse(payload.value).data ?? {};
      const event = object_kind ?? event_name;
      if (!event) return malformed("object_kind", "is missing");

      const action = object_attributes?.action ?? unnamedActions.get(event);
      const id = headers.get("idempotency-key") ?? headers.get("x-gitlab-event-uuid");
      // Not every version marks the issue or the note itself.
      const kinds = [event_type, headers.get("x-gitlab-event")];
      const hidden = kinds.some((kind) => /^confidential/i.test(kind ?? ""));
      return dispatch({ id, event: hidden ? "confidential" : event, action }, payload.value, own);
    },
  };
}
