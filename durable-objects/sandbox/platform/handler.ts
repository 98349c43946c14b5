import type { Env } from "../../../adapters/platform/bindings.ts";
import type { Database } from "../../../adapters/platform/database.ts";
import type { TaskType } from "../../../core/platform/task.ts";

export interface TaskContext {
  env: Env;
  db: Database;
  workspaceId: string;
  /** Passes text to whoever follows this task. */
  emit(text: string): void;
}

/** What follows when an input crashes its task twice. It is always kept as a dead letter. */
interface OnCrashes<Payload> {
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

/** What one task has emitted, replayed to each follower from the beginning. */
export class TaskOutput {
  readonly #chunks: string[] = [];
  readonly #followers = new Set<ReadableStreamDefaultController<string>>();

  emit(text: string): void {
    this.#chunks.push(text);
    for (const follower of this.#followers) follower.enqueue(text);
  }

  end(): void {
    for (const follower of this.#followers) follower.close();
    this.#followers.clear();
  }

  follow(): ReadableStream<Uint8Array> {
    let follower: ReadableStreamDefaultController<string>;
    const text = new ReadableStream<string>({
      start: (controller) => {
        follower = controller;
        for (const chunk of this.#chunks) controller.enqueue(chunk);
        this.#followers.add(controller);
      },
      cancel: () => void this.#followers.delete(follower),
    });
    return text.pipeThrough(new TextEncoderStream());
  }
}
