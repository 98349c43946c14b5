import type { Env } from "../../adapters/platform/bindings.ts";
import type { Database } from "../../adapters/records/database.ts";
import type { TaskType } from "../../core/sandboxes/task.ts";

export interface TaskContext {
  env: Env;
  db: Database;
  workspaceId: string;
  /** Passes text to whoever follows this task. */
  emit(text: string): void;
}

export interface TaskHandler {
  type: string;
  run(context: TaskContext, payload: unknown): Promise<void>;
}

/** A handler reports to its item by commands. If it throws, the item's deadline takes over. */
export function handleTask<Payload>(
  type: TaskType<Payload>,
  run: (context: TaskContext, payload: Payload) => Promise<void>,
): TaskHandler {
  return { type: type.name, run: (context, payload) => run(context, payload as Payload) };
}
