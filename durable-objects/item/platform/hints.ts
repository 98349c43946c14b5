import type { Env } from "../../../adapters/platform/bindings.ts";
import { logFailure } from "../../../adapters/platform/log.ts";
import type { Letter } from "../../../core/platform/item.ts";
import type { OpenStep } from "./step.ts";

const batchMessages = 100;
const batchCharacters = 80_000;

async function enqueue<Body>(queue: Queue<Body>, bodies: Body[]): Promise<void> {
  let batch: { body: Body }[] = [];
  let characters = 0;
  for (const body of bodies) {
    const size = JSON.stringify(body).length;
    const full = batch.length === batchMessages || characters + size > batchCharacters;
    if (full && batch.length > 0) {
      await queue.sendBatch(batch);
      [batch, characters] = [[], 0];
    }
    batch.push({ body });
    characters += size;
  }
  if (batch.length > 0) await queue.sendBatch(batch);
}

/** Queues a committed step's tasks and letters. A failure loses nothing: deadlines send them again. */
export async function sendHints(env: Env, step: OpenStep, letters: Letter[]): Promise<void> {
  const itemId = step.item.id;
  const sends = [...Map.groupBy(step.tasks, ({ queue }) => queue)].map(([queue, entries]) =>
    enqueue(
      env[queue],
      entries.map(({ task }) => task),
    ),
  );
  const messages = letters.map((letter) => ({ fromItemId: itemId, letter }));
  await Promise.all([...sends, enqueue(env.ITEM_EVENTS, messages)]).catch((error: unknown) =>
    logFailure("item.hints_lost", error, { itemId }),
  );
}
