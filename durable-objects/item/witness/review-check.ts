import { witnessedProjectReading } from "../../../adapters/witness/doors.ts";
import { readReviewFacts } from "../../../adapters/witness/review-facts.ts";
import { reviewCheck } from "../../../core/forges/checks.ts";
import { type CheckChange, commitAddress } from "../../../core/forges/commit.ts";
import type { WorkRecord } from "../../../core/forges/record.ts";
import { derivedId, digestOf } from "../../../core/platform/digest.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import { explain } from "../../../core/review/examine/admission/reasons.ts";
import type { WorkState } from "../../../core/review/intake/state.ts";
import {
  decidingNews,
  type ReviewStanding,
  type StandingNews,
  standingOf,
} from "../../../core/witness/review-check.ts";
import type { WitnessSettings } from "../../../core/witness/settings.ts";
import { queueAction } from "../outbox/actions.ts";
import type { AbsorbedEvent, Step } from "../platform/kind.ts";
import type { FeedbackState } from "../review/feedback/pieces.ts";
import type { PartStep, WorkPart } from "../review/intake/step.ts";

interface CheckState {
  /** Whether the project has the check, as last read. Null when that is to be read again. */
  on: boolean | null;
  /** The `progressOf` the work when this part last looked. */
  seen: string | null;
  dueAt: number | null;
  pendingSince: number | null;
  told: (ReviewStanding & { head: string }) | null;
  sequence: number;
}

type CheckStep = PartStep<CheckState>;

/** Changes whenever the check may have to. */
function progressOf({ record, window, review, latest, requestedAt, parts }: WorkState): string {
  const { head, state, draft, trusted } = record ?? {};
  const corrections = (parts.feedback as FeedbackState | undefined)?.corrections;
  const running = [window?.occasions, review?.id, review?.waitsForBudget, requestedAt.at(-1)];
  return digestOf([head, state, draft, trusted, running, latest, corrections]);
}

/**
 * News of CI alone does not make the check wait again. Where the check is part of a pipeline, its own
 * end is such news, and the two would prompt each other for ever.
 */
function isUnderWay({ review, window }: WorkState): boolean {
  return [review, window].some((one) => one?.occasions.some(({ name }) => name !== "checks"));
}

function tell(step: CheckStep, head: string, standing: ReviewStanding, left: boolean): void {
  const { item, state, record } = step;
  const { conclusion, title } = standing;
  const told = left ? null : { head, conclusion, title };
  if (digestOf(told) === digestOf(state.told)) return;

  state.told = told;
  const sequence = ++state.sequence;
  const pullRequest = record?.number ?? 0;
  const data: StandingNews = { conclusion, title, pullRequest, sequence, itemId: item.id, left };
  const id = derivedId("rvc", item.id, sequence);
  step.tell(commitAddress(item, head), { id, name: "review_stands", data });
}

/** A commit that the pull request has left, or a check that was turned off, must not stay pending. */
function leave(step: CheckStep, { head, state: openness }: WorkRecord): void {
  const { told, on } = step.state;
  if (!told || (on && told.head === head && openness === "open")) return;

  const why = told.head === head ? `the pull request was ${openness}` : "a newer commit came";
  const cut = { conclusion: "cancelled", title: `Not reviewed: ${why} first` } as const;
  const off = { conclusion: "neutral", title: "This check was turned off" } as const;
  step.state.pendingSince = null;
  tell(step, told.head, on ? (told.conclusion === "pending" ? cut : told) : off, true);
}

async function standingNow(
  { env, db, item, work }: CheckStep,
  record: WorkRecord,
  { reviewFailsOn: failsOn }: WitnessSettings,
): Promise<ReviewStanding> {
  const { review } = work;
  const stopped = review?.waitingFor && review.phase === "waiting" && review.waitingFor;
  const why = stopped ? ` ${explain(stopped).sentence}` : "";
  // A budget may last for weeks.
  if (review?.waitsForBudget)
    return { conclusion: "failure", title: `The review is held up.${why}` };
  if (isUnderWay(work)) return { conclusion: "pending", title: `The review has not ended.${why}` };
  return standingOf({ ...(await readReviewFacts({ env, db }, item, record, work)), failsOn });
}

