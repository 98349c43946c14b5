import { DurableObject } from "cloudflare:workers";
import type { Env } from "../../adapters/platform/bindings.ts";
import { logFailure } from "../../adapters/platform/log.ts";
import { openDatabase } from "../../adapters/records/database.ts";
import type { SandboxObject, Task } from "../../core/sandboxes/task.ts";
import { TaskOutput } from "./output.ts";
import { taskHandlers } from "./tasks.ts";

/** An object with no incoming event is evicted, whatever it is waiting for. An alarm is one. */
const keepAliveMs = 30_000;
const graceMs = 5000;

/** Where slow work runs. It stores nothing: lose it, and its item sends the work again. */
export class Sandbox extends DurableObject<Env> implements SandboxObject {
  readonly #running = new Map<string, TaskOutput>();
  #keepingAlive: ReturnType<typeof setTimeout> | null = null;

  async start(task: Task): Promise<void> {
    this.#run(task);
  }

  async follow(task: Task): Promise<ReadableStream<Uint8Array>> {
    return this.#run(task).follow();
  }

  override async alarm(): Promise<void> {
    this.#keepingAlive = null;
    if (this.#running.size > 0) this.#keepAlive();
  }

  #run({ type, key, workspaceId, payload }: Task): TaskOutput {
    const name = `${type}:${key}`;
    const running = this.#running.get(name);
    if (running) return running;

    const handler = taskHandlers.find((candidate) => candidate.type === type);
    if (!handler) throw new Error(`no task type "${type}"`);

    const output = new TaskOutput();
    this.#running.set(name, output);
    this.#keepAlive();

    const { env } = this;
    const emit = (text: string): void => output.emit(text);
    const work = handler
      .run({ env, db: openDatabase(env), workspaceId, emit }, payload)
      .catch((error: unknown) =>
        logFailure("sandbox.task_failed", error, { workspaceId, type, key }),
      )
      .finally(() => {
        output.end();
        this.#running.delete(name);
      });
    this.ctx.waitUntil(work);
    return output;
  }

  /** Most tasks end within the grace, and those never pay for the alarm's write to disk. */
  #keepAlive(): void {
    this.#keepingAlive ??= setTimeout(() => {
      if (this.#running.size === 0) this.#keepingAlive = null;
      else void this.ctx.storage.setAlarm(Date.now() + keepAliveMs - graceMs);
    }, graceMs);
  }
}
