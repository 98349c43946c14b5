import { createHmac, randomUUID } from "node:crypto";
import { people } from "../forge/repository.ts";
import * as view from "./views.ts";

/** A delivery's headers and body: signed if the secret is a signing token, else carrying it. */
export function signWebhook(secret, payload, { id = randomUUID() } = {}) {
  const body = typeof payload === "string" ? payload : JSON.stringify(payload);
  const headers = { "content-type": "application/json", "idempotency-key": id };
  if (!secret.startsWith("whsec_"))
    return { headers: { ...headers, "x-gitlab-token": secret }, body };

  const time = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.slice("whsec_".length), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${time}.${body}`).digest("base64");
  const signed = {
    "webhook-id": id,
    "webhook-timestamp": time,
    "webhook-signature": `v1,${signature}`,
  };
  return { headers: { ...headers, ...signed }, body };
}

const actions = { opened: "open", reopened: "reopen", closed: "close", merged: "merge" };
const fields = { title: "title", body: "description", draft: "draft", labels: "labels" };
const oldStyle = (date) => date.replace("T", " ").replace("Z", " UTC");

function workEvent(repo, action, { work, previous = work, before }, sender = work.author) {
  const changes = Object.entries(fields)
    .filter(([ours]) => previous[ours] !== work[ours])
    .map(([ours, theirs]) => [theirs, { previous: previous[ours], current: work[ours] }]);
  return {
    object_kind: work.head ? "merge_request" : "issue",
    user: view.user(sender),
    labels: work.labels.map((title) => ({ title })),
    changes: Object.fromEntries(changes),
    object_attributes: {
      ...view.attributes(repo, work),
      action,
      author_id: work.author.id,
      url: view.address(repo, work),
      updated_at: oldStyle(work.updatedAt),
      ...(work.head && { last_commit: { id: work.head } }),
      ...(before && { oldrev: before }),
    },
  };
}

function describe(repo, what, facts) {
  const { work, comment, review, check, run } = facts;
  switch (what) {
    case "ping":
      return { object_kind: "push", user_id: people.assay.id };
    // GitLab sends a project's webhook nothing for these.
    case "renamed":
    case "thread":
      return null;
    case "reviewed":
      return review.verdict === "approved"
        ? workEvent(repo, "approved", facts, review.author)
        : null;
    case "commented": {
      const { id, type, body: note } = view.note(comment);
      const discussion_id = view.discussionId(comment);
      return {
        object_kind: "note",
        user: view.user(comment.author),
        [work.head ? "merge_request" : "issue"]: view.attributes(repo, work),
        object_attributes: { id, type, note, discussion_id, author_id: comment.author.id },
      };
    }
    case "check": {
      // An outside status has no job event.
      if (check.name.startsWith("assay/"))
        return describe(repo, "run", { run: check.run ?? check });
      const {
        id: build_id,
        sha,
        name: build_name,
        status: build_status,
      } = view.status(repo, check);
      return { object_kind: "build", project_id: repo.id, sha, build_id, build_name, build_status };
    }
    case "run": {
      const { id, sha, status } = view.pipeline(repo, run);
      const finished_at = oldStyle(run.updatedAt);
      return { object_kind: "pipeline", object_attributes: { id, sha, status, finished_at } };
    }
    default:
      return workEvent(repo, actions[what] ?? "update", facts, work.merger);
  }
}

/** The payload for something that happened in a test repository, or null if GitLab sends none. */
export function webhookOf(repo, what, facts) {
  const payload = describe(repo, what, facts);
  return payload && { ...payload, project: { ...view.project(repo), visibility_level: 20 } };
}
