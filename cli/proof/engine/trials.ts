import type { Break } from "../../../core/proof/breaks/break.ts";
import { hasFailed } from "../../../core/proof/reports/report.ts";
import type { Run, TestResult } from "../tools/tool.ts";
import type { Head } from "./head.ts";
import type { Suite } from "./suite.ts";

/** `by` is null when the break hung the tests, or kept them from loading. */
export type Outcome =
  | { verdict: "noticed"; by: string | null; asserted: boolean }
  | { verdict: "unnoticed" }
  | { verdict: "untried"; why: string };

const slowdownAllowed = 5;
const graceMs = { warm: 1500, fresh: 5000 };
export const budgetSpent = "Some breaks went untried within the budget.";

/** How long these tests may take on other code before they count as hung. */
export function allowedMs(tests: TestResult[], fresh: boolean): number {
  const usualMs = tests.reduce((sum, { durationMs }) => sum + durationMs, 0);
  return usualMs * slowdownAllowed + graceMs[fresh ? "fresh" : "warm"];
}

/** Runs breaks against the tests that reach them. */
export class Trials {
  readonly #suite: Suite;
  readonly #head: Head;
  readonly #endsAt: number;
  readonly #reaching = new Map<number, TestResult[]>();
  readonly #onLoad: Set<number>;
  /** Ids of tests that failed with no break on. */
  readonly unsteady = new Set<string>();

  constructor(suite: Suite, head: Head) {
    this.#suite = suite;
    this.#head = head;
    this.#endsAt = performance.now() + suite.setting.budgetMs;
    this.#onLoad = new Set(Object.values(head.run.reachedOnLoad).flat());

    // The tests that came with the change are the likeliest to notice, and then the quick ones cost least.
    const changed = new Set(suite.files.map(({ path }) => path));
    const rank = ({ file }: TestResult): number => (changed.has(file) ? 0 : 1);
    const ordered = head.sound.toSorted((a, b) => rank(a) - rank(b) || a.durationMs - b.durationMs);
    for (const test of ordered) {
      for (const id of new Set(test.reached)) {
        if (!this.#reaching.has(id)) this.#reaching.set(id, []);
        this.#reaching.get(id)?.push(test);
      }
    }
    // What runs as a module loads may matter to any test.
    for (const id of this.#onLoad) this.#reaching.set(id, ordered);
  }

  reaching({ id }: { id: number }): TestResult[] {
    return (this.#reaching.get(id) ?? []).filter((test) => !this.unsteady.has(test.id));
  }

  onLoad({ id }: { id: number }): boolean {
    return this.#onLoad.has(id);
  }

  run(tests: TestResult[], broken: number | undefined, fresh: boolean): Promise<Run> {
    const timeoutMs = allowedMs(tests, fresh);
    return this.#head.session.run({ select: { tests }, broken, fresh, timeoutMs });
  }

  get spent(): boolean {
    return performance.now() >= this.#endsAt;
  }

  async attempt(fault: Break, tests: TestResult[], fresh = this.onLoad(fault)): Promise<Outcome> {
    this.#suite.setting.signal.throwIfAborted();
    if (this.spent) return { verdict: "untried", why: budgetSpent };

    const run = await this.run(tests, fault.id, fresh);
    const asked = new Set(tests.map(({ id }) => id));
    const failures = run.tests.filter((test) => hasFailed(test) && asked.has(test.id));
    const failure = failures.find(({ cause }) => cause === "assertion") ?? failures[0];
    if (failure)
      return { verdict: "noticed", by: failure.id, asserted: failure.cause === "assertion" };
    if (run.timedOut || run.unloaded.length > 0)
      return { verdict: "noticed", by: null, asserted: false };

    const passed = run.tests.filter(({ status }) => status === "passed").map(({ id }) => id);
    if (!run.fault && asked.isSubsetOf(new Set(passed))) return { verdict: "unnoticed" };
    const why = this.#suite.quote(run.fault ?? "Not every test that reaches it ran.");
    return { verdict: "untried", why: `A break could not be tried. ${why}` };
  }

  /**
   * A loaded module may hold a result from before the break. So may one test for another, which
   * then never reaches the point: the second try loads anew, and takes in the tests around.
   */
  async attemptSurely(fault: Break): Promise<Outcome> {
    const tests = this.reaching(fault);
    const outcome = await this.attempt(fault, tests);
    if (outcome.verdict !== "unnoticed" || this.onLoad(fault) || this.#suite.tool.blind)
      return outcome;

    const files = new Set(tests.map(({ file }) => file));
    const around = this.#head.sound.filter(
      ({ id, file }) => files.has(file) && !this.unsteady.has(id),
    );
    return this.attempt(fault, around, true);
  }
}
