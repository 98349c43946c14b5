import { randomBytes } from "node:crypto";
import { and, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn } from "drizzle-orm/sqlite-core";
import pLimit from "p-limit";
import { callsPerSandbox } from "../../../core/platform/task.ts";
import { type Outcome, outcome } from "../../../core/review/examine/observation.ts";
import type { Env } from "../../platform/bindings.ts";
import { itemBlobKey, readItemBlobs } from "../../platform/blobs.ts";
import { among, type Database } from "../../platform/database.ts";
import { momentOf, newestFirst, newId } from "../../platform/ids.ts";
import { type ObservationRow, observationPacks, type PackMember, type PackRow } from "./tables.ts";

// The observations of one review share a pack: one row that holds what is queried, and one blob with
// the rest. The blob is written first and never again.

/** What is known of an observation without its blob. */
export type Brief = Pick<
  ObservationRow,
  "id" | "itemId" | "projectId" | "practice" | "outcome" | "createdAt"
> & { examples: number };

const letters: Record<Outcome, string> = {
  met: "M",
  not_met: "N",
  does_not_apply: "D",
  could_not_determine: "U",
};

const outcomes = new Map(outcome.options.map((one) => [letters[one], one]));

type Body = Omit<ObservationRow, Exclude<keyof PackRow, "id">>;

const placeDigits = 3;

/** Names one review's observations by their place in it. They differ only at the end, so they pack small. */
export function observationIds(): (place: number) => string {
  const stem = newId("obs").slice(0, -placeDigits);
  return (place) => stem + place.toString(16).padStart(placeDigits, "0");
}

function sharedBy(row: ObservationRow | PackRow): Omit<PackRow, "id" | "members" | "nonce"> {
  const { workspaceId, projectId, itemId, reviewId, epoch } = row;
  const { developerId, developerLogin, createdAt } = row;
  return {
    workspaceId,
    projectId,
    itemId,
    reviewId,
    epoch,
    developerId,
    developerLogin,
    createdAt,
  };
}

function bodyOf(row: ObservationRow): Body {
  const shared = sharedBy(row);
  return Object.fromEntries(Object.entries(row).filter(([name]) => !(name in shared))) as Body;
}

function memberOf(packId: string, row: ObservationRow): PackMember {
  const differsAt = [...row.id].findIndex((character, index) => character !== packId[index]);
  const ending = differsAt < 0 ? "" : row.id.slice(differsAt);
  const counts = [row.examples.length, row.problems.length];
  while (counts.at(-1) === 0) counts.pop();
  return [ending, row.practice, letters[row.outcome], ...counts] as PackMember;
}

export function briefsIn(pack: PackRow): (Brief & { problems: number })[] {
  const { itemId, projectId, createdAt } = pack;
  return pack.members.map(([ending, practice, letter, examples = 0, problems = 0]) => {
    const id = pack.id.slice(0, pack.id.length - ending.length) + ending;
    const outcome = outcomes.get(letter) as Outcome;
    return { id, itemId, projectId, practice, outcome, createdAt, examples, problems };
  });
}

export interface Sought {
  practice?: string;
  outcome?: Outcome;
}

/** Whether a list of members has one that is sought. Most that have none are told by their text alone. */
export function holds(members: SQLiteColumn, { practice, outcome }: Sought): SQL | undefined {
  if (practice === undefined && outcome === undefined) return undefined;

  const letter = outcome && letters[outcome];
  const words = [practice, letter].flatMap((word) => word ?? []);
  const mentioned = sql`instr(${members}, ${JSON.stringify(words).slice(1, -1)})`;
  const exact = and(
    practice === undefined ? undefined : sql`value ->> 1 = ${practice}`,
    letter === undefined ? undefined : sql`value ->> 2 = ${letter}`,
  );
  // Unlike `and`, `iif` is sure to work from left to right.
  return sql`iif(${mentioned}, exists (select 1 from json_each(${members}) where ${exact}), 0)`;
}

export function packKey({ workspaceId, itemId, id, nonce }: PackRow): string {
  return itemBlobKey(workspaceId, itemId, `${id}.${nonce}`);
}

/** Stores the bodies of observations, and gives the rows that make them real once committed. */
export function storePacks(env: Env, observed: ObservationRow[]): Promise<PackRow[]> {
  const groups = Map.groupBy(observed.toSorted(newestFirst), (row) =>
    JSON.stringify([momentOf(row.id), row.id.length, sharedBy(row)]),
  );
  return pLimit(callsPerSandbox).map(groups.values(), async (rows) => {
    const [newest] = rows as [ObservationRow];
    const pack = {
      ...sharedBy(newest),
      id: newest.id,
      members: rows.map((row) => memberOf(newest.id, row)),
      nonce: randomBytes(4).toString("hex"),
    };
    await env.BLOBS.put(packKey(pack), JSON.stringify(rows.map(bodyOf)));
    return pack;
  });
}

/** Matches the packs that may hold these observations: those of the same moments. */
export function mayHold(ids: string[]): SQL {
  const moments = JSON.stringify([...new Set(ids.map(momentOf))].filter(Boolean));
  return sql`${observationPacks.id} in (
    select pack.id from json_each(${moments}) as moment cross join ${observationPacks} as pack
    where pack.id between moment.value and moment.value || '~')`;
}

/** These observations, from whichever of the packs hold them. */
export async function unpack(env: Env, packs: PackRow[], ids: string[]): Promise<ObservationRow[]> {
  const wanted = new Set(ids);
  const holding = packs.filter((pack) => briefsIn(pack).some(({ id }) => wanted.has(id)));
  const lists = await readItemBlobs<Body>(env, holding.map(packKey));
  return holding.flatMap((pack, place) =>
    (lists[place] ?? [])
      .filter(({ id }) => wanted.has(id))
      .map((body) => ({ ...body, ...sharedBy(pack) })),
  );
}

/** Which of these blobs' names a pack has. The others were written for a batch that never committed. */
export async function sparedPacks(db: Database, names: string[]): Promise<string[]> {
  const ids = names.flatMap((name) => name.split(".")[1] ?? []);
  if (ids.length === 0) return [];

  const { itemId, id, nonce } = observationPacks;
  const rows = await db.select({ itemId, id, nonce }).from(observationPacks).where(among(id, ids));
  return rows.map((row) => `${row.itemId}.${row.id}.${row.nonce}`);
}
