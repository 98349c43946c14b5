import type { Letter } from "../../../core/platform/item.ts";
import type { LocalValues } from "./kind.ts";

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
