import * as z from "zod";
import type { ItemAddress } from "../platform/item.ts";
import type { TaskType } from "../platform/task.ts";
import { label, listOf } from "./requirements/words.ts";

export const costClass = z.enum(["free", "paid", "unknown"]);
export type CostClass = z.infer<typeof costClass>;

/** What a runner says of itself. Nothing verifies it. */
export const declaration = z.strictObject({
  kinds: listOf(label.toLowerCase()).default([]).describe("Empty for every kind."),
  contextBytes: z.int().min(1).nullable().default(null).describe("The largest packet it takes."),
  costClass: costClass.default("unknown"),
});

export interface Profile extends z.infer<typeof declaration> {
  expiresAt: number | null;
}

/** A runner that declares nothing takes any kind and size, at a cost that nobody knows. */
export const undeclaredProfile: Profile = {
  kinds: [],
  contextBytes: null,
  costClass: "unknown",
  expiresAt: null,
};

/** What routing needs to know of a requirement. */
export interface Demand {
  kind: string;
  spendUsd: number;
  mandatoryBytes: number;
}

export const reason = z.object({ code: z.string(), detail: z.string() });
export type Reason = z.infer<typeof reason>;

/** Why a profile cannot take this work. With no reason it is eligible, which is not authorized. */
export function reasonsAgainst(profile: Profile, demand: Demand, now: number): Reason[] {
  const { kinds, contextBytes, costClass, expiresAt } = profile;
  const reasons: (Reason | false)[] = [
    expiresAt !== null &&
      expiresAt <= now && { code: "profile_expired", detail: "Its declaration has expired." },
    kinds.length > 0 &&
      !kinds.includes(demand.kind) && {
        code: "kind_not_handled",
        detail: `It takes ${kinds.join(", ")}, and this is ${demand.kind}.`,
      },
    contextBytes !== null &&
      contextBytes < demand.mandatoryBytes && {
        code: "context_too_small",
        detail: `It takes ${contextBytes} bytes, and the mandatory part is ${demand.mandatoryBytes}.`,
      },
    costClass !== "free" &&
      demand.spendUsd === 0 && {
        code: "spending_not_allowed",
        detail: `Its cost is ${costClass}, and the envelope allows no spending.`,
      },
  ];
  return reasons.filter((each) => each !== false);
}

/** The item that holds the sockets of a project's runners. It has no state. */
export function wakeAddress(place: { workspaceId: string; projectId: string }): ItemAddress {
  const { workspaceId, projectId } = place;
  return { workspaceId, projectId, kind: "runners", key: projectId };
}

export interface WakeCommands {
  wake(input: null): null;
}

/** Says that a lane, a scope key or a dependency came free. If it is lost, polling finds the work. */
export const roomFreed: TaskType<{ projectId: string }> = { name: "room_freed", queue: "RUNS" };
