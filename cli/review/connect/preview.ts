import { setTimeout } from "node:timers/promises";
import type { Page } from "../../../core/platform/api/shapes.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import { counted, dollars, figure } from "../../../core/platform/wording.ts";
import type { Problem } from "../../../core/review/examine/observation.ts";
import type { BackfillView } from "../../../core/review/intake/backfill.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { confirmed, printable } from "../../platform/terminal.ts";

const pullRequests = 10;
/** Of an organisation's projects, how many are tried for one that has pull requests. */
const projectsTried = 5;
const waitAtMostMs = 10 * minuteMs;

interface Review {
  id: string;
  itemId: string;
  projectId: string | null;
  origin: string;
  status: string;
}

async function plan(api: ApiClient, slugs: string[]): Promise<[string, BackfillView] | null> {
  for (const project of slugs.slice(0, projectsTried)) {
    const backfill = await api.post<BackfillView>("/backfills", { project, limit: pullRequests });
    if (backfill.items > 0) return [project, backfill];
    await api.post(`/backfills/${backfill.id}/cancel`);
  }
  return null;
}

function priceOf({ tokens, costUsd }: BackfillView["estimate"]): string {
  if (tokens === 0) return "It costs nothing, since no model is used.";
  const size = `${figure(tokens)} tokens`;
  return costUsd === null
    ? `It takes about ${size}; the model has no prices set.`
    : `It costs about ${dollars(costUsd)}, for ${size}.`;
}

async function run(api: ApiClient, { id }: BackfillView): Promise<BackfillView> {
  let backfill = await api.post<BackfillView>(`/backfills/${id}/start`);
  for (
    const until = Date.now() + waitAtMostMs;
    backfill.status === "running" && Date.now() < until;
  ) {
    await setTimeout(500);
    backfill = await api.get(`/backfills/${id}`);
  }
  return backfill;
}

export async function printReview(
  api: ApiClient,
  { id, itemId, status }: Pick<Review, "id" | "itemId" | "status">,
): Promise<void> {
  const { title } = await api.get<{ title: string }>(`/items/${itemId}`);
  const observations = api.list<{ problems: Problem[] }>(`/observations?review=${id}`);
  const problems = (await Array.fromAsync(observations)).flatMap((one) => one.problems);
  const count = counted(problems.length, "problem");
  console.log(printable(`\n${title}: ${count} (review ${status})`));
  for (const {
    severity,
    message,
    citations: [where],
  } of problems) {
    console.log(printable(`  ${severity}  ${where?.path}:${where?.startLine}  ${message}`));
  }
}

async function printReviews(api: ApiClient, { projectId, reviewed }: BackfillView): Promise<void> {
  const { data } = await api.get<Page<Review>>("/reviews?limit=200");
  const ours = data.filter(
    (review) => review.origin === "backfill" && review.projectId === projectId,
  );

  for (const review of ours.slice(0, reviewed).toReversed()) await printReview(api, review);
}

/** A backfill, which gives no feedback. It spends nothing until someone has seen the price. */
export async function offerPreview(
  api: ApiClient,
  slugs: string[],
  { preview, json }: { preview?: boolean; json?: boolean },
): Promise<BackfillView | null> {
  const planned = await plan(api, slugs);
  if (!planned) return null;
  const [project, backfill] = planned;
  if (json) return preview ? run(api, backfill) : backfill;

  const work = `${counted(backfill.items, "recent pull request")} of ${project}`;
  console.log(`\nA preview reviews ${work}, and posts nothing. ${priceOf(backfill.estimate)}`);
  if (!(preview || (process.stdin.isTTY && (await confirmed("Run it?"))))) {
    console.log(`To run it later: assay api POST /backfills/${backfill.id}/start`);
    return backfill;
  }

  const ended = await run(api, backfill);
  await printReviews(api, ended);
  if (ended.status === "running")
    console.log("\nThe rest are still being reviewed; see the console.");
  return ended;
}
