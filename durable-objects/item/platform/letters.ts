import type { Env } from "../../../adapters/platform/bindings.ts";
import { logFailure } from "../../../adapters/platform/log.ts";
import type { Letter } from "../../../core/platform/item.ts";
import type { LocalValues } from "./kind.ts";
import type { OpenStep } from "./step.ts";

/** An unconfirmed letter is sent again after this long. */
export const letterResendMs = 5000;

const confirmedName = "confirmed";

/** Which of the letters in an item's row have arrived. They leave the row with its next batch. */
export class Confirmations {
  readonly #local: LocalValues;
  readonly #ids: Set<string>;
  #unsaved = false;

  constructor(local: LocalValues) {
    this.#local = local;
    this.#ids = new Set(local.get<string[]>(confirmedName));
  }

  add(letterId: string): void {
    this.#ids.add(letterId);
    this.#unsaved = true;
  }

  awaited(letters: Letter[]): Letter[] {
    return letters.filter(({ id }) => !this.#ids.has(id));
  }

  /** Call before a wait that the object may not outlive. */
  save(): void {
    if (this.#unsaved) this.#local.put(confirmedName, [...this.#ids]);
    this.#unsaved = false;
  }

  /** Forgets those that the row no longer holds. */
  keepFor(letters: Letter[]): void {
    const held = new Set(letters.map(({ id }) => id));
    for (const id of this.#ids) if (!held.has(id)) this.#ids.delete(id);
    this.#local.delete(confirmedName);
    this.#unsaved = this.#ids.size > 0;
  }
}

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

/** Sends a committed step's hints. A failure loses nothing: deadlines send them again. */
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
