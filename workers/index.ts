import type { Env } from "../adapters/platform/bindings.ts";
import { logFailure } from "../adapters/platform/log.ts";
import { openDatabase } from "../adapters/records/database.ts";
import { createApp } from "./app.ts";
import { consume, type QueueMessage } from "./consumer.ts";
import { subjects } from "./subjects.ts";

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
