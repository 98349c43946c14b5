import * as z from "zod";
import { dayMs } from "./time.ts";

export const feedbackMode = z.enum(["off", "approve_first", "automatic"]);
export type FeedbackMode = z.infer<typeof feedbackMode>;

export const workspaceSettings = z.object({
  quietWindowMs: z.int().min(0).max(dayMs),
  quietWindowCapMs: z.int().min(0).max(dayMs),
  feedbackMode,
  /** Holds back everything that would be posted on the work. */
  deliveryPaused: z.boolean(),
});
export type WorkspaceSettings = z.infer<typeof workspaceSettings>;

export const defaultWorkspaceSettings: WorkspaceSettings = {
  quietWindowMs: 120_000,
  quietWindowCapMs: 600_000,
  feedbackMode: "approve_first",
  deliveryPaused: false,
};
