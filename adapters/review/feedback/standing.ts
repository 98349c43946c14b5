import { and, eq, sql } from "drizzle-orm";
import { iso } from "../../../core/platform/api/shapes.ts";
import { feedbackLimits } from "../../../core/platform/limits.ts";
import { shorten } from "../../../core/platform/wording.ts";
import { type Example, severityRank } from "../../../core/review/examine/observation.ts";
import {
  type FeedbackPolicy,
  isExcepted,
  modeOf,
  titleOf,
} from "../../../core/review/feedback/policy.ts";
import {
  type History,
  historyOf,
  isPattern,
  type PracticePage,
  type Standing,
  type StandingQuery,
  weigh,
} from "../../../core/review/feedback/standing.ts";
import { among, type Database, type Stores } from "../../platform/database.ts";
import { items } from "../../platform/tables.ts";
import type { Brief } from "../examine/packs.ts";
import { type Recent, recentObservations } from "../examine/recent.ts";
import type { ObservationRow } from "../examine/tables.ts";
import { accountsOf, concerning } from "./developers.ts";
import { loadPolicies } from "./policy.ts";
import { disputes, feedback, observationMarks } from "./tables.ts";

const examplesShown = 2;

interface Details {
  policyOf(projectId: string | null): FeedbackPolicy;
  rows: Map<string, ObservationRow>;
  labels: Map<string, { title: string | null; url: string | null }>;
  disputed: Set<string>;
  quoting: boolean;
}

interface ProblemName {
  itemId: string;
  practice: string;
  identity: string;
}

function problemKey({ itemId, practice, identity }: ProblemName): string {
  return `${itemId}/${practice}/${identity}`;
}

/** Those whose dispute was not rejected, with the other places that their notes spoke for. */
async function disputedProblems(db: Database, itemIds: string[]) {
  const { itemId, practice, problem, location, ruling } = feedback;
  const notes = await db
    .select({ itemId, practice, problem, location, ruling })
    .from(disputes)
    .innerJoin(feedback, eq(feedback.id, disputes.feedbackId))
    .where(and(among(disputes.itemId, itemIds), sql`${ruling} is not 'rejected'`));
  return notes.flatMap(({ problem, location, ...note }) =>
    [{ identity: problem }, ...(location?.repeats ?? [])].map(({ identity }) => ({
      ...note,
      identity,
    })),
  );
}

/** Whether an exception or one of these problems bears on a miss, so that only its words tell if it counts. */
function isDoubted(
  { itemId, projectId, practice }: Brief,
  policyOf: Details["policyOf"],
  disputed: ProblemName[],
): boolean {
  const ofItem = disputed.filter((one) => one.itemId === itemId);
  return [...policyOf(projectId).exceptions, ...ofItem].some((one) => one.practice === practice);
}

/** A miss counts neither way once an admin has set aside every problem in it. */
async function withoutExcused(
  { load }: Recent,
  briefs: Brief[],
  policyOf: Details["policyOf"],
  upheld: ProblemName[],
): Promise<Brief[]> {
  const doubted = briefs.filter(
    (brief) => brief.outcome === "not_met" && isDoubted(brief, policyOf, upheld),
  );
  const keys = new Set(upheld.map(problemKey));
  const rows = await load(doubted);
  const excused = rows.filter(({ itemId, projectId, practice, problems }) =>
    problems.every(
      ({ identity, citations }) =>
        keys.has(problemKey({ itemId, practice, identity })) ||
        isExcepted(policyOf(projectId), practice, identity, citations[0]?.path),
    ),
  );
  const ids = new Set(excused.map(({ id }) => id));
  return briefs.map((brief) =>
    ids.has(brief.id) ? { ...brief, outcome: "does_not_apply" } : brief,
  );
}

function withExamples({ items: history }: History<Brief>): Brief[] {
  return history.filter((one) => one.outcome === "met" && one.examples > 0).slice(0, examplesShown);
}

function historiesOf(briefs: Brief[]): { practice: string; history: History<Brief> }[] {
  return [...Map.groupBy(briefs, ({ practice }) => practice)]
    .map(([practice, rows]) => ({ practice, history: historyOf(rows) }))
    .filter(({ history }) => history.items.length > 0);
}

function quotedIn(briefs: Brief[]): Brief[] {
  return historiesOf(briefs).flatMap(({ history }) => [
    ...history.pattern,
    ...withExamples(history),
  ]);
}

function guidanceOf({ items: [newest] }: History<Brief>, policyOf: Details["policyOf"]): string {
  const practice = policyOf(newest?.projectId ?? null).practices.get(newest?.practice ?? "");
  return practice?.guidance.trim().split(/\n\s*\n/)[0] ?? "";
}

/** The misses that a next step needs whole even if it quotes none: to count them, or for its advice. */
function decisiveIn(
  briefs: Brief[],
  policyOf: Details["policyOf"],
  disputed: ProblemName[],
): Brief[] {
  return historiesOf(briefs).flatMap(({ history }) => {
    const { doubted = [], sure = [] } = Object.groupBy(history.pattern, (brief) =>
      isDoubted(brief, policyOf, disputed) ? "doubted" : "sure",
    );
    return guidanceOf(history, policyOf) ? doubted : [...doubted, ...sure.slice(0, 1)];
  });
}

