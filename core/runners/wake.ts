import type { ItemAddress } from "../items/item.ts";
import type { TaskType } from "../sandboxes/task.ts";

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
