import * as z from "zod";
import { pollingLimits } from "../platform/limits.ts";
import type { TaskType } from "../platform/task.ts";
import { hourMs, minuteMs } from "../platform/time.ts";
import type { CommitChecks } from "./checks.ts";
import type { ForgeFailure } from "./failure.ts";

export const pollTask: TaskType<{ projectId: string }> = { name: "poll", queue: "RUNS" };

/** How far the polls of one kind of work have got. */
export interface PollMark {
  /** What was said before this moment is never passed on. */
  baselineAt: number;
  /** The newest change that has been dealt with, by the forge's clock. */
  reachedAt: number;
  highestNumber: number;
}

/** What a poll would do about a change. */
const suggestedAction = z.enum([
  "record_baseline", // Note how the work stands, and start nothing.
  "review", // Offer it for review, as its practices and the review scope decide.
  "close",
  "refresh", // Update its labels, assignees or draft state.
  "read_comment", // Pass on a comment, or the resolving of a note.
  "read_checks", // Tell whatever waits on its checks.
]);

const actionsByEvent: Record<string, z.infer<typeof suggestedAction>> = {
  closed: "close",
  updated: "refresh",
  commented: "read_comment",
  thread_resolved: "read_comment",
  thread_reopened: "read_comment",
  check_changed: "read_checks",
};

export function actionFor(event: string | null): z.infer<typeof suggestedAction> {
  return event === null ? "record_baseline" : (actionsByEvent[event] ?? "review");
}

export const pollResult = z
  .object({
    changes: z.array(
      z.object({
        kind: z.enum(["pull_request", "issue"]),
        number: z.int(),
        title: z.string().nullable(),
        url: z.string().nullable(),
        event: z
          .string()
          .nullable()
          .describe("What a webhook would have told. Null in a baseline."),
        action: suggestedAction,
      }),
    ),
    more: z.boolean().describe("Whether changes are left for the next poll"),
  })
  .meta({ id: "Poll" });
export type PollResult = z.infer<typeof pollResult>;

interface PollPace {
  /** Whether webhooks are arriving, and this poll found nothing that they had missed. */
  webhooksWork: boolean;
  /** All the projects of the connection, which share its rate limit. */
  projects: number;
}

/** Just short of whole minutes, so that the sweep of that minute finds the poll due. */
export function pollIntervalMs({ webhooksWork, projects }: PollPace): number {
  const listsPerPoll = 2;
  const affordable = (projects * listsPerPoll * hourMs) / pollingLimits.requestsPerHour;
  return Math.max(webhooksWork ? 5 * minuteMs : minuteMs, affordable) - 10_000;
}

export function pauseAfterMs({ failed, retryAfterMs }: ForgeFailure): number {
  return retryAfterMs ?? (failed === "unknown" ? minuteMs : 15 * minuteMs);
}

/** CI may take a while to announce itself, and one workflow may start as another ends. */
export function followsChecks(
  { checks, settled }: CommitChecks,
  changed: boolean,
  sincePushMs: number,
): boolean {
  if (sincePushMs > pollingLimits.followChecksMs) return false;
  if (checks.length === 0) return sincePushMs < 10 * minuteMs;
  return !settled || changed || checks.some(({ state }) => state === "waiting");
}
