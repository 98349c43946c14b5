import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";
import { workLimits } from "../../../core/platform/limits.ts";
import type { ReviewStatus } from "../../../core/review/examine/review.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { ParentMissing, repositoryTop } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";
import { type LocalChange, readCommits, readMessage } from "./change.ts";
import { headingOf } from "./local.ts";
import { type Report, reportText } from "./report.ts";
import { rulesSource } from "./rules.ts";
import { commitsSource, wholeFilesOf } from "./sources.ts";

interface Review extends Report {
  id: string;
  status: ReviewStatus;
  stopReason: string | null;
  stopDetail: string | null;
}

/** A server would wait these out, for hours if need be. A person at a terminal should be told. */
const lastingStops = /^(?:model_|budget_)/;

/** The work as `POST W/items` takes it. */
export async function workOf(change: LocalChange) {
  const { title, body, diff } = change;
  const parsed = diff && parseUnifiedDiff(diff);
  const sources = {
    diff,
    description: body,
    commits: await commitsSource(change),
    ...(parsed &&
      !("malformed" in parsed) && {
        files: await wholeFilesOf(change, parsed),
        rules: await rulesSource(
          change.folder,
          change.base,
          parsed.files.map(({ path }) => path),
        ),
      }),
  };
  return { kind: "commit_range", title: title.slice(0, workLimits.titleCharacters), sources };
}

async function submitChange(api: ApiClient, change: LocalChange): Promise<Review> {
  const { name: key, base, head, author } = change;
  const { reviewId, reason } = await api.post<{ reviewId: string | null; reason: string | null }>(
    "/items",
    {
      ...(await workOf(change)),
      key,
      base,
      head,
      silent: true,
      ...(author && { author: { login: author } }),
    },
  );
  if (!reviewId) throw new CliError(`No review started: ${reason?.replaceAll("_", " ")}.`);

  for (;;) {
    const review = await api.get<Review>(`/reviews/${reviewId}?wait=1`);
    const { status, stopReason, stopDetail } = review;
    if (status === "complete" || status === "partial") return review;
    const stuck = status === "queued" && lastingStops.test(stopReason ?? "");
    if (stuck || status === "failed" || status === "cancelled") {
      throw new CliError(`The review could not finish: ${stopDetail ?? stopReason}`);
    }
  }
}

/** Reviews a checkout's latest commit on a running server, and prints the review. */
export async function reviewLatestCommit(api: ApiClient, folder: string): Promise<void> {
  const top = await repositoryTop(folder);
  const change = await readCommits(top, "HEAD").catch((error: unknown) => {
    if (error instanceof ParentMissing) return readMessage(top);
    throw error;
  });
  console.log(reportText(headingOf(change), await submitChange(api, change)));
}
