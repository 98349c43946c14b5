import { and, desc, eq, exists, sql } from "drizzle-orm";
import { ruleLimits } from "../../../core/platform/limits.ts";
import type { Problem } from "../../../core/review/examine/observation.ts";
import type { Correction } from "../../../core/review/examine/rules/mistakes.ts";
import { combined, type Database, type Reading, reading } from "../../platform/database.ts";
import { items } from "../../platform/tables.ts";
import { observations } from "../examine/tables.ts";
import {
  disputes,
  feedback,
  type MarkedClaim,
  observationMarks,
  standingExceptions,
} from "./tables.ts";

const problemsPerMark = 3;

export function claimsOf(problems: Problem[]): MarkedClaim[] {
  return problems.slice(0, problemsPerMark).map(({ message, citations: [place] }) => ({
    path: place?.path ?? "",
    quote: place?.quote ?? "",
    claim: message,
  }));
}

function disputed(db: Database, workspaceId: string, projectId: string): Reading<Correction[]> {
  const exception = and(
    eq(standingExceptions.projectId, projectId),
    eq(standingExceptions.practice, disputes.practice),
    eq(standingExceptions.problem, disputes.problem),
  );
  const record = (field: string) => sql`${items.state} ->> ${`$.record.${field}`}`;
  // Whoever is not the work's author had to be able to write to the repository to dispute at all.
  const stranger = sql`${disputes.accountId} is ${record("author.id")} and not ${record("trusted")}
    and (${record("fork")} or ${record("kind")} <> 'pull_request')`;
  const quote = sql<
    string | null
  >`coalesce(${disputes.quote}, (select value ->> '$.citations[0].quote'
    from ${observations}, json_each(${observations.problems})
    where ${observations.id} = ${feedback.basis} ->> '$[0].observationId'
      and value ->> 'identity' = ${feedback.basis} ->> '$[0].problem'))`;
  const query = db
    .select({
      practice: disputes.practice,
      reason: disputes.reason,
      id: disputes.accountId,
      login: disputes.login,
      at: disputes.createdAt,
      claim: feedback.headline,
      path: disputes.path,
      quote,
      stranger: stranger.mapWith(Boolean),
      upheld:
        sql`${feedback.ruling} is 'upheld' or ${exists(db.select().from(standingExceptions).where(exception))}`.mapWith(
          Boolean,
        ),
    })
    .from(disputes)
    .innerJoin(feedback, eq(feedback.id, disputes.feedbackId))
    .innerJoin(items, eq(items.id, disputes.itemId))
    .where(
      and(
        eq(disputes.workspaceId, workspaceId),
        eq(disputes.projectId, projectId),
        sql`${feedback.ruling} is not 'rejected'`,
      ),
    )
    .orderBy(desc(disputes.id))
    .limit(ruleLimits.correctionsSearched);

  return reading([query], ([rows]) =>
    rows.map(
      ({ path, quote, id, login, stranger, upheld, ...said }): Correction => ({
        ...said,
        path: path ?? "",
        quote: quote ?? "",
        by: upheld ? null : { id, login, stranger },
      }),
    ),
  );
}

/** A scan's problems are for admins alone, so they reach no other review. */
function marked(db: Database, workspaceId: string, projectId: string): Reading<Correction[]> {
  const { practice, reason, createdAt, claims } = observationMarks;
  const problems = sql`(select json_group_array(json(value))
    from json_each(${observations.problems}) where key < ${problemsPerMark})`.mapWith(
    observations.problems,
  );
  const query = db
    .select({ practice, reason, at: createdAt, claims, problems })
    .from(observationMarks)
    .innerJoin(items, eq(items.id, observationMarks.itemId))
    .leftJoin(observations, eq(observations.id, observationMarks.observationId))
    .where(
      and(
        eq(observationMarks.workspaceId, workspaceId),
        sql`+${items.projectId} = ${projectId} and coalesce(${observations.path}, '') = ''`,
        sql`${observationMarks.problems} <> '[]'`,
      ),
    )
    .orderBy(desc(createdAt))
    .limit(ruleLimits.correctionsSearched);

  return reading([query], ([rows]) =>
    rows.flatMap(({ claims, problems, ...said }) =>
      (claims ?? claimsOf(problems)).map((claim): Correction => ({ ...said, ...claim, by: null })),
    ),
  );
}

/** What was lately disputed or marked incorrect in a project. */
export function correctionsReading(
  db: Database,
  workspaceId: string,
  projectId: string,
): Reading<Correction[]> {
  const lists = [disputed, marked].map((list) => list(db, workspaceId, projectId));
  return combined(lists, (found) => found.flat());
}
