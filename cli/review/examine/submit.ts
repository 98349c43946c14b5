import { workLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import type { ReviewStatus } from "../../../core/review/examine/review.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { CliError } from "../../platform/terminal.ts";
import { wholeFilesOf } from "./files.ts";
import type { LocalChange } from "./git.ts";
import { commitsSource } from "./history.ts";
import type { Report } from "./report.ts";

export interface Review extends Report {
  id: string;
  status: ReviewStatus;
  stopReason: string | null;
  stopDetail: string | null;
}

/** A server would wait these out, for hours if need be. A person at a terminal should be told. */
const lastingStops = /^(?:model_|budget_)/;

/** The work as `POST W/items` and a trial take it. */
export async function workOf(api: ApiClient, change: LocalChange, withCheckout: boolean) {
  const { folder, head, title, body, diff } = change;
  const upload = withCheckout && (await import("./upload.ts")).uploadCheckout;
  const checkout = upload && (await upload(api, folder, head));
  const sources = {
    diff,
    description: body,
    commits: await commitsSource(change),
    ...(diff && { files: await wholeFilesOf(change) }),
    ...(checkout && { checkout }),
  };
  return { kind: "commit_range", title: title.slice(0, workLimits.titleCharacters), sources };
}

export async function submitChange(
  api: ApiClient,
  change: LocalChange,
  withCheckout: boolean,
): Promise<Review> {
  const { name: key, base, head, author } = change;
  const { reviewId, reason } = await api.post<{ reviewId: string | null; reason: string | null }>(
    "/items",
    {
      ...(await workOf(api, change, withCheckout)),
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

export function headingOf({ name, title, diff }: LocalChange): string {
  const heading =
    name === "staged" ? "Review of the staged changes" : `Review of ${name}: ${mask(title)}`;
  if (diff === undefined) return `${heading} (its message only, since the clone is shallow)`;
  return diff === "" ? `${heading} (no file changed)` : heading;
}
