import type { Model } from "../../../../adapters/review/examine/examination/host.ts";
import { isAnswer, type Prompt } from "../../../../core/models/call.ts";
import type { Tier } from "../../../../core/models/model.ts";
import { promptSize } from "../../../../core/models/size.ts";
import type { UsageTotals } from "../../../../core/models/usage.ts";
import { isWithholding } from "../../../../core/review/examine/admission/admit.ts";
import type { Withholding } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";

/** The last of a budget still buys a call with this much room for its answer. */
const leastOutputTokens = 8192;

/**
 * A model that keeps to a scan's budget. Each call sets aside the most that it could use, so calls
 * in flight cannot overspend together. One run of a scan is the only spender at a time.
 */
export class BudgetedModel implements Model {
  /** Set once no more calls will be made. */
  halt: Withholding | null;
  readonly #model: Model;
  readonly #budgetTokens: number;
  readonly #recount: () => Promise<UsageTotals>;
  readonly #inFlight = new Map<Promise<unknown>, number>();
  #spentTokens = 0;

  constructor(
    model: Model,
    budgetTokens: number,
    recount: () => Promise<UsageTotals>,
    halt: Withholding | null,
  ) {
    this.halt = halt;
    this.#model = model;
    this.#budgetTokens = budgetTokens;
    this.#recount = recount;
  }

  /** Takes the spending so far from the usage records. */
  async recount(): Promise<void> {
    const { inputTokens, outputTokens, unknownCalls } = await this.#recount();
    this.#spentTokens = Math.max(this.#spentTokens, inputTokens + outputTokens);
    if (unknownCalls > 0) this.halt ??= withholding("usage_unverifiable");
  }

  async call(wanted: Prompt, tier: Tier): ReturnType<Model["call"]> {
    const { atMost } = promptSize(wanted);
    const roomLeft = (): number => Math.min(wanted.maxOutputTokens, this.#leftTokens() - atMost);
    while (this.#inFlight.size > 0 && !this.halt && roomLeft() < wanted.maxOutputTokens) {
      await Promise.race(this.#inFlight.keys()).catch(() => null);
    }
    if (roomLeft() < Math.min(wanted.maxOutputTokens, leastOutputTokens)) {
      this.halt ??= withholding("budget_exhausted");
    }
    if (this.halt) return this.halt;

    const prompt = { ...wanted, maxOutputTokens: roomLeft() };
    const call = this.#callAndCount(prompt, tier).finally(() => this.#inFlight.delete(call));
    this.#inFlight.set(call, atMost + prompt.maxOutputTokens);
    return call;
  }

  async #callAndCount(prompt: Prompt, tier: Tier): ReturnType<Model["call"]> {
    const result = await this.#model.call(prompt, tier);
    if (!isWithholding(result) && isAnswer(result) && result.usage.known) {
      this.#spentTokens += result.usage.inputTokens + result.usage.outputTokens;
    } else {
      await this.recount();
    }
    return result;
  }

  #leftTokens(): number {
    const setAside = [...this.#inFlight.values()].reduce((sum, tokens) => sum + tokens, 0);
    return this.#budgetTokens - this.#spentTokens - setAside;
  }
}
