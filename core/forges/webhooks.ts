import * as z from "zod";
import type { Refusal } from "../platform/api/refusal.ts";
import { derivedId } from "../platform/digest.ts";
import type { IncomingEvent, ItemAddress } from "../platform/item.ts";
import { commitAddress } from "./commit.ts";
import { type ProjectPlace, type WorkKind, workAddress } from "./record.ts";
import type { WorkComment, WorkThread } from "./talk.ts";

/**
 * An event for one item of a repository, with an id that two deliveries of it share:
 * - to work: a `WorkChangeName` with a `WorkChange`; `commented` with a `WorkComment`;
 *   `thread_resolved` or `thread_reopened` with a `WorkThread`
 * - to a commit: `check_changed` with a `CheckChange`
 */
export interface AddressedEvent {
  kind: WorkKind | "commit";
  /** A number, a review's id, or a SHA. */
  name: string;
  event: IncomingEvent;
}

export function commentEvent(data: WorkComment): IncomingEvent<WorkComment> {
  return { id: derivedId("cmt", data.id, data.body), name: "commented", data };
}

/** `at` tells this change of the thread from its earlier ones, when the forge gives a time. */
export function threadEvent(
  name: "thread_resolved" | "thread_reopened",
  data: WorkThread,
  at: string | null,
): IncomingEvent<WorkThread> {
  return { id: derivedId("thr", name, data.commentId, at), name, data };
}

export function addressOfEvent(place: ProjectPlace, { kind, name }: AddressedEvent): ItemAddress {
  return kind === "commit" ? commitAddress(place, name) : workAddress(place, kind, name);
}

/** A change to what a connection reaches. It belongs to no item. */
export type ConnectionChange =
  | { change: "moved"; repositoryId: string; path: string }
  | { change: "installed"; installationId: string; repositoryIds: string[] }
  /** With null for `repositoryIds`, the whole installation has gone. */
  | { change: "uninstalled"; installationId: string; repositoryIds: string[] | null };

const unusedReason = z.enum([
  "ping",
  "event_not_used",
  "action_not_used",
  "own_echo", // It told of Assay's own comment or check.
  "confidential", // It told of a confidential issue or an internal note.
]);
export type UnusedReason = z.infer<typeof unusedReason>;

/** What became of a delivery: events for items, a change to the connection, or neither, and why. */
export const deliveryOutcome = z.enum([
  "accepted",
  "applied", // A rename, a transfer or an installation was recorded.
  "no_project",
  ...unusedReason.options,
]);
export type DeliveryOutcome = z.infer<typeof deliveryOutcome>;

export type Reading =
  | { outcome: "events"; repository: { id: string; path: string | null }; events: AddressedEvent[] }
  | { outcome: "changes"; changes: ConnectionChange[] }
  | { outcome: "unused"; reason: UnusedReason };

export type Delivery = Reading & {
  /** The forge's id of the delivery, if it sent one. */
  id: string | null;
  /** In the forge's own words, such as `pull_request.opened`. */
  name: string;
};

export interface HeaderSource {
  get(name: string): string | null;
}

/** Reads one connection's webhooks, with no network. It holds an imported key, so keep it. */
export interface WebhookReader {
  verify(headers: HeaderSource, body: Uint8Array): Promise<boolean>;
  /** JSON or form-encoded. A malformed body is an `invalid` refusal that names the field. */
  read(headers: HeaderSource, body: Uint8Array): Delivery | Refusal;
}
