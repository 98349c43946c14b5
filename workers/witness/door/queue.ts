import { and, asc, eq, isNotNull, ne, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import * as z from "zod";
import { dependencies, requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { among, type Database } from "../../../adapters/platform/database.ts";
import { doors } from "../../../adapters/witness/evidence-tables.ts";
import { projects } from "../../../adapters/workspaces/tables.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import {
  iso,
  pageOf,
  pageQuery,
  timestamp,
  writeCursor,
} from "../../../core/platform/api/shapes.ts";
import { retold } from "../../../core/witness/door/claims.ts";
import { dossier } from "../../../core/witness/door/door.ts";
import { inDependencyOrder } from "../../../core/witness/door/order.ts";
import { projectFilter } from "../../ledger/requirements/reach.ts";
import { operation } from "../../platform/operation.ts";

/** The dependencies of each requirement that have yet to be verified. */
export async function unverifiedDependencies(
  db: Database,
  ids: string[],
): Promise<Map<string, string[]>> {
  const beneath = alias(requirements, "beneath");
  const rows = await db
    .select({ id: dependencies.requirementId, on: dependencies.dependsOnId })
    .from(dependencies)
    .innerJoin(
      beneath,
      and(eq(beneath.id, dependencies.dependsOnId), ne(beneath.state, "verified")),
    )
    .where(among(dependencies.requirementId, ids));
  const grouped = Map.groupBy(rows, ({ id }) => id);
  return new Map([...grouped].map(([id, found]) => [id, found.map(({ on }) => on)]));
}

export const doorHeading = z.object({
  reference: z.string(),
  title: z.string(),
  project: z.string(),
  waitsFor: z.array(z.string()).describe("Requirements beneath it, which are judged first."),
});

const queuedDoor = dossier
  .pick({
    digest: true,
    disagreements: true,
    missing: true,
    ladder: true,
    head: true,
    pullRequest: true,
  })
  .extend({ ...doorHeading.shape, requirementId: z.string(), openedAt: timestamp });

export const listDoors = operation({
  name: "listDoors",
  method: "GET",
  path: "/doors",
  summary: "List the open doors, oldest first, each after those that it depends on",
  access: authors,
  query: pageQuery.extend({ project: z.string().optional() }),
  reply: pageOf(queuedDoor),
  async run(context) {
    const { db, workspace, query } = context;
    const projectId = await projectFilter(context, query.project);
    if (isRefusal(projectId)) return projectId;

    const [openedAt = 0, id = ""] = query.cursor ?? [];
    const open = and(
      eq(doors.workspaceId, workspace.id),
      isNotNull(doors.openedAt),
      sql`(${doors.openedAt}, ${doors.requirementId}) > (${openedAt}, ${id})`,
      projectId === undefined ? undefined : sql`+${doors.projectId} = ${projectId}`,
    );
    const rows = await db
      .select({
        door: doors,
        number: requirements.number,
        title: requirements.title,
        project: projects.slug,
      })
      .from(doors)
      .innerJoin(requirements, eq(requirements.id, doors.requirementId))
      .innerJoin(projects, eq(projects.id, doors.projectId))
      .where(open)
      .orderBy(asc(doors.openedAt), asc(doors.requirementId))
      .limit(query.limit + 1);

    const page = rows.slice(0, query.limit);
    const waits = await unverifiedDependencies(
      db,
      page.map(({ door }) => door.requirementId),
    );
    const entries = page.map(
      ({ door: { requirementId, openedAt, dossier }, number, title, project }) => {
        const { digest, disagreements, missing, ladder, head, pullRequest } = retold(dossier);
        return {
          requirementId,
          reference: referenceOf(number),
          title,
          project,
          openedAt: iso(openedAt ?? 0),
          waitsFor: waits.get(requirementId) ?? [],
          digest,
          disagreements,
          missing,
          ladder,
          head,
          pullRequest,
        };
      },
    );

    const last = rows.length > query.limit ? page.at(-1)?.door : undefined;
    return {
      data: inDependencyOrder(entries),
      next: last ? writeCursor([last.openedAt ?? 0, last.requirementId]) : null,
    };
  },
});
