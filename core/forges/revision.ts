import { digestOf } from "../platform/digest.ts";
import type { WorkChangeName, WorkRecord } from "./record.ts";

export interface Offered {
  head: string | null;
  /** A digest of all else that an edit can change. */
  text: string;
  draft: boolean;
}

export function offeredOf({ head, title, body, baseRef, draft }: WorkRecord): Offered {
  return { head, text: digestOf([title, body, baseRef]).slice(0, 16), draft };
}

/** The part of a work item's state that a poll compares with the forge. */
export interface KnownWork {
  record: WorkRecord | null;
  /** The work as it stood at its newest occasion. */
  offered: Offered | null;
}

export interface KnownWorkCommands {
  /** The newest record, with the inbox absorbed. */
  currentRecord(input: null): WorkRecord | null;
}

/** Enough of a piece of work to tell how it has changed, and nothing that a person wrote. */
export interface Revision extends Offered {
  state: WorkRecord["state"];
  /** A digest of its labels and assignees. */
  tags: string;
  updatedAt: number;
}

export function revisionOf(record: WorkRecord): Revision {
  const { state, labels, assignees, updatedAt } = record;
  const tags = digestOf([labels, assignees.map(({ id }) => id).toSorted()]).slice(0, 16);
  return { ...offeredOf(record), state, tags, updatedAt };
}

export function sameRevision(one: Revision, other: Revision): boolean {
  return digestOf(one) === digestOf(other);
}

/** The event that a webhook would have brought, or null if nothing that we follow has changed. */
export function changeBetween(known: Revision, now: Revision): WorkChangeName | null {
  if (now.updatedAt < known.updatedAt) return null;
  if (now.state !== known.state) return now.state === "open" ? "reopened" : now.state;
  if (now.state !== "open") return null;

  if (known.draft && !now.draft) return "ready";
  if (now.head !== known.head) return "pushed";
  if (now.text !== known.text) return "edited";
  return now.tags !== known.tags || now.draft !== known.draft ? "updated" : null;
}

/**
 * The same, for work of which nothing is known. Above `highestNumber` it is new. At or below it, it
 * was closed at the baseline; but a baseline may not have reached the oldest of many open issues.
 */
export function changeOfUnseen(record: WorkRecord, highestNumber: number): WorkChangeName | null {
  const { state, kind, number } = record;
  if ((number ?? 0) > highestNumber) return state === "open" ? "opened" : state;
  return state === "open" && kind === "pull_request" ? "reopened" : null;
}