function standingOf(practice: string, history: History<Brief>, details: Details): Standing {
  const onItem = ({ id, itemId, createdAt }: Brief) => ({
    observationId: id,
    itemId,
    title: null,
    url: null,
    createdAt: iso(createdAt),
    ...details.labels.get(itemId),
  });
  const remark = (brief: Brief, { message, citations }: Example) => ({
    ...onItem(brief),
    message,
    citation: citations[0] ?? null,
  });

  const misses = history.pattern.flatMap((brief) => {
    const row = details.rows.get(brief.id);
    const policy = details.policyOf(brief.projectId);
    const [worst] = (row?.problems ?? [])
      .filter(({ identity }) => !details.disputed.has(problemKey({ ...brief, identity })))
      .filter(
        ({ identity, citations }) => !isExcepted(policy, practice, identity, citations[0]?.path),
      )
      .sort((a, b) => severityRank(a.severity) - severityRank(b.severity));
    return worst || !row ? [{ brief, worst }] : [];
  });
  const basis = misses.flatMap(({ brief, worst }) => (worst ? remark(brief, worst) : []));
  const examples = withExamples(history).flatMap((brief) =>
    (details.rows.get(brief.id)?.examples ?? []).slice(0, 1).map((one) => remark(brief, one)),
  );
  const policy = details.policyOf(history.items[0]?.projectId ?? null);
  const newest = misses[0]?.worst;
  const advice =
    guidanceOf(history, details.policyOf) || newest?.suggestion || newest?.message || "";
  const text = `This came up in ${misses.length} recent pieces of work. ${advice.replaceAll(/\s+/g, " ")}`;

  return {
    practice,
    title: titleOf(policy, practice),
    ...weigh(history.items),
    history: history.items.map((brief) => ({ ...onItem(brief), outcome: brief.outcome })),
    examples: details.quoting ? examples : [],
    exampleCount: withExamples(history).length,
    nextStep: isPattern(misses)
      ? {
          text: shorten(text, feedbackLimits.sentenceCharacters),
          items: misses.length,
          basis: details.quoting ? basis : [],
        }
      : null,
  };
}

/** One member's standing, worked out from their own observations. No call compares two people. */
export async function practicePage(
  stores: Stores,
  workspaceId: string,
  memberId: string,
  { practice: only, quotes }: StandingQuery = {},
): Promise<PracticePage> {
  const { db } = stores;
  const quoting = quotes !== "none";
  const accounts = await accountsOf(db, memberId);
  const recent = await recentObservations(
    stores,
    accounts.map(
      (one) => (table) => and(eq(table.workspaceId, workspaceId), concerning(table, [one])),
    ),
    feedbackLimits.standingObservations,
  );
  const all = recent.briefs.filter(({ practice }) => practice === (only ?? practice));
  const logins = accounts.map(({ login }) => login);
  if (all.length === 0) return { accounts: logins, practices: [] };

  // Marks and exceptions seldom change what is shown, so its blobs need not wait for them.
  // A failure is met again by the load that needs the blob.
  if (quoting) recent.load(quotedIn(all)).catch(() => {});

  const itemIds = [...new Set(all.map(({ itemId }) => itemId))];
  const [policyOf, labels, marks, disputed] = await Promise.all([
    loadPolicies(
      db,
      workspaceId,
      all.map(({ projectId }) => projectId),
    ),
    db
      .select({ id: items.id, title: items.title, url: items.url })
      .from(items)
      .where(among(items.id, itemIds)),
    db.select().from(observationMarks).where(among(observationMarks.itemId, itemIds)),
    disputedProblems(db, itemIds),
  ]);

  // A mark puts its practice's other observations of that item in doubt too.
  const marked = new Set(marks.map(({ itemId, practice }) => `${itemId}/${practice}`));
  const counted = all.filter(
    ({ itemId, projectId, practice }) =>
      !marked.has(`${itemId}/${practice}`) && modeOf(policyOf(projectId), practice) !== "off",
  );
  const upheld = disputed.filter(({ ruling }) => ruling === "upheld");
  const loadNeeded = (briefs: Brief[]): Promise<ObservationRow[]> =>
    recent.load(quoting ? quotedIn(briefs) : decisiveIn(briefs, policyOf, disputed));
  const [weighed] = await Promise.all([
    withoutExcused(recent, counted, policyOf, upheld),
    loadNeeded(counted),
  ]);
  const rows = await loadNeeded(weighed);
  const details = {
    policyOf,
    rows: new Map(rows.map((row) => [row.id, row])),
    labels: new Map(labels.map(({ id, ...label }) => [id, label])),
    disputed: new Set(disputed.map(problemKey)),
    quoting,
  };
  const practices = historiesOf(weighed).map(({ practice, history }) =>
    standingOf(practice, history, details),
  );
  practices.sort((a, b) => Number(!a.nextStep) - Number(!b.nextStep) || a.score - b.score);
  return { accounts: logins, practices };
}
