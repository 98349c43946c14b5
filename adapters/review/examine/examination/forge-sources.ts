import type { ChangedFiles, Comparison } from "../../../../core/forges/code.ts";
import {
  diffFromForge,
  needsBytes,
  readingForgeDiff,
  type Versions,
} from "../../../../core/forges/diff.ts";
import { type Answer, isForgeFailure } from "../../../../core/forges/failure.ts";
import type { Forge, WorkName } from "../../../../core/forges/forge.ts";
import type { Account, WorkRecord } from "../../../../core/forges/record.ts";
import { whyNoTextByName } from "../../../../core/platform/diffs/paths.ts";
import { forgeLimits, reviewLimits } from "../../../../core/platform/limits.ts";
import type { FileReaders } from "../../../../core/review/examine/sources/change.ts";
import {
  checksFromForge,
  commitsFromForge,
  discussionFromForge,
  reviewFromForge,
} from "../../../../core/review/examine/sources/forge.ts";
import { earlierCommits, exposedBy } from "../../../../core/review/examine/sources/history.ts";
import { passage } from "../../../../core/review/examine/sources/passages.ts";
import type {
  Commit,
  Sources,
  TextSourceKind,
} from "../../../../core/review/examine/sources/sources.ts";
import { paced } from "../../../platform/room.ts";
import { Setback, unlessPassing } from "./setback.ts";

/** Reads files until it has made `requests` requests. Null for any that it does not get. */
function rationed(forge: Forge, requests: number, maxBytes: number) {
  let left = requests;
  return async (commit: string | null, path: string): Promise<Uint8Array | null> => {
    if (!commit || left-- <= 0) return null;
    const bytes = unlessPassing(await forge.file(commit, path, maxBytes));
    return isForgeFailure(bytes) ? null : bytes;
  };
}

/** A pull request's base may have moved on, and what it gained since is not the change's doing. */
async function mergeBaseOf(forge: Forge, { base, head }: WorkRecord): Promise<string | null> {
  const compared = base && head ? unlessPassing(await forge.compare(base, head)) : null;
  return compared && !isForgeFailure(compared) ? compared.mergeBase : null;
}

/** The bytes of files that the forge shows no lines of. Those that are named like text come first. */
async function versionsOf(
  forge: Forge,
  record: WorkRecord,
  changed: ChangedFiles | Comparison,
): Promise<Map<string, Versions>> {
  const bytesAt = rationed(forge, reviewLimits.fileRequests, reviewLimits.filePatchCharacters);
  const rank = ({ path }: { path: string }): number => (whyNoTextByName(path) === "binary" ? 1 : 0);
  let mergeBase: string | null | undefined = "mergeBase" in changed ? changed.mergeBase : undefined;

  const versions = new Map<string, Versions>();
  for (const file of changed.files.filter(needsBytes).sort((a, b) => rank(a) - rank(b))) {
    const { path, previousPath, status } = file;
    const after = status === "removed" ? null : await bytesAt(record.head, path);
    const settled =
      status === "added" ||
      (status !== "removed" && !after) ||
      (status === "modified" && after?.includes(0));
    if (!settled && mergeBase === undefined) mergeBase = await mergeBaseOf(forge, record);
    const before = settled ? null : await bytesAt(mergeBase ?? null, previousPath ?? path);
    versions.set(path, { before, after });
  }
  return versions;
}

export function forgeFiles(forge: Forge, { base, head }: WorkRecord): FileReaders {
  const readerAt = (commit: string | null, requests: number) => {
    const bytesAt = rationed(forge, requests, reviewLimits.wholeFileBytes);
    return async (path: string) => {
      const bytes = await bytesAt(commit, path);
      return bytes && passage(path, new TextDecoder().decode(bytes));
    };
  };
  return {
    head: readerAt(head, reviewLimits.wholeFileRequests),
    base: readerAt(base, reviewLimits.attributeFiles),
  };
}

export interface Read<Kind extends TextSourceKind = TextSourceKind> {
  source: Sources[Kind];
  complete: boolean;
}

/** Null when this kind of work has no such source. */
type Reader<Kind extends TextSourceKind> = (
  forge: Forge,
  record: WorkRecord,
) => Answer<Read<Kind> | null>;

