import * as z from "zod";
import { derivedId } from "./digest.ts";
import type { IncomingEvent, ItemAddress } from "./item.ts";

export const noticeKind = z.enum([
  "door_open",
  "feedback_awaiting_approval",
  "attempt_blocked",
  "runner_silent",
  "credential_broken",
  "budget_warning",
  "budget_exhausted",
  "storage_filling",
]);
export type NoticeKind = z.infer<typeof noticeKind>;

/** A hook stores "all" as the kinds of its day, so one that takes every other kind hears of storage. */
export function takesKind(kinds: NoticeKind[], kind: NoticeKind): boolean {
  const takesAll = noticeKind.options.every(
    (one) => one === "storage_filling" || kinds.includes(one),
  );
  return takesAll || kinds.includes(kind);
}

/** Something that a person should hear of now. It holds no credential and no person's name. */
export interface Notice {
  kind: NoticeKind;
  /** Names the occurrence: a workspace is told once for each kind and key. */
  key: string;
  projectId: string | null;
  /** One line of plain text. */
  title: string;
  detail: string;
  /** The id of what the notice is about: a requirement, feedback, a connection, a model. */
  subjectId: string | null;
}

/**
 * Where a notice goes, and as what event. From an item's step, `step.tell(...noticeLetter(…))`;
 * from anywhere else, `notify` in `adapters/notices`.
 */
export function noticeLetter(
  workspaceId: string,
  notice: Notice,
): [ItemAddress, IncomingEvent<Notice>] {
  return [
    { workspaceId, projectId: null, kind: "notices", key: "notices" },
    { id: derivedId("ntc", workspaceId, notice.kind, notice.key), name: "notice", data: notice },
  ];
}
