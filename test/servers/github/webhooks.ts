import { createHmac, randomUUID } from "node:crypto";
import * as view from "./views.ts";

/** A delivery's headers and body, signed as GitHub signs them. */
export function signWebhook(secret, event, payload, { form = false, id = randomUUID() } = {}) {
  const json = typeof payload === "string" ? payload : JSON.stringify(payload);
  const body = form ? new URLSearchParams({ payload: json }).toString() : json;
  const headers = {
    "content-type": form ? "application/x-www-form-urlencoded" : "application/json",
    "x-github-event": event,
    "x-github-delivery": id,
    "x-hub-signature-256": `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`,
  };
  return { headers, body };
}

const actions = { pushed: "synchronize", ready: "ready_for_review", merged: "closed" };

function describe(repo, what, { work, before, comment, note, by, review, check, run }) {
  const listed = () => ({ pull_request: view.listedPull(repo, work) });
  switch (what) {
    case "ping":
      return ["ping", { zen: "Keep it logically awesome." }];
    case "renamed":
      return ["repository", { action: "renamed" }];
    case "commented": {
      const created = { action: "created", comment: view.comment(repo, comment) };
      return comment.path
        ? ["pull_request_review_comment", { ...created, ...listed() }]
        : ["issue_comment", { ...created, issue: view.issue(repo, work) }];
    }
    case "thread": {
      const action = note.resolved ? "resolved" : "unresolved";
      const thread = { comments: [view.comment(repo, note)] };
      return ["pull_request_review_thread", { action, thread, sender: view.user(by), ...listed() }];
    }
    case "reviewed": {
      const submitted = { ...view.review(repo, review), state: review.verdict };
      return ["pull_request_review", { action: "submitted", review: submitted, ...listed() }];
    }
    case "check": {
      if (check.kind === "status") return ["status", { ...view.status(check), sha: check.sha }];
      const action = check.conclusion ? "completed" : "created";
      return ["check_run", { action, check_run: view.checkRun(repo, check) }];
    }
    case "run": {
      const action = run.conclusion ? "completed" : "in_progress";
      return ["workflow_run", { action, workflow_run: view.workflowRun(repo, run) }];
    }
    default: {
      const action = actions[what] ?? what;
      if (!work.head) return ["issues", { action, issue: view.issue(repo, work) }];
      const push = before && { before, after: work.head };
      const { number } = work;
      return ["pull_request", { action, number, pull_request: view.pull(repo, work), ...push }];
    }
  }
}

/** The event's name and payload for something that happened in a test repository. */
export function webhookOf(repo, what, facts) {
  const [event, payload] = describe(repo, what, facts);
  return [event, { ...payload, repository: view.repository(repo) }];
}
