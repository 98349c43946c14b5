import * as z from "zod";
import type { WorkName } from "../../forges/forge.ts";
import type { ProjectPlace } from "../../forges/record.ts";
import type { Actor } from "../../platform/access.ts";
import type { Refusal } from "../../platform/api/refusal.ts";
import type { ItemAddress } from "../../platform/item.ts";
import type { TaskType } from "../../platform/task.ts";

const backfillStatus = z.enum(["estimated", "running", "paused", "complete", "cancelled"]);
type BackfillStatus = z.infer<typeof backfillStatus>;

/** What an admin can do to a backfill, and from where. */
export const backfillMoves = {
  start: { from: ["estimated"], to: "running" },
  pause: { from: ["running"], to: "paused" },
  resume: { from: ["paused"], to: "running" },
  cancel: { from: ["estimated", "running", "paused"], to: "cancelled" },
} satisfies Record<string, { from: BackfillStatus[]; to: BackfillStatus }>;
export type BackfillMove = keyof typeof backfillMoves;

const backfillEstimate = z.object({
  tokens: z.int().describe("For work of a usual size. Zero with no model."),
  costUsd: z.number().nullable().describe("Null when the model has no prices."),
});

export interface BackfillPlan {
  /** A schedule's round of open work is run as a backfill, except that it gives feedback. */
  origin: "backfill" | "schedule";
  kind: WorkName["kind"];
  numbers: number[];
  estimate: z.infer<typeof backfillEstimate>;
}

export interface BackfillState extends BackfillPlan {
  status: BackfillStatus;
  /** How many of `numbers` have been asked for. */
  requested: number;
  /** Work that the forge would not show. */
  skipped: { number: number; detail: string }[];
  /** The items of the batch that is being reviewed. The next batch waits for them. */
  reviewing: string[];
  looks: number;
  dueAt: number;
  createdAt: number;
}

export function backfillAddress(
  { workspaceId, projectId }: ProjectPlace,
  key: string,
): ItemAddress {
  return { workspaceId, projectId, kind: "backfill", key };
}

export const backfillView = z
  .object({
    id: z.string(),
    projectId: z.string().nullable(),
    origin: z.enum(["backfill", "schedule"]),
    kind: z.enum(["pull_request", "issue"]),
    status: backfillStatus,
    estimate: backfillEstimate,
    items: z.int(),
    reviewed: z.int(),
    skipped: z.array(z.object({ number: z.int(), detail: z.string() })),
    createdAt: z.iso.datetime(),
  })
  .meta({ id: "Backfill" });
export type BackfillView = z.infer<typeof backfillView>;

export function viewBackfill(
  { id, projectId }: { id: string; projectId: string | null },
  state: BackfillState,
): BackfillView {
  const { origin, kind, status, estimate, numbers, requested, reviewing, skipped } = state;
  return {
    id,
    projectId,
    origin,
    kind,
    status,
    estimate,
    skipped,
    items: numbers.length,
    reviewed: requested - reviewing.length - skipped.length,
    createdAt: new Date(state.createdAt).toISOString(),
  };
}

export interface BatchOrder extends Pick<BackfillPlan, "origin" | "kind" | "numbers"> {
  item: ItemAddress;
  /** The batch's place in the backfill, which makes a repeated report harmless. */
  from: number;
}

export const backfillBatchTask: TaskType<BatchOrder> = { name: "backfill_batch", queue: "RUNS" };

export interface BackfillCommands {
  plan(input: BackfillPlan): BackfillView;
  move(input: { move: BackfillMove; by: Actor }): BackfillView | Refusal;
  batchRequested(input: { from: number; itemIds: string[] } & Pick<BackfillState, "skipped">): null;
}