function nameOf({ kind, number }: WorkRecord): WorkName | null {
  return number === null ? null : { kind: kind === "issue" ? "issue" : "pull_request", number };
}

function pullRequestOf({ kind, number }: WorkRecord): number | null {
  return kind === "pull_request" ? number : null;
}

export const forgeReaders: { [Kind in TextSourceKind]?: Reader<Kind> } = {
  async diff(forge, record) {
    const { base, head } = record;
    const number = pullRequestOf(record);
    const compared = () => (base && head ? forge.compare(base, head) : null);
    const changed = await (number === null ? compared() : forge.changedFiles(number));
    if (!changed || isForgeFailure(changed)) return changed;
    return {
      source: await paced(readingForgeDiff(changed, await versionsOf(forge, record, changed))),
      complete: true,
    };
  },

  async commits(forge, record) {
    const number = pullRequestOf(record);
    const listed = number === null ? null : await forge.commits(number);
    if (!listed || isForgeFailure(listed)) return listed;
    return { source: commitsFromForge(listed), complete: listed.complete };
  },

  async checks(forge, { head }) {
    const checks = head === null ? null : await forge.checks(head);
    if (!checks || isForgeFailure(checks)) return checks;
    return { source: checksFromForge(checks), complete: true };
  },

  async discussion(forge, record) {
    const name = nameOf(record);
    if (!name) return null;

    const issue = name.kind === "issue";
    const [said, reviews] = await Promise.all([
      forge.comments(name, issue ? "work" : undefined),
      issue ? [] : forge.reviews(record),
    ]);
    if (isForgeFailure(said)) return said;
    if (isForgeFailure(reviews)) return reviews;
    return { source: discussionFromForge(record, said.comments, reviews), complete: said.complete };
  },

  async review(forge, record) {
    const name = record.review && nameOf(record);
    const notes = name && (await forge.comments(name, "line"));
    if (!notes || isForgeFailure(notes)) return notes;
    return { source: reviewFromForge(record, notes.comments), complete: notes.complete };
  },
};

/**
 * A pull request's files and commits are listed at its head of the moment, so the head is read
 * again afterwards. It throws unless that is still the head under review.
 */
export async function confirmHead(forge: Forge, record: WorkRecord): Answer<null> {
  const number = pullRequestOf(record);
  if (number === null) return null;

  const now = unlessPassing(await forge.work({ kind: "pull_request", number }));
  if (isForgeFailure(now)) return now;
  if (now.head === record.head) return null;

  if (now.updatedAt < record.updatedAt) {
    const detail = "The forge does not yet show the head that it announced.";
    throw new Setback({ cause: "outage", reason: "forge_unavailable", detail });
  }
  const detail = "The pull request has a newer head.";
  throw new Setback({ cause: "replaced", reason: "replaced", detail, record: now });
}

/**
 * Some forges' webhooks name no base, an author only by id, and not whether they belong to the
 * repository. Nothing else is taken from today's record.
 */
export async function fillIn(forge: Forge, record: WorkRecord): Promise<WorkRecord> {
  const name = nameOf(record);
  const now = name && unlessPassing(await forge.work(name));
  if (!now || isForgeFailure(now)) return record;

  const known = [now.author, now.merger, ...now.assignees];
  const named = (person: Account | null): Account | null =>
    person?.login === "" ? (known.find((other) => other?.id === person.id) ?? person) : person;
  return {
    ...record,
    base: record.base ?? now.base,
    trusted: record.trusted || now.trusted,
    author: named(record.author),
    merger: named(record.merger),
  };
}

/** Reads earlier commits' own diffs, one at a time, so that only one is ever in memory. */
export async function withHistory(forge: Forge, commits: Commit[]): Promise<Commit[]> {
  const read = new Map<Commit, Commit>();
  let room: number = reviewLimits.diffCharacters;
  for (const commit of earlierCommits(commits).slice(0, forgeLimits.commitDiffs)) {
    const changed = unlessPassing(await forge.commitFiles(commit.sha));
    if (isForgeFailure(changed)) continue;

    room -= changed.files.reduce((sum, { patch }) => sum + (patch?.length ?? 0), 0);
    if (room < 0) break;
    read.set(commit, { ...commit, exposed: exposedBy(diffFromForge(changed)) });
  }
  return commits.map((commit) => read.get(commit) ?? commit);
}
