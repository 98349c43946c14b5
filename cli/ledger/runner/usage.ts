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
    return fresh + usage.cache_creation_input_tokens + usage.output_tokens;
  });

const usageLine = z.discriminatedUnion("type", [
  z.object({ type: z.literal("assistant"), message: z.object({ id: z.string(), usage: tokens }) }),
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
  readonly #messages = new Map<string, number>();
  #earlier: Usage = {};
  #steps = 0;
  #total: number | undefined;
  #spendUsd: number | undefined;

  /** True if the line told of usage. */
  read(line: string): boolean {
    const said = parsed(line);
    if (!said) return false;

    let total = 0;
    if (said.type === "assistant") {
      // One message is printed once for each of its blocks.
      const { id, usage } = said.message;
      this.#steps += usage - (this.#messages.get(id) ?? 0);
      this.#messages.set(id, usage);
    } else if (said.type === "turn.completed") {
      this.#steps += said.usage;
    } else {
      total = said.type === "usage" ? said.tokens : (said.usage ?? 0);
      this.#spendUsd =
        (said.type === "usage" ? said.spendUsd : said.total_cost_usd) ?? this.#spendUsd;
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
