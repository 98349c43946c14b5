import * as z from "zod";
import { text } from "../../shapes.ts";
import { reviewChanged, workChanged } from "../../webhooks/events.ts";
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
  runChanged,
  statusChanged,
} from "../github/payloads.ts";
import { optionalUser, pullRecord, reviewRecord } from "../github/shapes.ts";
import { named } from "./reviews.ts";

/** `push` is what Gitea's test delivery is, and it sends that only to a webhook that takes pushes. */
export const giteaEvents = ["pull_request", "issues", "status", "push"];

/** A draft is a pull request whose title starts with one of these. */
const draftTitle = /^(WIP:|\[WIP\])/i;

const edited = reading(
  pullPayload.extend({
    changes: z.object({ title: z.object({ from: text }).nullish() }).nullish(),
  }),
  ({ repository, pull_request, changes }) => {
    const record = pullRecord(pull_request);
    const ready = !record.draft && draftTitle.test(changes?.title?.from ?? "");
    return workChanged(repository.source, ready ? "ready" : "edited", { record });
  },
);

function reviewed(state: string): EventReader {
  const shape = pullPayload.extend({ sender: optionalUser, review: z.object({ content: text }) });
  return reading(shape, ({ repository, pull_request, sender: user, review }, own) => {
    const given = { id: "", user, state, body: review.content, commit_id: null, html_url: null };
    const record = reviewRecord(pullRecord(pull_request), named(pull_request.number, given));
    return reviewChanged(repository.source, own, "submitted", { record });
  });
}

const refreshes = ["label_updated", "label_cleared", "assigned", "unassigned"];

const dispatch = dispatcher({
  "pull_request.opened": pullChanged("opened"),
  "pull_request.reopened": pullChanged("reopened"),
  "pull_request.synchronized": pullChanged("pushed"),
  "pull_request.edited": edited,
  "pull_request.closed": pullChanged("closed"),
  ...onActions("pull_request", refreshes, pullChanged("updated")),
  "issues.opened": issueChanged("opened"),
  "issues.reopened": issueChanged("reopened"),
  "issues.edited": issueChanged("edited"),
  "issues.closed": issueChanged("closed"),
  "issues.deleted": issueChanged("updated", true),
  ...onActions("issues", refreshes, issueChanged("updated")),
  "pull_request_approved.reviewed": reviewed("approved"),
  "pull_request_rejected.reviewed": reviewed("request_changes"),
  "pull_request_comment.reviewed": reviewed("comment"),
  "issue_comment.created": commentCreated,
  "workflow_run.completed": runChanged("workflow_run"),
  status: statusChanged,
});

export const giteaWebhooks = signedWebhooks(
  { brand: "Gitea", signatureIn: (headers) => headers.get("x-gitea-signature") },
  dispatch,
);
