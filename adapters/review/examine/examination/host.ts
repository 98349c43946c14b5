import type { ForgeFailure } from "../../../../core/forges/failure.ts";
import type { Forge } from "../../../../core/forges/forge.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import type { Answer, Failure, Prompt } from "../../../../core/models/call.ts";
import type { ModelFacts, Tier } from "../../../../core/models/model.ts";
import { isWithholding } from "../../../../core/review/examine/admission/admit.ts";
import type { OpenCheckout } from "../../../../core/review/examine/checkouts/checkout.ts";
import type { RuleReader } from "../../../../core/review/examine/rules/gather.ts";
import type { Correction } from "../../../../core/review/examine/rules/mistakes.ts";
import type { ScriptResult, ScriptWork } from "../../../../core/review/examine/scripts/script.ts";
import type { CheckoutName, Withholding } from "../../../../core/review/examine/sources/capture.ts";
import type { PracticeScript } from "../../../../core/review/practices/definition.ts";
import type { ReviewScope } from "../../../../core/review/practices/scope.ts";
import { Setback } from "./setback.ts";

/**
 * All that an examination needs of the place where it runs, which is a sandbox or the command line.
 * Nothing in this folder touches a binding, a disk or a database itself.
 */
export interface Host {
  readonly projectId: string | null;
  scope(): Promise<ReviewScope>;
  /** A source that came with the work, by its entry in `record.supplied`. Undefined if it is gone. */
  supplied<Value>(digest: string): Promise<Value | undefined>;
  /** Asked only about work that brought no sources. */
  forge(): Promise<Forge | ForgeFailure>;
  /** The approved words of the requirement that the work attempts or names. */
  requirement(record: WorkRecord): Promise<string | null>;
  /** The files at the work's base, where the host holds them itself. */
  baseFiles?(): Promise<RuleReader | null>;
  /** What the project's team has lately called wrong, where the host keeps that. */
  corrections?(): Promise<Correction[]>;
  checkout(name: CheckoutName): Promise<OpenCheckout | Withholding>;
  runScript(script: PracticeScript, work: ScriptWork): Promise<ScriptResult>;
  /** Null if no model would answer. */
  model(tier?: Tier): Promise<ModelFacts | null>;
}

/** For what can do without the checkout, and so does not wait out a forge's outage for it. */
export async function checkoutIfAny(
  host: Pick<Host, "checkout">,
  name: CheckoutName | null,
): Promise<OpenCheckout | null> {
  try {
    const checkout = name && (await host.checkout(name));
    return checkout && !isWithholding(checkout) ? checkout : null;
  } catch (error) {
    if (error instanceof Setback) return null;
    throw error;
  }
}

/** The model, as whoever pays for it lends it. It throws a `Setback` when the answer must wait. */
export interface Model {
  call(prompt: Prompt, tier: Tier): Promise<Answer | Failure | Withholding>;
  /** The same model, keeping its answers, where a later run of the review may ask the same again. */
  remembering?(): Model;
  /** Told of each candidate that admission refuses, whether or not it is then mended. */
  onRefusal?(refusal: { practice: string; reason: string }): void;
}