/** Tells a pull request's head how its review stands. */
export const reviewCheckPart: WorkPart<CheckState> = {
  initial: () => ({
    on: false,
    seen: null,
    dueAt: null,
    pendingSince: null,
    told: null,
    sequence: 0,
  }),
  commands: {},

  onEvent(step, { data }) {
    const { kind, projectId } = step.item;
    if (kind === "pull_request" && projectId && "record" in Object(data)) step.state.on = null;
  },

  onSeal(step) {
    // A request may be the first that is heard of a pull request.
    if (step.item.kind === "pull_request" && step.item.projectId) step.state.on = null;
    return false;
  },

  dueAt({ on, seen, dueAt }, _local, host) {
    if (on === false) return null;
    return on === null || seen !== progressOf(host as WorkState) ? 0 : dueAt;
  },

  async advance(step) {
    const { db, item, record, state, work, now } = step;
    const project = await step.settings(witnessedProjectReading(db, item.projectId ?? ""));
    const moved = state.on === null || state.seen !== progressOf(work);
    state.on = project.reviewCheck && project.connectionId !== null;
    state.seen = state.on ? progressOf(work) : null;
    state.dueAt = null;
    if (record) leave(step, record);
    if (!state.on || !record?.head || record.state !== "open") return;

    // Reads do not see this step's writes, so an ended review is judged in a step of its own.
    if (moved && !isUnderWay(work)) {
      state.dueAt = now + 1;
      return;
    }

    const standing = await standingNow(step, record, project);
    state.pendingSince = standing.conclusion === "pending" ? (state.pendingSince ?? now) : null;
    const minutes = witnessLimits.reviewCheckPendingMinutes;
    const endsAt = state.pendingSince && state.pendingSince + minutes * minuteMs;
    const overdue = endsAt !== null && endsAt <= now;
    const late = {
      conclusion: "failure",
      title: `No answer in ${minutes} minutes. ${standing.title}`,
    } as const;
    state.dueAt = overdue ? null : endsAt;
    tell(step, record.head, overdue ? late : standing, false);
  },
};

interface KeptCheck {
  news: Record<number, StandingNews>;
  newestPipeline: number;
  written: string | null;
  writes: number;
}

/** The one writer of a commit's `assay/review`. */
export async function keepReviewCheck(
  step: Step<{ reviewCheck?: KeptCheck }>,
  head: string,
  events: AbsorbedEvent[],
): Promise<void> {
  const { db, env, item, state } = step;
  for (const { name, data } of events) {
    if (name === "review_stands") {
      const news = data as StandingNews;
      state.reviewCheck ??= { news: {}, newestPipeline: 0, written: null, writes: 0 };
      const known = state.reviewCheck.news;
      if (news.sequence > (known[news.pullRequest]?.sequence ?? 0)) known[news.pullRequest] = news;
    } else if (name === "check_changed" && state.reviewCheck) {
      // A status belongs to one pipeline, so a new pipeline needs its own.
      const { pipeline = 0 } = data as CheckChange;
      state.reviewCheck.newestPipeline = Math.max(state.reviewCheck.newestPipeline, pipeline);
    }
  }

  const kept = state.reviewCheck;
  const deciding = kept && decidingNews(Object.values(kept.news));
  if (!deciding || item.projectId === null) return;

  const { conclusion, title, itemId } = deciding;
  const written = digestOf([conclusion, title, kept.newestPipeline]);
  if (written === kept.written) return;
  kept.written = written;

  const project = await step.settings(
    witnessedProjectReading(db, item.projectId, env.ASSAY_PUBLIC_URL),
  );
  if (!project.connectionId) return;
  const detailsUrl = `${project.consoleUrl}/items/${itemId}`;
  queueAction(step, {
    key: `review-check/${item.key}/${step.now}/${++kept.writes}`,
    slot: `review-check/${item.key}`,
    project,
    order: {
      type: "check_run",
      head,
      name: reviewCheck,
      conclusion,
      title,
      summary: title,
      detailsUrl,
    },
  });
}
