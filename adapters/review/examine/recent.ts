import { and, desc, eq, inArray, type SQL, sql } from "drizzle-orm";
import { type Database, readAll, reading, type Stores } from "../../platform/database.ts";
import { newestFirst } from "../../platform/ids.ts";
import { loadObservations } from "./observations.ts";
import { type Brief, briefsIn, unpack } from "./packs.ts";
import { type ObservationRow, observationPacks, observations } from "./tables.ts";

/** Matches one developer's rows in either table. */
type Developer = (table: typeof observations | typeof observationPacks) => SQL | undefined;

export interface Recent {
  /** Newest first. */
  briefs: Brief[];
  /** Some of them whole. Their packs are at hand, so D1 is not asked for those, and none is read twice. */
  load(briefs: Brief[]): Promise<ObservationRow[]>;
}

function recentOf(db: Database, theirs: Developer, limit: number) {
  const { id, itemId, projectId, practice, outcome, createdAt } = observations;
  const examples = sql<number>`json_array_length(${observations.examples})`;
  const oncePerMember = db
    .select({ id: observationPacks.id })
    .from(observationPacks)
    .crossJoin(sql`json_each(${observationPacks.members})`)
    .where(theirs(observationPacks))
    .orderBy(desc(observationPacks.id))
    .limit(limit);

  return reading(
    [
      db
        .select({ id, itemId, projectId, practice, outcome, createdAt, examples })
        .from(observations)
        .where(and(theirs(observations), eq(observations.path, "")))
        .orderBy(desc(id))
        .limit(limit),
      db.select().from(observationPacks).where(inArray(observationPacks.id, oncePerMember)),
    ],
    ([rows, packs]) => ({
      briefs: [...rows, ...packs.flatMap(briefsIn)].sort(newestFirst).slice(0, limit),
      packs,
    }),
  );
}

/** The newest observations of each developer's work, up to the limit for each. */
export async function recentObservations(
  stores: Stores,
  developers: Developer[],
  limit: number,
): Promise<Recent> {
  const { env, db } = stores;
  const lists = await readAll(db, ...developers.map((theirs) => recentOf(db, theirs, limit)));
  const packs = lists.flatMap(({ packs }) => packs);
  const packed = new Set(packs.flatMap(briefsIn).map(({ id }) => id));
  const asked = new Map<string, Promise<ObservationRow | undefined>>();

  function ask(ids: string[]): void {
    const loose = ids.filter((id) => !packed.has(id));
    const found = Promise.all([unpack(env, packs, ids), loadObservations(stores, loose)]).then(
      (lists) => new Map(lists.flat().map((row) => [row.id, row])),
    );
    for (const id of ids)
      asked.set(
        id,
        found.then((rows) => rows.get(id)),
      );
  }

  return {
    briefs: lists.flatMap(({ briefs }) => briefs).sort(newestFirst),
    async load(briefs) {
      ask(briefs.map(({ id }) => id).filter((id) => !asked.has(id)));
      return (await Promise.all(briefs.map(({ id }) => asked.get(id)))).flatMap((row) => row ?? []);
    },
  };
}
