import { setTimeout } from "node:timers/promises";
import type { PollResult } from "../../../core/forges/polling.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import { counted } from "../../../core/platform/wording.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { withQuery } from "../../platform/client/project.ts";
import { confirmed, printable } from "../../platform/terminal.ts";
import { printReview } from "./preview.ts";

const waitAtMostMs = 10 * minuteMs;

export interface OpenPull {
  project: string;
  number: number;
}

export interface StartOptions {
  post?: boolean;
  review: boolean;
  preview?: boolean;
  json?: boolean;
}

/** A baseline lists what is open, the most recently changed last. */
export function newestPull(project: string, baseline: PollResult | null): OpenPull | null {
  const found = baseline?.changes.findLast(({ kind }) => kind === "pull_request");
  return found ? { project, number: found.number } : null;
}

async function postsAlready(api: ApiClient, project: string): Promise<boolean> {
  const { practices } = await api.get<{ practices: { mode: string }[] }>(
    withQuery("/feedback/modes", { project }),
  );
  return practices.some(({ mode }) => mode === "automatic");
}

/** Undefined if nobody was there to ask. Every project then stays as it is. */
async function settlePosting(api: ApiClient, slugs: string[], { post, json }: StartOptions) {
  const [first = ""] = slugs;
  const subject = slugs.length === 1 ? first : counted(slugs.length, "project");
  let answer = post;
  if (answer === undefined && !json) {
    const posts = await postsAlready(api, first);
    if (process.stdin.isTTY)
      answer = posts || (await confirmed(`\nPost reviews on the pull requests of ${subject}?`));
    else if (!posts)
      console.log("\nFeedback waits for an admin. To post it, run this with --post.");
    if (posts) return answer;
  }

  for (const project of answer === undefined ? [] : slugs) {
    if (answer || (await postsAlready(api, project)))
      await api.call("PUT", "/feedback/modes", {
        project,
        mode: answer ? "automatic" : "approve_first",
      });
  }
  if (answer && !json)
    console.log(printable(`\nFeedback on ${subject} is posted with no approval.`));
  return answer;
}

async function untilEnded(api: ApiClient, id: string) {
  for (const until = Date.now() + waitAtMostMs; ; await setTimeout(300)) {
    const review = await api.get<{
      id: string;
      itemId: string;
      status: string;
      endedAt: string | null;
      stopReason: string | null;
    }>(`/reviews/${id}`);
    if (review.endedAt || review.stopReason || Date.now() > until) return review;
  }
}

/** The last step of connecting: whether to post, and a first review to look at. */
export async function startReviewing(
  api: ApiClient,
  slugs: string[],
  pull: OpenPull | null,
  options: StartOptions,
): Promise<{ posting: boolean | null; reviewId: string | null }> {
  const posting = (await settlePosting(api, slugs, options)) ?? null;
  // A script that declines the preview and says no more has not agreed to spend anything.
  const wanted = options.review && (posting !== null || options.preview !== false);
  if (!pull || !wanted) return { posting, reviewId: null };

  const { project, number } = pull;
  const { reviewId, reason } = await api.post<{ reviewId: string | null; reason: string | null }>(
    "/reviews",
    { project, pullRequest: number, silent: posting === null },
  );
  if (options.json) return { posting, reviewId };

  const how = posting ? "" : ", without posting";
  console.log(printable(`\nReviewing pull request ${number} of ${project}${how}.`));
  if (reviewId) await printReview(api, await untilEnded(api, reviewId));
  else console.log(printable(`The review has not started: ${reason}`));
  return { posting, reviewId };
}
