import type { Env } from "../adapters/platform/bindings.ts";
import { openDatabase } from "../adapters/platform/database.ts";
import { logFailure } from "../adapters/platform/log.ts";
import { deliver, itemObject, sandboxFor } from "../adapters/platform/objects.ts";
import type { LetterMessage } from "../core/platform/item.ts";
import type { Task } from "../core/platform/task.ts";
import { createApp } from "./app.ts";
import { subjects } from "./subjects.ts";

type QueueMessage = Task | LetterMessage;

async function handOver(env: Env, message: QueueMessage): Promise<void> {
  if (!("letter" in message)) return sandboxFor(env, message).start(message);

  const { id, to, event } = message.letter;
  await deliver(env, to, [event]);
  await itemObject(env, message.fromItemId).confirm(id);
}

/** Hands each message to its object and acknowledges it. It never waits for the work itself. */
async function consume(batch: MessageBatch<QueueMessage>, env: Env): Promise<void> {
  await Promise.all(
    batch.messages.map(async (message) => {
      try {
        await handOver(env, message.body);
        message.ack();
      } catch (error) {
        logFailure("queue.hand_over_failed", error, { queue: batch.queue });
        message.retry({ delaySeconds: message.attempts });
      }
    }),
  );
}

export { CallPool } from "../durable-objects/call-pool/call-pool.ts";
export { Item } from "../durable-objects/item/item.ts";
export { Sandbox } from "../durable-objects/sandbox/sandbox.ts";

const app = createApp(subjects);

async function sweep(_controller: ScheduledController, env: Env): Promise<void> {
  const db = openDatabase(env);
  await Promise.all(
    subjects.map((subject) =>
      subject
        .sweep?.(env, db, Date.now())
        .catch((error: unknown) => logFailure("sweep.failed", error, { subject: subject.title })),
    ),
  );
}

export default {
  fetch: app.fetch,
  queue: consume,
  scheduled: sweep,
} satisfies ExportedHandler<Env, QueueMessage>;
