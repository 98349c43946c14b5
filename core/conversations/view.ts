import * as z from "zod";
import { timestamp } from "../api/shapes.ts";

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
