import type { Tier } from "./model.ts";

export interface Assignment {
  tier: Tier;
  /** Null turns models off for the purpose and tier. */
  modelId: string | null;
  fallbackId: string | null;
}

/**
 * The ids of the model that serves a tier, and of its fallback. `assignments` are one purpose's.
 * With none that applies, the workspace's first model serves.
 */
export function choose(
  assignments: Assignment[],
  tier: Tier,
  firstModelId: string | null,
): Omit<Assignment, "tier"> {
  return (
    assignments.find((assignment) => assignment.tier === tier) ??
    assignments.find((assignment) => assignment.tier === "standard") ?? {
      modelId: firstModelId,
      fallbackId: null,
    }
  );
}
