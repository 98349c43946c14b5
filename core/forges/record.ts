import * as z from "zod";
import { derivedId } from "../platform/digest.ts";
import { erasedWords, type IncomingEvent, type ItemAddress } from "../platform/item.ts";
import { workLimits } from "../platform/limits.ts";
import { maskCredentials } from "../platform/masking/masking.ts";
import { clip } from "../platform/wording.ts";

/** The kinds of item that a review covers one at a time. Files are reviewed by scans. */
export const workKind = z.enum([
  "pull_request",
  "issue",
  "pull_request_review",
  "commit_range",
  "document",
]);
export type WorkKind = z.infer<typeof workKind>;

/** A forge account. Its id is the forge's own, and outlives a change of login. */
export const account = z.object({ id: z.string(), login: z.string(), bot: z.boolean() });
export type Account = z.infer<typeof account>;

const credentialMarks = z.array(
  z.object({
    line: z.int(),
    kind: z.string(),
    certain: z.boolean(),
    random: z.literal(true).optional(),
    long: z.literal(true).optional(),
    harmless: z.literal(true).optional(),
  }),
);

/** A piece of work at one moment, in the same terms for every forge. */
export const workRecord = z.object({
  kind: workKind,
  /** The number that people use. A pull request review has its pull request's. */
  number: z.int().nullable().default(null),
  title: z.string(),
  body: z.string().default(""),
  /** Where credentials stood before they were masked. Absent if there were none. */
  credentials: z.object({ title: credentialMarks, body: credentialMarks }).optional(),
  url: z.string().nullable().default(null),
  state: z.enum(["open", "closed", "merged"]).default("open"),
  draft: z.boolean().default(false),
  /** For a pull request review, the author of the pull request. */
  author: account.nullable().default(null),
  /** False for a stranger: someone whom the forge does not show to belong to the repository. */
  trusted: z.boolean().default(true),
  assignees: z.array(account).default([]),
  merger: account.nullable().default(null),
  labels: z.array(z.string()).default([]),
  head: z.string().nullable().default(null),
  base: z.string().nullable().default(null),
  headRef: z.string().nullable().default(null),
  baseRef: z.string().nullable().default(null),
  fork: z.boolean().default(false),
  mergeCommit: z.string().nullable().default(null),
  /** Set on a pull request review, whose `body` is the reviewer's text. */
  review: z
    .object({
      id: z.string(),
      reviewer: account.nullable(),
      verdict: z.enum(["approved", "changes_requested", "commented", "dismissed"]),
    })
    .nullable()
    .default(null),
  /** Sources that came with the work instead of from a forge: blob digests by source kind. */
  supplied: z.record(z.string(), z.string()).default({}),
  /** The forge's clock, in milliseconds. It orders deliveries. */
  updatedAt: z.number(),
});
export type WorkRecord = z.infer<typeof workRecord>;

/** A mask is no longer a credential, so the mark of an earlier masking stays while its mask does. */
function maskedAgain(written: string, earlier: z.infer<typeof credentialMarks> = []) {
  const { text, credentials } = maskCredentials(written);
  const lines = earlier.length > 0 ? written.split("\n") : [];
  const kept = earlier.filter(({ line }) => lines[line - 1]?.includes("[masked:"));
  const marks = new Map([...credentials, ...kept].map((mark) => [mark.line, mark]));
  return { text, marks: [...marks.values()].sort((a, b) => a.line - b.line) };
}

const cutNote = "[Assay cut this text here.]";
const cutNoteCharacters = 200;

/** A longer body would not fit its item's row. The first credential that is cut off is still named. */
function withinLimit({ text, marks }: ReturnType<typeof maskedAgain>) {
  if (text.length <= workLimits.bodyCharacters) return { text, marks };

  const kept = clip(text, workLimits.bodyCharacters - cutNoteCharacters);
  const lastLine = kept.split("\n").length;
  const { whole = [], cut = [] } = Object.groupBy(marks, ({ line }) =>
    line < lastLine ? "whole" : "cut",
  );
  const lost = cut.find(({ certain }) => certain);
  if (!lost) return { text: `${kept}\n${cutNote}`, marks: whole };
  return {
    text: `${kept}\n${cutNote} [Its line ${lost.line} held [masked:${lost.kind}].]`,
    marks: [...whole, { ...lost, line: lastLine + 1 }],
  };
}

export function isBodyCut({ body }: WorkRecord): boolean {
  return body.includes(cutNote, workLimits.bodyCharacters - cutNoteCharacters);
}

/** The record as it may be stored or shown. */
export function maskedRecord({ credentials, ...record }: WorkRecord): WorkRecord {
  const title = maskedAgain(record.title, credentials?.title);
  const body = withinLimit(maskedAgain(record.body, credentials?.body));
  const masked = { ...record, title: title.text, body: body.text };
  if (title.marks.length + body.marks.length === 0) return masked;
  return { ...masked, credentials: { title: title.marks, body: body.marks } };
}

