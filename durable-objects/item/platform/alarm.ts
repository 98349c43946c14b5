/** The object's one alarm. It only moves earlier: waking with nothing to do is cheap and safe. */
export class Alarm {
  readonly #storage: DurableObjectStorage;
  /** Undefined until storage has been asked. */
  #ringsAt: number | null | undefined;

  constructor(storage: DurableObjectStorage) {
    this.#storage = storage;
  }

  async ringBy(moment: number | null): Promise<void> {
    if (moment === null) return;
    if (this.#ringsAt === undefined) this.#ringsAt = await this.#storage.getAlarm();
    if (this.#ringsAt !== null && this.#ringsAt <= moment) return;

    this.#ringsAt = moment;
    await this.#storage.setAlarm(Math.max(Math.ceil(moment), 1));
  }

  /** Call when the alarm rings, or may have been dropped: the next request then sets it afresh. */
  spent(): void {
    this.#ringsAt = null;
  }
}
