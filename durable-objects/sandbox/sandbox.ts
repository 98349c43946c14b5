import { DurableObject } from "cloudflare:workers";
import type { Env } from "../../adapters/platform/bindings.ts";
import {
  Crashes,
  crashesAtMost,
  isCrash,
  stoppedTheServer,
} from "../../adapters/platform/crashes.ts";
import { openDatabase } from "../../adapters/platform/database.ts";
import { storeDeadLetter } from "../../adapters/platform/items.ts";
import { logFailure } from "../../adapters/platform/log.ts";
import { type SandboxObject, type Task, taskSetAside } from "../../core/platform/task.ts";
import { type TaskContext, type TaskHandler, TaskOutput } from "./platform/handler.ts";
import { taskHandlers } from "./tasks.ts";

/** An object with no incoming event is evicted, whatever it is waiting for. An alarm is one. */
const keepAliveMs = 30_000;
const graceMs = 5000;

const setAsideDetail =
  "It crashed twice and was set aside. An admin finds it among the dead letters.";

function handlerOf({ type }: Task): TaskHandler {
  const handler = taskHandlers.find((candidate) => candidate.type === type);
  if (!handler) throw new Error(`no task type "${type}"`);
  return handler;
}

function inputOf(task: Task): string {
  return `${task.type}:${handlerOf(task).inputOf?.(task.payload) ?? task.key}`;
}

/** Where slow work runs. It stores only crashes: lose it, and its item sends the work again. */
export class Sandbox extends DurableObject<Env> implements SandboxObject {
  readonly #running = new Map<string, TaskOutput>();
  readonly #crashes = new Crashes(this.ctx.storage);
  #keepingAlive: ReturnType<typeof setTimeout> | null = null;

  async start(task: Task): Promise<void> {
    this.#run(task);
  }

  async retry(task: Task): Promise<void> {
    this.#crashes.write(inputOf(task), { crashes: 0 });
    this.#run(task);
  }

  async follow(task: Task): Promise<ReadableStream<Uint8Array>> {
    return this.#run(task).follow();
  }

  override async alarm(): Promise<void> {
    this.#keepingAlive = null;
    if (this.#running.size > 0) this.#keepAlive();
  }

  #run(task: Task): TaskOutput {
    const { type, key, workspaceId } = task;
    const name = `${type}:${key}`;
    const running = this.#running.get(name);
    if (running) return running;

    const handler = handlerOf(task);
    const output = new TaskOutput();
    this.#running.set(name, output);
    this.#keepAlive();

    const { env } = this;
    const emit = (text: string): void => output.emit(text);
    const work = this.#attempt(handler, { env, db: openDatabase(env), workspaceId, emit }, task)
      .catch((error: unknown) =>
        logFailure("sandbox.task_failed", error, { workspaceId, type, key }),
      )
      .finally(() => {
        output.end();
        this.#running.delete(name);
        return this.#tidy();
      });
    this.ctx.waitUntil(work);
    return output;
  }

  async #attempt(handler: TaskHandler, context: TaskContext, task: Task): Promise<void> {
    const input = inputOf(task);
    let cause: unknown = stoppedTheServer;
    if (this.#crashes.read(input).crashes < crashesAtMost) {
      try {
        await this.#crashes.watch(input, () => handler.run(context, task.payload));
        return this.#crashes.write(input, { crashes: 0 });
      } catch (error) {
        const crashes = this.#crashes.read(input).crashes + Number(isCrash(error));
        this.#crashes.write(input, { crashes });
        if (crashes < crashesAtMost) throw error;
        cause = error;
      }
    }

    const { crashes, setAside } = this.#crashes.read(input);
    if (!setAside) {
      const { workspaceId, type, key, from } = task;
      const address = from ?? { workspaceId, projectId: null, kind: type, key };
      const event = { id: input, name: taskSetAside, data: task, receivedAt: Date.now() };
      await storeDeadLetter(context.db, address, event, cause);
      this.#crashes.write(input, { crashes, setAside: true });
    }
    await handler.giveUp?.(context, task.payload, setAsideDetail);
  }

  /** An object whose storage is merely empty is still billed for it. */
  async #tidy(): Promise<void> {
    const [kept] = this.ctx.storage.kv.list({ limit: 1 });
    if (kept || this.#running.size > 0) return;
    clearTimeout(this.#keepingAlive ?? undefined);
    this.#keepingAlive = null;
    await this.ctx.storage.deleteAll();
  }

  /** Most tasks end within the grace, and those never pay for an alarm. */
  #keepAlive(): void {
    this.#keepingAlive ??= setTimeout(() => {
      if (this.#running.size === 0) this.#keepingAlive = null;
      else void this.ctx.storage.setAlarm(Date.now() + keepAliveMs - graceMs);
    }, graceMs);
  }
}
