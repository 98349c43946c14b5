import * as z from "zod";
import type { WorkChangeName } from "../../../../core/forges/record.ts";
import {
  type ConnectionChange,
  type Reading,
  threadEvent,
} from "../../../../core/forges/webhooks.ts";
import { id, listOf, optionalText } from "../../shapes.ts";
import { oneEvent, reviewChanged, unused } from "../../webhooks/events.ts";
import {
  dispatcher,
  type EventReader,
  onActions,
  reading,
  signedWebhooks,
} from "../../webhooks/reader.ts";
import {
  commentCreated,
  issueChanged,
  pullChanged,
  pullPayload,
  repository,
  runChanged,
  statusChanged,
} from "./payloads.ts";
import { optionalUser, pullRecord, review, reviewRecord } from "./shapes.ts";

/** What a webhook, or an app, has to subscribe to. */
export const githubEvents = [
  "pull_request",
  "pull_request_review",
  "pull_request_review_comment",
  "pull_request_review_thread",
  "issues",
  "issue_comment",
  "check_run",
  "check_suite",
  "status",
  "workflow_run",
  "repository",
];

function reviewed(name: WorkChangeName): EventReader {
  return reading(pullPayload.extend({ review }), (payload, own) => {
    // An edit or a dismissal leaves the time of submission as it was.
    const given = name === "submitted" ? payload.review : { ...payload.review, submitted_at: null };
    const record = reviewRecord(pullRecord(payload.pull_request), given);
    return reviewChanged(payload.repository.source, own, name, { record });
  });
}

const threadPayload = z.object({
  repository,
  sender: optionalUser,
  updated_at: optionalText,
  pull_request: z.object({ number: z.int(), updated_at: optionalText }),
  thread: z.object({ comments: listOf(z.object({ id })) }),
});

function threadChanged(name: "thread_resolved" | "thread_reopened"): EventReader {
  return reading(threadPayload, ({ repository, sender, updated_at, pull_request, thread }) => {
    const [first] = thread.comments;
    if (!first) return unused("action_not_used");

    const data = { commentId: first.id, by: sender };
    const event = threadEvent(name, data, updated_at ?? pull_request.updated_at);
    const item = { kind: "pull_request", name: String(pull_request.number) } as const;
    return oneEvent(repository.source, { ...item, event });
  });
}

const changed = (...changes: ConnectionChange[]): Reading => ({ outcome: "changes", changes });

const moved = reading(z.object({ repository }), ({ repository: { source } }) =>
  source.path === null
    ? unused("action_not_used")
    : changed({ change: "moved", repositoryId: source.id, path: source.path }),
);

const repositoryIds = listOf(z.object({ id }).transform((found) => found.id));
const installationPayload = z.object({
  installation: z.object({ id }),
  repositories: repositoryIds,
  repositories_added: repositoryIds,
  repositories_removed: repositoryIds,
});

const installed = reading(installationPayload, (payload) =>
  changed({
    change: "installed",
    installationId: payload.installation.id,
    repositoryIds: [...payload.repositories, ...payload.repositories_added],
  }),
);

function uninstalled(whole: boolean): EventReader {
  return reading(installationPayload, (payload) =>
    changed({
      change: "uninstalled",
      installationId: payload.installation.id,
      repositoryIds: whole ? null : payload.repositories_removed,
    }),
  );
}

const refreshes = ["labeled", "unlabeled", "assigned", "unassigned"];

const dispatch = dispatcher({
  ping: () => unused("ping"),
  "pull_request.opened": pullChanged("opened"),
  "pull_request.reopened": pullChanged("reopened"),
  "pull_request.ready_for_review": pullChanged("ready"),
  "pull_request.synchronize": pullChanged("pushed"),
  "pull_request.edited": pullChanged("edited"),
  "pull_request.closed": pullChanged("closed"),
  ...onActions("pull_request", [...refreshes, "converted_to_draft"], pullChanged("updated")),
  "issues.opened": issueChanged("opened"),
  "issues.reopened": issueChanged("reopened"),
  "issues.edited": issueChanged("edited"),
  "issues.closed": issueChanged("closed"),
  ...onActions("issues", refreshes, issueChanged("updated")),
  ...onActions("issues", ["deleted", "transferred"], issueChanged("updated", true)),
  "pull_request_review.submitted": reviewed("submitted"),
  "pull_request_review.edited": reviewed("edited"),
  "pull_request_review.dismissed": reviewed("updated"),
  "issue_comment.created": commentCreated,
  "pull_request_review_comment.created": commentCreated,
  "pull_request_review_thread.resolved": threadChanged("thread_resolved"),
  "pull_request_review_thread.unresolved": threadChanged("thread_reopened"),
  ...onActions("check_run", ["created", "completed"], runChanged("check_run")),
  "check_suite.completed": runChanged("check_suite"),
  "workflow_run.completed": runChanged("workflow_run"),
  status: statusChanged,
  ...onActions("repository", ["renamed", "transferred"], moved),
  ...onActions("installation", ["created", "unsuspend"], installed),
  ...onActions("installation", ["deleted", "suspend"], uninstalled(true)),
  "installation_repositories.added": installed,
  "installation_repositories.removed": uninstalled(false),
});

export const githubWebhooks = signedWebhooks(
  {
    brand: "GitHub",
    signatureIn: (headers) => /^sha256=(.*)/.exec(headers.get("x-hub-signature-256") ?? "")?.[1],
  },
  dispatch,
);
