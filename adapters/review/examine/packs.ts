import { randomBytes } from "node:crypto";
import { type SQL, sql } from "drizzle-orm";
import pLimit from "p-limit";
import { callsPerSandbox } from "../../../core/platform/task.ts";
import type { Env } from "../../platform/bindings.ts";
import { itemBlobKey } from "../../platform/blobs.ts";
import { among, type Database } from "../../platform/database.ts";
import { momentOf, newestFirst, newId } from "../../platform/ids.ts";
import { logFailure } from "../../platform/log.ts";
import { type ObservationRow, observationPacks, type PackMember, type PackRow } from "./tables.ts";

// Most observations have nothing to say. Those of one review share a pack: one row that holds what
// is queried, and one blob with the rest. The blob is written first and never again.

/** What is known of an observation without its blob. */
export type Brief = Pick<
  ObservationRow,
  "id" | "itemId" | "projectId" | "practice" | "outcome" | "createdAt"
> & { examples: number };

type Body = Omit<ObservationRow, Exclude<keyof PackRow, "id">>;

const placeDigits = 3;

/** Names one review's observations by their place in it. They differ only at the end, so they pack small. */
export function observationIds(): (place: number) => string {
  const stem = newId("obs").slice(0, -placeDigits);
  return (place) => stem + place.toString(16).padStart(placeDigits, "0");
}

/** A scan's observations are looked up by their files, so they keep their rows. */
export function isQuiet({ path, outcome, problems, absentProblems }: ObservationRow): boolean {
  const clean = outcome === "met" || outcome === "does_not_apply";
  return clean && path === "" && problems.length + absentProblems.length === 0;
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

function memberOf(packId: string, { id, practice, outcome, examples }: ObservationRow): PackMember {
  const differsAt = [...id].findIndex((character, index) => character !== packId[index]);
  return [differsAt < 0 ? "" : id.slice(differsAt), practice, outcome, examples.length];
}

export function briefOf(
  { id, itemId, projectId, createdAt }: Pick<PackRow, "id" | "itemId" | "projectId" | "createdAt">,
  [ending, practice, outcome, examples]: PackMember,
): Brief {
  const ownId = id.slice(0, id.length - ending.length) + ending;
  return { id: ownId, itemId, projectId, practice, outcome, createdAt, examples };
}

export function briefsIn(pack: PackRow): Brief[] {
  return pack.members.map((member) => briefOf(pack, member));
}

export function packKey({ workspaceId, itemId, id, nonce }: PackRow): string {
  return itemBlobKey(workspaceId, itemId, `${id}.${nonce}`);
}

/** Stores the bodies of quiet observations, and gives the rows that make them real once committed. */
export function storePacks(env: Env, quiet: ObservationRow[]): Promise<PackRow[]> {
  const groups = Map.groupBy(quiet.toSorted(newestFirst), (row) =>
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
  const lists = await pLimit(callsPerSandbox).map(holding, async (pack) => {
    const bodies = await (await env.BLOBS.get(packKey(pack)))?.json<Body[]>();
    // Removal takes the blob before the row, so that a step that is cut off leaves no blob behind.
    if (!bodies) logFailure("observations.body_missing", "no blob", { reviewId: pack.reviewId });
    return (bodies ?? [])
      .filter(({ id }) => wanted.has(id))
      .map((body) => ({ ...body, ...sharedBy(pack) }));
  });
  return lists.flat();
}

/** Which of these blobs' names a pack has. The others were written for a batch that never committed. */
export async function sparedPacks(db: Database, names: string[]): Promise<string[]> {
  const ids = names.flatMap((name) => name.split(".")[1] ?? []);
  if (ids.length === 0) return [];

  const { itemId, id, nonce } = observationPacks;
  const rows = await db.select({ itemId, id, nonce }).from(observationPacks).where(among(id, ids));
  return rows.map((row) => `${row.itemId}.${row.id}.${row.nonce}`);
}
