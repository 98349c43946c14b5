import { sql } from "drizzle-orm";
import { digestOf } from "../../../core/platform/digest.ts";
import type { ListedPractice } from "../../../core/review/examine/review.ts";
import type { Database, Statement } from "../../platform/database.ts";
import { deflated, inflated } from "../../platform/deflated.ts";
import { rosters } from "./tables.ts";

const idLength = 16;

type Standing = [
  status: ListedPractice["status"],
  observationId?: string | null,
  reason?: string | null,
  detail?: string | null,
  moves?: ListedPractice["moves"],
];

function standingOf({ status, observationId, reason, detail, moves }: ListedPractice): unknown[] {
  const standing = [status, observationId, reason, detail, moves ?? null];
  return standing.slice(0, standing.findLastIndex((part) => part !== null) + 1);
}

/**
 * What a review's row keeps of its practices: their roster's id, a colon, and how each stands,
 * deflated. `roster` belongs in the same batch, and writes nothing unless the list is a new one.
 */
export function storePractices(
  db: Database,
  workspaceId: string,
  entries: ListedPractice[],
): { practices: string; roster: Statement } {
  const members = entries.map(({ practice, versionId }): [string, string] => [practice, versionId]);
  const id = digestOf(members).slice(0, idLength);
  return {
    practices: `${id}:${deflated(entries.map(standingOf))}`,
    roster: db.insert(rosters).values({ workspaceId, id, members }).onConflictDoNothing(),
  };
}

/** A row of release 0.1.0 holds its whole list, as JSON. */
function readPractices(stored: string): ListedPractice[] {
  if (stored.startsWith("[")) return JSON.parse(stored);

  const joint = stored.indexOf("[");
  const members: (typeof rosters.$inferSelect)["members"] = JSON.parse(stored.slice(joint));
  const standings = inflated<Standing[]>(stored.slice(idLength + 1, joint));
  return standings.map(
    ([status, observationId = null, reason = null, detail = null, moves], place) => {
      const [practice = "", versionId = ""] = members[place] ?? [];
      return {
        practice,
        versionId,
        status,
        reason,
        detail,
        observationId,
        ...(moves && { moves }),
      };
    },
  );
}

/** A review's practices, for a query of `reviews` to select. */
export const listedPractices = sql`reviews.practices || coalesce((
    select members from rosters
    where rosters.workspace_id = reviews.workspace_id
      and rosters.id = substr(reviews.practices, 1, ${sql.raw(String(idLength))})
  ), '')`
  .mapWith(readPractices)
  .as("practices");
