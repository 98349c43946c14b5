import type { Actor } from "./access.ts";
import type { Receipt } from "./api/refusal.ts";
import { derivedId } from "./digest.ts";

/** Everything needed to reach an item, or to make it. */
export interface ItemAddress {
  workspaceId: string;
  projectId: string | null;
  kind: string;
  /** Unique within the workspace and kind, and built from ids that never change. */
  key: string;
}

export function itemIdOf({ workspaceId, kind, key }: ItemAddress): string {
  return derivedId("itm", workspaceId, kind, key);
}

export interface IncomingEvent<Data = unknown> {
  /** Equal for two deliveries of one change: the item takes each id once. */
  id: string;
  name: string;
  data: Data;
  actor?: Actor;
}

export interface ReceivedEvent<Data = unknown> extends IncomingEvent<Data> {
  receivedAt: number;
}

/** An event from one item to another, kept by the sender until its delivery is confirmed. */
export interface Letter {
  id: string;
  to: ItemAddress;
  event: IncomingEvent;
}

export interface LetterMessage {
  fromItemId: string;
  letter: Letter;
}

/** How long events may wait in an inbox. Unless they are patient, they wait only in a burst. */
export interface Hold {
  holdMs: number;
  patient?: boolean;
}

/** The item object, as workers and sandboxes know it. */
export interface ItemObject {
  /**
   * Stores events durably, to be absorbed as their `Hold` says.
   * Each comes as JSON, since a string crosses RPC and reaches the disk without being rebuilt.
   */
  deliver(address: ItemAddress, events: string[], hold: Hold): Promise<void>;
  command(address: ItemAddress, name: string, input: unknown, receipt?: Receipt): Promise<unknown>;
  confirm(letterId: string): Promise<void>;
  wake(address: ItemAddress): Promise<void>;
  erase(address: ItemAddress): Promise<void>;
  fetch(request: Request): Promise<Response>;
}

/** A kind's commands are an interface of `name(input): reply`. These read its two sides. */
export type CommandInput<Command> = Command extends (input: infer Input) => unknown ? Input : never;
export type CommandReply<Command> = Command extends (input: never) => infer Reply ? Reply : never;

/** Stands where an erased person's words were. */
export const erasedWords = "Erased";

export type RemovalReason = "retention" | "erasure";
