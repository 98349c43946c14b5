import * as z from "zod";
import type { Usage } from "../../../core/ledger/requirements/events.ts";

const count = z.int().min(0).max(1e11).catch(0);
const dollars = z.number().min(0).max(1e9).optional().catch(undefined);

/** Tokens read from a cache are left out: they repeat the same text on every turn. */
const tokens = z
  .object({
    input_tokens: count,
    output_tokens: count,
    cache_creation_input_tokens: count,
    cached_input_tokens: count,
  })
  .transform((usage) => {
    const fresh = Math.max(0, usage.input_tokens - usage.cached_input_tokens);
    return { input: fresh + usage.cache_creation_input_tokens, output: usage.output_tokens };
  });
type Tokens = z.infer<typeof tokens>;

const none: Tokens = { input: 0, output: 0 };
const sumOf = ({ input, output }: Tokens): number => input + output;

/** Claude Code prints each few words of a message as it comes, and then the message whole. */
export function isPartOfMessage(line: string): boolean {
  return line.startsWith('{"type":"stream_event"');
}

const usageLine = z.discriminatedUnion("type", [
  z.object({ type: z.literal("assistant"), message: z.object({ id: z.string(), usage: tokens }) }),
  z.object({
    type: z.literal("stream_event"),
    api_message_id: z.string(),
    event: z.object({ type: z.literal("message_delta"), usage: tokens }),
  }),
  z.object({ type: z.literal("result"), usage: tokens.optional(), total_cost_usd: dollars }),
  z.object({ type: z.literal("turn.completed"), usage: tokens }),
  z.object({ type: z.literal("usage"), tokens: count, spendUsd: dollars }),
]);

function parsed(line: string): z.infer<typeof usageLine> | undefined {
  try {
    return line.startsWith("{") ? usageLine.safeParse(JSON.parse(line)).data : undefined;
  } catch {
    return undefined;
  }
}

/** Adds up what Claude Code, Codex or any agent with a `usage` line declares in its output. */
export class UsageMeter {
  readonly #messages = new Map<string, Tokens>();
  #earlier: Usage = {};
  readonly #free: boolean;
  #steps = 0;
  #total: number | undefined;
  #spendUsd: number | undefined;

  /** Claude Code gives a list price even where a subscription or a local model makes it free. */
  constructor({ free = false } = {}) {
    this.#free = free;
  }

  /** One message is told of once for each of its blocks, and its output last of all. */
  #note(id: string, { input, output }: Tokens): void {
    const before = this.#messages.get(id) ?? none;
    const now = { input: Math.max(input, before.input), output: Math.max(output, before.output) };
    this.#steps += sumOf(now) - sumOf(before);
    this.#messages.set(id, now);
  }

  /** True if the line told of usage. */
  read(line: string): boolean {
    const said = parsed(line);
    if (!said) return false;

    let total = 0;
    if (said.type === "assistant") {
      this.#note(said.message.id, said.message.usage);
    } else if (said.type === "stream_event") {
      this.#note(said.api_message_id, said.event.usage);
    } else if (said.type === "turn.completed") {
      this.#steps += sumOf(said.usage);
    } else {
      total = said.type === "usage" ? said.tokens : sumOf(said.usage ?? none);
      const priced = said.type === "result" && !this.#free ? said.total_cost_usd : undefined;
      this.#spendUsd = (said.type === "usage" ? said.spendUsd : priced) ?? this.#spendUsd;
    }
    this.#total = Math.max(this.#total ?? 0, this.#steps, total);
    return true;
  }

  /** The agent is started again, and counts from nothing. */
  restart(): void {
    this.#earlier = this.usage;
    this.#messages.clear();
    [this.#steps, this.#total, this.#spendUsd] = [0, undefined, undefined];
  }

  /** Since the agent last started. */
  get latest(): Usage {
    return { tokens: this.#total, spendUsd: this.#spendUsd };
  }

  get usage(): Usage {
    const sum = (name: keyof Usage): number | undefined => {
      const [earlier, latest] = [this.#earlier[name], this.latest[name]];
      return earlier === undefined ? latest : earlier + (latest ?? 0);
    };
    return { tokens: sum("tokens"), spendUsd: sum("spendUsd") };
  }
}
