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

/** What follows when an input crashes its task twice. It is always kept as a dead letter. */
export interface OnCrashes<Payload> {
  /** Names the input, where the same one is sent again under a new key. */
  inputOf?(payload: Payload): string;
  /** Tells the item, in place of each further run, without touching the input. */
  giveUp?(context: TaskContext, payload: Payload, detail: string): Promise<unknown>;
}

export interface TaskHandler extends OnCrashes<unknown> {
  type: string;
  run(context: TaskContext, payload: unknown): Promise<void>;
}

/** A handler reports to its item by commands. If it throws, the item's deadline takes over. */
export function handleTask<Payload>(
  type: TaskType<Payload>,
  run: (context: TaskContext, payload: Payload) => Promise<void>,
  onCrashes: OnCrashes<Payload> = {},
): TaskHandler {
  return { ...onCrashes, type: type.name, run };
}
