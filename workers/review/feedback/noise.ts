import { and, count, eq, gt, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { feedback, observationMarks } from "../../../adapters/review/feedback/tables.ts";
import { admins } from "../../../core/platform/access.ts";
import { dayMs } from "../../../core/platform/time.ts";
import { noiseView } from "../../../core/review/feedback/view.ts";
import { operation } from "../../platform/operation.ts";

function tally(condition: SQL): SQL<number> {
  return sql<number>`count(*) filter (where ${condition})`;
}

export const getNoise = operation({
  name: "getNoise",
  method: "GET",
  path: "/feedback/noise",
  summary: "See how often each practice was disputed or marked incorrect, noisiest first",
  access: admins,
  query: z.object({ days: z.coerce.number().int().min(1).max(365).default(90) }),
  reply: z.object({ data: z.array(noiseView) }),
  async run({ db, workspace, query, now }) {
    const since = now - query.days * dayMs;
    const { practice, status, disputedAt, retractedAt, fixedAt } = feedback;
    const [pieces, marks] = await Promise.all([
      db
        .select({
          practice,
          posted: tally(sql`${status} = 'delivered'`),
          fixed: tally(sql`${status} = 'delivered' and ${fixedAt} is not null`),
          disputed: tally(sql`${disputedAt} is not null`),
          rejected: tally(sql`${status} = 'rejected'`),
          judged: tally(sql`${status} in ('delivered', 'rejected') or ${retractedAt} is not null`),
          wrong: tally(
            sql`${status} = 'rejected' or coalesce(${disputedAt}, ${retractedAt}) is not null`,
          ),
        })
        .from(feedback)
        .where(
          and(
            eq(feedback.workspaceId, workspace.id),
            sql`${feedback.destination} = 'on_work'`,
            gt(feedback.createdAt, since),
          ),
        )
        .groupBy(practice),
      db
        .select({ practice: observationMarks.practice, marked: count() })
        .from(observationMarks)
        .where(
          and(
            eq(observationMarks.workspaceId, workspace.id),
            gt(observationMarks.createdAt, since),
          ),
        )
        .groupBy(observationMarks.practice),
    ]);

    const none = { posted: 0, fixed: 0, disputed: 0, rejected: 0, judged: 0, wrong: 0 };
    const names = new Set([...pieces, ...marks].map((row) => row.practice));
    const data = Array.from(names, (name) => {
      const { judged, wrong, ...counts } = pieces.find((row) => row.practice === name) ?? none;
      const markedIncorrect = marks.find((row) => row.practice === name)?.marked ?? 0;
      return { ...counts, practice: name, markedIncorrect, noise: judged > 0 ? wrong / judged : 0 };
    });
    return {
      data: data.sort((a, b) => b.noise - a.noise || b.markedIncorrect - a.markedIncorrect),
    };
  },
});