/** What can happen to a piece of work, and so what a practice can be reviewed on. */
export const occasionName = z.enum([
  "opened",
  "reopened",
  "ready",
  "pushed",
  "edited",
  "checks",
  "reported",
  "submitted",
  "merged",
  "closed",
  "requested",
]);
export type OccasionName = z.infer<typeof occasionName>;

/** `updated` refreshes the record and selects no practice: a label, an assignee, back to draft. */
export type WorkChangeName = Exclude<OccasionName, "checks" | "reported" | "requested"> | "updated";

/** The first or a renewed moment for feedback, which measures every practice that it selects. */
export function isMilestone(name: string): boolean {
  return name === "opened" || name === "reopened" || name === "ready";
}

export function joinsWindow(name: string): boolean {
  return isMilestone(name) || name === "pushed" || name === "edited" || name === "updated";
}

export interface WorkChange {
  record: WorkRecord;
  /** The head that a push replaced, when the forge names it. */
  previousHead?: string | null;
}

/** The event for a change. Its id comes from its content, so a webhook and a poll agree on it. */
export function workEvent(name: WorkChangeName, change: WorkChange): IncomingEvent<WorkChange> {
  const record = maskedRecord(change.record);
  const { updatedAt, head, state, title, body, draft, labels } = record;
  const id = derivedId("chg", name, updatedAt, head, state, title, body, `${draft}${labels}`);
  return { id, name, data: { ...change, record } };
}

export interface ProjectPlace {
  workspaceId: string;
  projectId: string | null;
}

/** `name` is the forge's number, a pull request review's id, or the key that a caller chose. */
export function workAddress(
  { workspaceId, projectId }: ProjectPlace,
  kind: WorkKind,
  name: string | number,
): ItemAddress {
  return { workspaceId, projectId, kind, key: `${projectId ?? "-"}/${name}` };
}

export function addressOfRecord(place: ProjectPlace, record: WorkRecord): ItemAddress {
  return workAddress(place, record.kind, record.review?.id ?? record.number ?? record.title);
}

/** How the forge names a pull request's or an issue's item. Null for any other. */
export function forgeNameOf({
  kind,
  key,
}: ItemAddress): { kind: "pull_request" | "issue"; number: number } | null {
  const number = Number(key.slice(key.indexOf("/") + 1));
  return (kind === "pull_request" || kind === "issue") && number > 0 ? { kind, number } : null;
}

export function withoutAccount(record: WorkRecord, accountId: string): WorkRecord {
  const unless = (person: Account | null): Account | null =>
    person?.id === accountId ? null : person;
  const { author, merger, assignees } = record;
  const kept = assignees.filter(({ id }) => id !== accountId);
  // A review of their pull request carries its title and its branch.
  const words = author?.id === accountId && { title: erasedWords, headRef: null };
  return { ...record, ...words, author: unless(author), merger: unless(merger), assignees: kept };
}

/** Why an event has not led to a review, or not yet. None of them says anything about the work. */
export const occasionReasons = {
  quiet_window: "It waits in the quiet window, so that events which follow can join it.",
  review_in_progress: "It waits for the item's earlier review to end.",
  replaced: "A newer state of the work had already arrived.",
  already_current: "Every practice that it selects already has a current observation.",
  checks_pending: "The practices that it selects wait for the head's checks to settle.",
  no_practice_selected: "No practice that is on is reviewed on this event, in this state.",
  project_out_of_scope: "The project is outside the review scope.",
  person_out_of_scope: "The person whose work this is lies outside the review scope.",
  dependency_bot: "The review scope says that a dependency bot's work is reviewed only on request.",
  stranger: "The review scope says that a stranger's work is reviewed only on request.",
  work_closed: "The work was closed before its review began.",
  rate_limited: "This item had too many requests within the hour.",
  occasion_evidence_unavailable: "The record that was kept with the event is gone.",
} as const;
export type OccasionReason = keyof typeof occasionReasons;

/**
 * Whose permission decides whether this work is a stranger's. Null if nobody need be asked. A
 * payload can show that someone belongs, but never that they do not: GitHub reports a private
 * member of an organisation as `CONTRIBUTOR` or `NONE`, and the others report nothing.
 */
export function accountToVouchFor({ trusted, review, author }: WorkRecord): Account | null {
  if (trusted) return null;
  return review ? review.reviewer : author;
}

/** Only someone who may write to a repository can have put a branch in it. */
export function isOwnBranch({ kind, fork }: Pick<WorkRecord, "kind" | "fork">): boolean {
  return kind === "pull_request" && !fork;
}
