import { randomBytes } from "node:crypto";

let lastTick = 0;

const digitsOf = (tick: number): string => tick.toString(36).padStart(11, "0");

/** Ids sort by the time that they were made, and one isolate's never tie. */
export function newId(prefix: string): string {
  lastTick = Math.max(Date.now() * 1000, lastTick + 1);
  return `${prefix}_${digitsOf(lastTick)}${randomBytes(8).toString("hex")}`;
}

/** Sorts after every id that was made before this time, and before the others. */
export function firstIdAt(prefix: string, time: number): string {
  return `${prefix}_${digitsOf(time * 1000)}`;
}

export function newestFirst(a: { id: string }, b: { id: string }): number {
  return a.id < b.id ? 1 : -1;
}

/** An id's prefix and the first digits of its time. Empty for a text that is too short to be an id. */
function startOf(id: string, digits: number): string {
  const length = id.indexOf("_") + 1 + digits;
  return id.length > length ? id.slice(0, length) : "";
}

export const momentDigits = 7;

/** What the ids that were made within the same 1.7 seconds start with. */
export const momentOf = (id: string): string => startOf(id, momentDigits);

/** What the ids that were made within the same 36 minutes start with. */
export const periodOf = (id: string): string => startOf(id, 5);

/** A bearer secret. The prefix lets a scanner, and our own masking, know it on sight. */
export function newSecret(kind: string): string {
  return `assay_${kind}_${randomBytes(24).toString("hex")}`;
}
