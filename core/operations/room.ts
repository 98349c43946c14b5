import * as z from "zod";
import { iso } from "../platform/api/shapes.ts";
import { storageLimits } from "../platform/limits.ts";
import type { Notice } from "../platform/notice.ts";
import { type Disk, faultDetails } from "../platform/storage-fault.ts";
import { dayMs } from "../platform/time.ts";

/** The database's size, and what it may still grow by: up to D1's limit, or what the disk has left. */
export interface Room extends Disk {
  bytes: number;
}

export interface RoomHistory {
  /** One a day, oldest first. */
  samples: { at: number; freeBytes: number }[];
  /** Warnings so far. It names the next one, so that one cut off halfway is not sent twice. */
  warnings: number;
  warned: boolean;
}

export const noHistory: RoomHistory = { samples: [], warnings: 0, warned: false };

const spansMs = [7 * dayMs, 30 * dayMs] as const;
const horizonMs = 100 * 365 * dayMs;

/** At the faster of the last week's pace and the last month's. Null if it does not grow, or under a day is known. */
export function fillsAt({ samples }: RoomHistory, { freeBytes }: Room, now: number): number | null {
  const waits = spansMs.flatMap((spanMs) => {
    const from = samples.find(({ at }) => now - at <= spanMs);
    if (!from || now - from.at < dayMs || from.freeBytes <= freeBytes) return [];
    return (freeBytes * (now - from.at)) / (from.freeBytes - freeBytes);
  });
  const waitMs = Math.min(...waits);
  return waitMs < horizonMs ? Math.round(now + waitMs) : null;
}

const warnAt = { percent: storageLimits.warningPercent, days: storageLimits.warningDays };
/** Well short of a warning, so that a size that hovers there is told once. */
const clearAt = { percent: warnAt.percent - 10, days: warnAt.days * 2 };

function isPast(mark: typeof clearAt, history: RoomHistory, room: Room, now: number): boolean {
  const soon = (fillsAt(history, room, now) ?? Infinity) <= now + mark.days * dayMs;
  return soon || room.bytes * 100 >= (room.bytes + room.freeBytes) * mark.percent;
}

/** The history after one more look. Its `warnings` has risen if people are to be told. */
export function noteRoom(history: RoomHistory, room: Room, now: number): RoomHistory {
  const isDue = now - (history.samples.at(-1)?.at ?? 0) >= dayMs;
  const kept = history.samples.filter(({ at }) => now - at <= spansMs[1]);
  const warned = isPast(history.warned ? clearAt : warnAt, history, room, now);
  return {
    samples: isDue ? [...kept, { at: now, freeBytes: room.freeBytes }] : history.samples,
    warnings: history.warnings + Number(warned && !history.warned),
    warned,
  };
}

export const roomView = z
  .object({
    state: z.enum(["ok", "filling", "full", "read_only"]),
    bytes: z.int().describe("The database's size."),
    freeBytes: z.int().describe("Up to D1's limit. On a local server, what the disk has left."),
    fillsAt: z.iso.datetime().nullable().describe("Null until it has been seen to grow for a day."),
    detail: z.string(),
  })
  .meta({ id: "Storage" });
export type RoomView = z.infer<typeof roomView>;

function size(bytes: number): string {
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function viewRoom(history: RoomHistory, room: Room, now: number): RoomView {
  const { bytes, freeBytes, fault } = room;
  const at = fillsAt(history, room, now);
  const state = fault ?? (isPast(warnAt, history, room, now) ? "filling" : "ok");
  const sentences = [
    fault && faultDetails[fault],
    `The database holds ${size(bytes)}, with room for ${size(freeBytes)} more.`,
    !fault && at !== null && `At this pace it fills on ${iso(at).slice(0, 10)}.`,
    // A full disk refuses a change of retention too.
    state === "full" && "On a local server, first free some of the disk.",
    (state === "filling" || state === "full") &&
      "Shorten retention, or move a workspace to another deployment.",
  ];
  const detail = sentences.filter(Boolean).join(" ");
  return { state, bytes, freeBytes, fillsAt: at === null ? null : iso(at), detail };
}

export function fillingNotice({ warnings }: RoomHistory, { detail }: RoomView): Notice {
  return {
    kind: "storage_filling",
    key: String(warnings),
    projectId: null,
    title: "Assay's storage is filling up",
    detail,
    subjectId: null,
  };
}
