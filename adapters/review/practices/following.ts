import { and, eq } from "drizzle-orm";
import type { TreeEntry } from "../../../core/forges/code.ts";
import {
  type ForgeFailure,
  forgeFailure,
  isForgeFailure,
  isPassing,
} from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import { derivedId, digestOf } from "../../../core/platform/digest.ts";
import { practiceLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { shorten } from "../../../core/platform/wording.ts";
import { catalogueVersion } from "../../../core/review/practices/catalogue/catalogue.ts";
import {
  isPracticeFile,
  practicesPath,
  readPracticeAt,
  slugOfFile,
  undefinedFault,
} from "../../../core/review/practices/folder.ts";
import type { FollowedFile } from "../../../core/review/practices/resolve.ts";
import type { Database, Statement } from "../../platform/database.ts";
import { loadingFault } from "../examine/scripts/run.ts";
import { practiceSettings } from "./practices.ts";
import { type Following, followedPractices, practiceVersions } from "./tables.ts";

const foldersDeep = 4;
const faultCharacters = 300;

export function findFollowing(
  db: Database,
  workspaceId: string,
  projectId: string,
): Promise<Following | undefined> {
  const own = and(
    eq(followedPractices.projectId, projectId),
    eq(followedPractices.workspaceId, workspaceId),
  );
  return db.select().from(followedPractices).where(own).get();
}

export function startFollowing(db: Database, row: Following): Statement {
  return db
    .insert(followedPractices)
    .values(row)
    .onConflictDoUpdate({ target: followedPractices.projectId, set: row });
}

/** It writes nothing if an admin has stopped following meanwhile. */
export function noteReading(db: Database, row: Following): Statement {
  return db
    .update(followedPractices)
    .set(row)
    .where(eq(followedPractices.projectId, row.projectId));
}

export function stopFollowing(db: Database, projectId: string): Statement {
  return db.delete(followedPractices).where(eq(followedPractices.projectId, projectId));
}

/** The folder's practice files and links. One that stands in the folder's own place is a link too. */
async function listFiles(forge: Forge, commit: string): Promise<TreeEntry[] | ForgeFailure> {
  const files: TreeEntry[] = [];
  let folders = ["", ".assay", practicesPath];
  const listed = new Set(folders);
  for (let depth = 0; folders.length > 0; depth++) {
    const listing = await forge.list(commit, folders);
    if (isForgeFailure(listing)) return listing;
    if (depth >= foldersDeep || listing.unlisted.some((path) => path.startsWith(".assay"))) {
      return forgeFailure("too_large", "It has too many files or folders to list.");
    }

    const own = listing.entries.filter(
      ({ path }) => path === ".assay" || `${path}/`.startsWith(`${practicesPath}/`),
    );
    const wanted = ({ path, kind }: TreeEntry): boolean =>
      kind === "file" ? isPracticeFile(path) : kind !== "folder";
    files.push(...own.filter(wanted));
    folders = own.flatMap(({ path, kind }) => (kind === "folder" && !listed.has(path) ? path : []));
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** A file with no criteria rests on the catalogue's, so an upgrade can change what it means. */
const shippedId = (path: string): string | null =>
  catalogueVersion(slugOfFile(path))?.versionId ?? null;

/** A project's practices as they now stand, and the new versions that they name. */
export interface Reading {
  following: Following;
  versions: Statement[];
}

interface Reader {
  db: Database;
  forge: Forge;
  before: Following;
  commit: string;
  now: number;
  /** The slugs that a file may switch without defining them. */
  known: Set<string>;
  versions: Statement[];
}

type Choice = NonNullable<FollowedFile["choice"]>;

/** A string is what is wrong with the file. */
async function choiceIn(reader: Reader, entry: TreeEntry): Promise<Choice | string | ForgeFailure> {
  const { db, forge, before, commit, now } = reader;
  if (entry.kind !== "file") return "it is a link or a submodule, which a server does not follow";
  const bytes = await forge.file(commit, entry.path, practiceLimits.fileBytes);
  if (isForgeFailure(bytes) && bytes.failed === "too_large") {
    return `it is past the limit of ${practiceLimits.fileBytes} bytes`;
  }
  if (!bytes || isForgeFailure(bytes)) return bytes ?? "the forge does not give it";

  const read = readPracticeAt(entry.path, bytes);
  if ("fault" in read) return read.fault;
  const { practice, definition, enabled } = read;
  const catalogueVersionId = shippedId(entry.path);
  if (!definition) {
    const choice = { practice, enabled, versionId: null, catalogueVersionId };
    return reader.known.has(practice) ? choice : undefinedFault;
  }

  const fault = definition.script && (await loadingFault(definition.script));
  if (fault) return `definition.script: ${fault}`;

  const { workspaceId, projectId } = before;
  const id = derivedId("pv", projectId, practice, digestOf(definition), catalogueVersionId);
  const row = { id, workspaceId, practice, definition, catalogueVersionId, createdAt: now };
  const createdBy = { kind: "assay", id: commit } as const;
  reader.versions.push(
    db
      .insert(practiceVersions)
      .values({ ...row, createdBy })
      .onConflictDoNothing(),
  );
  return { practice, enabled: enabled ?? true, versionId: id, catalogueVersionId };
}

async function readFiles(reader: Reader): Promise<FollowedFile[] | ForgeFailure> {
  const entries = await listFiles(reader.forge, reader.commit);
  if (isForgeFailure(entries)) return entries;
  if (entries.length > practiceLimits.ownPractices) {
    return forgeFailure("too_large", `It has more than ${practiceLimits.ownPractices} files.`);
  }

  const files: FollowedFile[] = [];
  for (const entry of entries) {
    const { path, id } = entry;
    const earlier = reader.before.files.find((file) => file.path === path);
    const twin = files.find((file) => slugOfFile(file.path) === slugOfFile(path));
    if (twin) {
      files.push({ path, id, choice: null, fault: `it has the same slug as ${twin.path}` });
    } else if (earlier?.id === id && isSettled(earlier)) {
      files.push(earlier);
    } else {
      const read = await choiceIn(reader, entry);
      if (isForgeFailure(read)) return read;
      // A mistake in a file does not turn its practice off.
      files.push(
        typeof read === "string"
          ? {
              path,
              id,
              choice: earlier?.choice ?? null,
              fault: shorten(mask(read), faultCharacters),
            }
          : { path, id, choice: read, fault: null },
      );
    }
  }
  return files;
}

function isSettled({ path, choice, fault }: FollowedFile): boolean {
  return !fault && choice?.catalogueVersionId === shippedId(path);
}

/**
 * Reads `.assay/practices/` at the tip of the default branch, and of its files only those that
 * changed. A failure that will pass is returned; after any other, the last reading stands.
 */
export async function readFollowed(
  db: Database,
  forge: Forge | ForgeFailure,
  before: Following,
  now: number,
): Promise<Reading | ForgeFailure> {
  const unchanged = (failure: ForgeFailure): Reading | ForgeFailure =>
    isPassing(failure)
      ? failure
      : { following: { ...before, fault: failure.detail }, versions: [] };
  if (isForgeFailure(forge)) return unchanged(forge);

  const repository = await forge.repository();
  const tip = isForgeFailure(repository)
    ? repository
    : await forge.commit(repository.defaultBranch);
  if (isForgeFailure(tip)) return unchanged(tip);
  if (tip.sha === before.commit && !before.fault && before.files.every(isSettled)) {
    return { following: before, versions: [] };
  }

  const { resolved } = await practiceSettings(db, before.workspaceId, null);
  const known = new Set(resolved.map(({ practice }) => practice));
  const versions: Statement[] = [];
  const files = await readFiles({ db, forge, before, commit: tip.sha, now, known, versions });
  if (isForgeFailure(files)) return unchanged(files);
  return { following: { ...before, commit: tip.sha, files, fault: null, readAt: now }, versions };
}

/** Each file that cannot be used, or the folder if it could not be read. */
export function faultsOf({ files, fault }: Following): { path: string; detail: string }[] {
  return [{ path: practicesPath, fault }, ...files].flatMap(({ path, fault }) =>
    fault ? { path, detail: `${path}: ${fault}` } : [],
  );
}
