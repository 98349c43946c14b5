import * as z from "zod";
import type { Refusal } from "../../../platform/api/refusal.ts";
import { timestamp } from "../../../platform/api/shapes.ts";
import type { ItemAddress } from "../../../platform/item.ts";
import type { Task, TaskType } from "../../../platform/task.ts";

export const turnStatus = z.enum(["running", "complete", "stopped", "failed"]);
export type TurnStatus = z.infer<typeof turnStatus>;

export const turnUsage = z.object({
  calls: z.int(),
  inputTokens: z.int(),
  outputTokens: z.int(),
  costMicros: z.int(),
});

export const turnView = z
  .object({
    id: z.string(),
    conversationId: z.string(),
    question: z.string(),
    answer: z.string().describe("Plain text. Partial unless the turn is complete."),
    status: turnStatus,
    stopReason: z.string().nullable(),
    stopDetail: z.string().nullable(),
    epoch: z.int(),
    createdAt: timestamp,
    endedAt: timestamp.nullable(),
  })
  .meta({ id: "Turn" });
export type TurnView = z.infer<typeof turnView>;

export const conversationView = z
  .object({ id: z.string(), title: z.string(), createdAt: timestamp })
  .meta({ id: "Conversation" });

export function conversationAddress(workspaceId: string, conversationId: string): ItemAddress {
  return { workspaceId, projectId: null, kind: "conversation", key: conversationId };
}

/** Names one run of a turn. A command that carries an older epoch is refused. */
export interface TurnRun {
  conversationId: string;
  turnId: string;
  epoch: number;
}

export const answerTask: TaskType<TurnRun> = { name: "answer", queue: "RUNS" };

/** Has a running answer store what it has said, and end. */
export const interruptTask: TaskType<TurnRun> = { name: "interrupt", queue: "RUNS" };

export function turnTask(
  type: TaskType<TurnRun>,
  workspaceId: string,
  run: TurnRun,
): Task<TurnRun> {
  const { conversationId, turnId, epoch } = run;
  return {
    type: type.name,
    workspaceId,
    sandbox: `conversation/${conversationId}`,
    key: `${turnId}/${epoch}`,
    payload: { conversationId, turnId, epoch },
  };
}

export interface TurnEnding {
  status: Exclude<TurnStatus, "running">;
  stopReason: string | null;
  stopDetail: string | null;
}

export const stoppedByDeveloper: TurnEnding = {
  status: "stopped",
  stopReason: "stopped",
  stopDetail: null,
};

export interface ConversationCommands {
  ask(input: { question: string }): TurnView | Refusal;
  resumeTurn(input: { turnId: string }): TurnView | Refusal;
  stopTurn(input: { turnId: string }): TurnView | Refusal;
  /** Renews the lease and stores the answer so far. With an ending, it ends the turn too. */
  saveTurn(input: TurnRun & { answer: string; ending?: TurnEnding }): null | Refusal;
}
