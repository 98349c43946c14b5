import { randomBytes } from "node:crypto";

let lastTick = 0;

/** Ids sort by the time that they were made, and one isolate's never tie. */
export function newId(prefix: string): string {
  lastTick = Math.max(Date.now() * 1000, lastTick + 1);
  return `${prefix}_${lastTick.toString(36).padStart(11, "0")}${randomBytes(8).toString("hex")}`;
}

/** A bearer secret. The prefix lets a scanner, and our own masking, know it on sight. */
export function newSecret(kind: string): string {
  return `assay_${kind}_${randomBytes(24).toString("hex")}`;
}
