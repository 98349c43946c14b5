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
