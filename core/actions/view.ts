import * as z from "zod";
import { timestamp } from "../api/shapes.ts";
import { actionStatus, copy } from "./action.ts";

export const actionView = z
  .object({
    id: z.string(),
    key: z.string(),
    type: z.enum(["comment", "notes", "note_edit", "check_run", "webhook"]),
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
