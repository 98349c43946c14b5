import { and, desc, eq, sql } from "drizzle-orm";
import { shorten } from "../../../core/actions/inert.ts";
import { iso } from "../../../core/api/shapes.ts";
import { type FeedbackPolicy, isExcepted, modeOf, titleOf } from "../../../core/feedback/policy.ts";
import { feedbackLimits } from "../../../core/limits/feedback.ts";
import { type Example, severityRank } from "../../../core/reviews/observation.ts";
import { type History, historyOf, isPattern, weigh } from "../../../core/standing/standing.ts";
import type { PracticePage, Standing } from "../../../core/standing/view.ts";
import { among, type Database } from "../database.ts";
import { loadPolicies } from "../feedback/policy.ts";
import { disputes, observationMarks } from "../feedback/tables.ts";
import { items } from "../items/tables.ts";
import { loadObservations } from "../reviews/reviews.ts";
import { type ObservationRow, observations } from "../reviews/tables.ts";
import { accountsOf, concerning, type DeveloperAccount } from "./developer.ts";

const examplesShown = 2;

type Brief = Pick<
  ObservationRow,
  "id" | "itemId" | "projectId" | "practice" | "outcome" | "createdAt"
> & {
  examples: number;
};

async function recentObservations(db: Database, workspaceId: string, account: DeveloperAccount) {
  const { id, itemId, projectId, practice, outcome, createdAt } = observations;
  const examples = sql<number>`json_array_length(${observations.examples})`;
  return db
    .select({ id, itemId, projectId, practice, outcome, createdAt, examples })
    .from(observations)
    .where(
      and(
        eq(observations.workspaceId, workspaceId),
        concerning(observations, [account]),
        eq(observations.path, ""),
      ),
    )
    .orderBy(desc(id))
    .limit(feedbackLimits.standingObservations);
}

interface Details {
  policyOf(projectId: string | null): FeedbackPolicy;
  rows: Map<string, ObservationRow>;
  labels: Map<string, { title: string | null; url: string | null }>;
  disputed: Set<string>;
}

function withExamples({ items: history }: History<Brief>): Brief[] {
  return history.filter((one) => one.outcome === "met" && one.examples > 0).slice(0, examplesShown);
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
    const policy = details.policyOf(brief.projectId);
    const [worst] = (details.rows.get(brief.id)?.problems ?? [])
      .filter(({ identity }) => !details.disputed.has(`${brief.itemId}/${practice}/${identity}`))
      .filter(
        ({ identity, citations }) => !isExcepted(policy, practice, identity, citations[0]?.path),
      )
      .sort((a, b) => severityRank(a.severity) - severityRank(b.severity));
    return worst ? [{ brief, worst }] : [];
  });
  const policy = details.policyOf(history.items[0]?.projectId ?? null);
  const [guidance] =
    policy.practices
      .get(practice)
      ?.guidance.trim()
      .split(/\n\s*\n/) ?? [];
  const advice = guidance || misses[0]?.worst.suggestion || misses[0]?.worst.message || "";
  const text = `This came up in ${misses.length} recent pieces of work. ${advice.replaceAll(/\s+/g, " ")}`;

  return {
    practice,
    title: titleOf(policy, practice),
    ...weigh(history.items),
    history: history.items.map((brief) => ({ ...onItem(brief), outcome: brief.outcome })),
    examples: withExamples(history).flatMap((brief) =>
      (details.rows.get(brief.id)?.examples ?? []).slice(0, 1).map((one) => remark(brief, one)),
    ),
    nextStep: isPattern(misses)
      ? {
          text: shorten(text, feedbackLimits.sentenceCharacters),
          items: misses.length,
          basis: misses.map(({ brief, worst }) => remark(brief, worst)),
        }
      : null,
  };
}

/** One member's standing, worked out from their own observations. No call compares two people. */
export async function practicePage(
  db: Database,
  workspaceId: string,
  memberId: string,
): Promise<PracticePage> {
  const accounts = await accountsOf(db, memberId);
  const lists = await Promise.all(accounts.map((one) => recentObservations(db, workspaceId, one)));
  const all = lists.flat().sort((a, b) => (a.id < b.id ? 1 : -1));
  const logins = accounts.map(({ login }) => login);
  if (all.length === 0) return { accounts: logins, practices: [] };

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
    db.select().from(disputes).where(among(disputes.itemId, itemIds)),
  ]);

  // A mark puts its practice's other observations of that item in doubt too.
  const marked = new Set(marks.map(({ itemId, practice }) => `${itemId}/${practice}`));
  const counted = all.filter(
    ({ itemId, projectId, practice }) =>
      !marked.has(`${itemId}/${practice}`) && modeOf(policyOf(projectId), practice) !== "off",
  );
  const histories = [...Map.groupBy(counted, ({ practice }) => practice)]
    .map(([practice, rows]) => ({ practice, history: historyOf(rows) }))
    .filter(({ history }) => history.items.length > 0);

  const shown = histories.flatMap(({ history }) => [...history.pattern, ...withExamples(history)]);
  const rows = await loadObservations(
    db,
    shown.map(({ id }) => id),
  );
  const details = {
    policyOf,
    rows: new Map(rows.map((row) => [row.id, row])),
    labels: new Map(labels.map(({ id, ...label }) => [id, label])),
    disputed: new Set(disputed.map((one) => `${one.itemId}/${one.practice}/${one.problem}`)),
  };
  const practices = histories.map(({ practice, history }) =>
    standingOf(practice, history, details),
  );
  practices.sort((a, b) => Number(!a.nextStep) - Number(!b.nextStep) || a.score - b.score);
  return { accounts: logins, practices };
}
