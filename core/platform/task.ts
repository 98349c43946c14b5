import type { ItemAddress } from "./item.ts";

export type TaskQueue = "RUNS" | "MODEL_CALLS" | "ACTIONS";

/** One sort of slow work: the name that a sandbox knows it by, and the queue that carries it. */
export interface TaskType<Payload> {
  name: string;
  queue: TaskQueue;
  /** Never set. It ties the sender's payload to the handler's. */
  payload?: Payload;
}

export interface TaskOrder<Payload> {
  /** The sandbox to run in. Give one at most `callsPerSandbox` tasks that call out at once. */
  sandbox: string;
  /** A sandbox ignores an order while it is running one with the same key. */
  key: string;
  payload: Payload;
}

/** A queue message. It is a hint: it may be lost or doubled, and its item sends it again. */
export interface Task<Payload = unknown> extends TaskOrder<Payload> {
  type: string;
  workspaceId: string;
  /** The item that sent it, if one did. */
  from?: ItemAddress;
}

/** Names a dead letter whose data is a task. */
export const taskSetAside = "task_set_aside";

/** Workers lets one invocation wait on six connections; a seventh would queue unseen. */
export const callsPerSandbox = 6;

/** The sandbox object, as workers know it. */
export interface SandboxObject {
  start(task: Task): Promise<void>;
  /** Starts a task that was set aside, with its crashes forgotten. */
  retry(task: Task): Promise<void>;
  /** Starts the task unless it is running, and streams what it emits, from the beginning. */
  follow(task: Task): Promise<ReadableStream<Uint8Array>>;
}
