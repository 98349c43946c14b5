import * as z from "zod";
import type { CheckConclusion } from "../forges/checks.ts";
import type { WorkName } from "../forges/forge.ts";
import type { WorkRecord } from "../forges/record.ts";
import type { LineNote } from "../forges/talk.ts";
import type { Refusal } from "../platform/api/refusal.ts";
import { timestamp } from "../platform/api/shapes.ts";
import type { ItemAddress } from "../platform/item.ts";
import type { TaskType } from "../platform/task.ts";
import type { WriteCost } from "./pace.ts";

/**
 * `published` had its reply; `reconciled` was found by readback. `unconfirmed` may or may not have
 * landed. `withheld` was stopped by a check at sending, or overtaken by a newer action.
 */
export const actionStatus = z.enum([
  "pending",
  "sending",
  "published",
  "reconciled",
  "unconfirmed",
  "failed",
  "withheld",
]);
export type ActionStatus = z.infer<typeof actionStatus>;

export function hasLanded(status: ActionStatus): boolean {
  return status === "published" || status === "reconciled";
}

export interface OrderedNote extends LineNote {
  /** Names the note in its marker and among the action's copies. Letters, digits and `_`. */
  name: string;
}

/** Bodies are Markdown whose outside text has been through `inert.ts`. The outbox adds the marker. */
export type ActionOrder =
  | {
      /** Edits the comment that an earlier action of its slot made, or else makes one. */
      type: "comment";
      on: WorkName;
      body: string;
      /** Do nothing, rather than notify anyone, if there is no comment to edit. */
      editOnly?: boolean;
    }
  | { type: "notes"; number: number; head: string; notes: OrderedNote[] }
  /** In a thread; or on the work, if it names none or the thread takes no more. */
  | { type: "reply"; on: WorkName; threadId: string | null; body: string }
  | { type: "note_edit"; number: number; commentId: string; body: string }
  | {
      /** Updates the run that an earlier action of its slot made, so put the head in the slot. */
      type: "check_run";
      head: string;
      name: string;
      conclusion: CheckConclusion;
      title: string;
      summary: string;
      detailsUrl: string | null;
    }
  | {
      /** A notice, for `sendNotice`. It cannot be read back, so only a refusal repeats it. */
      type: "webhook";
      payload: unknown;
    };

export interface ActionRequest {
  /** Unique in the workspace. A second request with the same key does nothing. */
  key: string;
  /** Actions of one slot go out in order, and a newer one overtakes any that has not been sent. */
  slot?: string;
  /** Needed for all but a webhook. */
  project?: { id: string; connectionId: string | null };
  order: ActionOrder;
  /** The item that asked is told `action_settled`, with this. */
  tag?: unknown;
  /** The item that asked must answer `clearAction` just before each send. */
  gated?: boolean;
}

/** What an action left at its destination. */
const copy = z.object({ id: z.string(), threadId: z.string(), url: z.string().nullable() });
export type Copy = z.infer<typeof copy>;

/** By the note's name, or under `main` for an action that leaves one thing. */
export type Copies = Record<string, Copy>;

/** The data of `action_settled`. */
export interface ActionNews<Tag = unknown> {
  actionId: string;
  status: ActionStatus;
  reason: string | null;
  copies: Copies;
  tag: Tag;
}

/** `look` asks for the work as the forge has it now, and then to be asked again. */
export type Clearance =
  { answer: "send" } | { answer: "look"; at: WorkName } | { answer: "withhold"; reason: string };

export interface GateCommands {
  clearAction(input: {
    actionId: string;
    tag: unknown;
    /** What an earlier send already left. */
    copies: Copies;
    seen: WorkRecord | null;
  }): Clearance;
}

export const webhookRelay = "webhooks";

/** The item that sends one connection's actions, one at a time. Webhooks have one of their own. */
export function relayAddress(workspaceId: string, connectionId: string | null): ItemAddress {
  return { workspaceId, projectId: null, kind: "connection", key: connectionId ?? webhookRelay };
}

export interface Setback {
  reason: string;
  detail: string;
  /** The least wait before another try. Null when trying again would not help. */
  retryAfterMs: number | null;
}

/** What a sandbox learned about an action. */
export type ActionReport =
  | { result: "landed" | "found"; copies: Copies }
  /** A readback that began at `lookedAt` did not find all of it. */
  | { result: "absent"; copies: Copies; lookedAt: number }
  /** It may have landed, or a readback could not be made. */
  | ({ result: "unknown" } & Setback)
  /** Nothing was sent, or it was definitely refused. */
  | ({ result: "refused" } & Setback)
  | { result: "withheld"; reason: string };

/** `step` counts the changes to an action. A command that names an older one is refused. */
export interface ActionStep {
  actionId: string;
  step: number;
}

export interface RelayCommands {
  /** Records the action as sending. Its request must start by `sendBy`. */
  beginAction(input: ActionStep & { cost: WriteCost }): { step: number; sendBy: number } | Refusal;
  reportAction(input: ActionStep & { report: ActionReport }): null | Refusal;
  retryAction(input: { actionId: string }): null | Refusal;
  /** Looks for work that was added, or released, with no letter to say so. */
  lookAgain(input: null): null;
}

export const actionTask: TaskType<ActionStep> = { name: "action", queue: "ACTIONS" };

export const actionView = z
  .object({
    id: z.string(),
    key: z.string(),
    type: z.enum(["comment", "notes", "note_edit", "reply", "check_run", "webhook"]),
    status: actionStatus,
    reason: z.string().nullable().describe("Why it waits, failed or was withheld."),
    detail: z.string().nullable(),
    projectId: z.string().nullable(),
    itemId: z.string().nullable(),
    sends: z.int(),
    copies: z.array(copy),
    createdAt: timestamp,
    nextAt: timestamp.nullable().describe("When it is next sent or read back."),
    settledAt: timestamp.nullable(),
  })
  .meta({ id: "Action" });
export type ActionView = z.infer<typeof actionView>;
