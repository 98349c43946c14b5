import type { WorkRecord } from "../../../../core/forges/record.ts";
import { reviewLimits } from "../../../../core/platform/limits.ts";
import { isWithholding } from "../../../../core/review/examine/admission/admit.ts";
import { candidate, type Lead } from "../../../../core/review/examine/admission/candidate.ts";
import {
  type Carried,
  carryOver,
  type Dependencies,
} from "../../../../core/review/examine/admission/carry.ts";
import { withheld } from "../../../../core/review/examine/admission/conclude.ts";
import {
  kindsToCapture,
  type Selected,
  triageByCapture,
  triageByRecord,
} from "../../../../core/review/examine/admission/triage.ts";
import { groupCalls } from "../../../../core/review/examine/prompts/estimate.ts";
import type { PracticeResult, ReviewOrigin } from "../../../../core/review/examine/review.ts";
import type { Capture, Withholding } from "../../../../core/review/examine/sources/capture.ts";
import { developerOf, withholding } from "../../../../core/review/examine/sources/readiness.ts";
import { needsOf } from "../../../../core/review/examine/sources/view.ts";
import { checkScope, personInScope } from "../../../../core/review/practices/scope.ts";
import { captureSources, completeRecord } from "./capture.ts";
import { Examiner } from "./examiner.ts";
import type { Host } from "./host.ts";

/** A practice that is left for a model. */
export interface Question extends Pick<Selected, "practice" | "definition"> {
  leads: Lead[];
  ledFromCheckout: boolean;
  /** The files that it is not asked about, since an earlier review settled them. */
  carried?: Carried;
}

/** What a model is left to answer, call by call. */
export interface Calls {
  capture: Capture;
  calls: Question[][];
  /** The order in which prompts show the changed files, if not the diff's. */
  order?: string[];
  /** Set for a change that may be reviewed again. A lone call finds them as it chooses its context. */
  dependencies?: Dependencies | "left_to_call";
}

export interface Plan extends Calls {
  results: PracticeResult[];
}

/** A model is not shown generated files, so it cannot follow a lead into one. */
function forModel(leads: Lead[], { sources }: Capture): Lead[] {
  const generated = sources.diff?.files.filter(({ skipped }) => skipped === "generated");
  const hidden = new Set<string | undefined>(generated?.map(({ path }) => path));
  return leads.filter(
    ({ citations = [] }) =>
      citations.length === 0 || citations.some(({ path }) => !hidden.has(path)),
  );
}

async function begin(
  host: Host,
  capture: Capture,
  selected: Selected,
  noModel: Withholding | null,
): Promise<PracticeResult | Question> {
  const triaged = triageByCapture(selected, capture);
  if (triaged) return triaged;

  const { practice, definition } = selected;
  const need = definition.reads.checkout;
  if (capture.checkout && need && need !== "optional") {
    const checkout = await host.checkout(capture.checkout);
    if (isWithholding(checkout)) return withheld(practice, checkout);
    if (need === "complete" && (await checkout.unreadCount()) > 0) {
      return withheld(practice, withholding("source_incomplete"));
    }
  }
  if (!definition.script) return { practice, definition, leads: [], ledFromCheckout: false };

  const examiner = new Examiner(host, capture, "script");
  const ran = await host.runScript(definition.script, {
    record: capture.record,
    sources: examiner.view(selected).sources,
    checkout: need ? await examiner.checkout() : null,
  });
  if ("failed" in ran) return withheld(practice, withholding("script_failed", ran.failed));
  if ("candidate" in ran) {
    const result = await examiner.admit(selected, ran.candidate);
    return examiner.conclude(selected, [{ paths: [], result }]);
  }
  const leads = forModel(ran.leads, capture);
  if (leads.length === 0) {
    const summary = "The only places to judge are in generated or vendored files.";
    const result = await examiner.admit(
      selected,
      candidate.parse({ outcome: "could_not_determine", summary }),
    );
    return examiner.conclude(selected, [{ paths: [], result }]);
  }
  if (noModel) return withheld(practice, noModel);
  return { practice, definition, leads, ledFromCheckout: examiner.usedCheckout };
}

async function dependenciesIn({ sources: { diff } }: Capture): Promise<Dependencies> {
  const files = diff?.files.filter(({ skipped }) => !skipped) ?? [];
  return files.length > 1 ? (await import("./context.ts")).dependenciesAmong(files) : [];
}

/** What is left to ask after a push, or the result if the push touched none of its files. */
function lessCarried(
  host: Host,
  capture: Capture,
  selected: Selected & Question,
  dependencies: Dependencies,
): PracticeResult | Question {
  const { practice, definition, leads, ledFromCheckout } = selected;
  const carried = carryOver(selected, capture, dependencies) ?? undefined;
  const examiner = new Examiner(host, capture, "model");
  if (
    !carried ||
    carried.paths.length < (examiner.view(selected).sources.diff?.files.length ?? 0)
  ) {
    return { practice, definition, leads, ledFromCheckout, carried };
  }
  return examiner.conclude(selected, [], { readElsewhere: ledFromCheckout, dependencies, carried });
}

/** Every call loads the capture, so it keeps only the whole files that a model may see and fix. */
function forPrompts(capture: Capture): Capture {
  const { diff } = capture.sources;
  if (!diff) return capture;
  const files = diff.files.map((file) => (file.skipped ? { ...file, text: null } : file));
  return { ...capture, sources: { ...capture.sources, diff: { ...diff, files } } };
}

/** Ends every practice that needs no model, and groups the others into calls. */
export async function planCapture(
  host: Host,
  capture: Capture,
  practices: Selected[],
  noModel: Withholding | null,
): Promise<Plan> {
  const results: PracticeResult[] = [];
  const questions: Question[] = [];
  // Only a review of an item says what it could reuse, if only that there is nothing.
  const carries =
    (capture.sources.diff?.files.length ?? Infinity) <= reviewLimits.carriedFiles &&
    practices.some(({ reusable }) => reusable !== undefined);
  let dependencies: Dependencies | undefined;
  for (const selected of practices) {
    const begun = await begin(host, capture, selected, noModel);
    if (carries && !("status" in begun) && selected.reusable?.settled) {
      dependencies ??= await dependenciesIn(capture);
    }
    const left =
      "status" in begun || !dependencies
        ? begun
        : lessCarried(host, capture, { ...selected, ...begun }, dependencies);
    if ("status" in left) results.push(left);
    else questions.push(left);
  }

  // An optional source that is not there makes no difference to what a call is shown.
  const captured = (kind: string): boolean =>
    kind === "checkout" ? capture.checkout !== null : Object.hasOwn(capture.sources, kind);
  const calls = groupCalls(
    questions,
    (definition) => Object.keys(needsOf(definition, capture)).filter(captured),
    questions.length > 0 ? (await host.model())?.contextTokens : undefined,
  );
  if (carries && calls.length > 1) dependencies ??= await dependenciesIn(capture);
  return {
    capture: forPrompts(capture),
    results,
    calls,
    dependencies: dependencies ?? (carries ? "left_to_call" : undefined),
  };
}

export async function missingModel(host: Host): Promise<Withholding | null> {
  return (await host.model()) ? null : withholding("no_model");
}

export async function planWork(
  host: Host,
  work: { record: WorkRecord; origin: ReviewOrigin; practices: Selected[] },
): Promise<Plan> {
  const { origin, practices } = work;
  const [record, scope, unset] = await Promise.all([
    completeRecord(host, work.record),
    host.scope(),
    missingModel(host),
  ]);
  const decision = checkScope(scope, record, origin);
  const noModel = unset ?? (decision.reviewed ? decision.modelWithheld : null);
  const outOfScope = decision.reviewed ? null : withholding(decision.reason, decision.detail);

  const ended: PracticeResult[] = [];
  const open: Selected[] = [];
  for (const selected of practices) {
    const { about } = selected.definition;
    const excepted = about !== "author" && !personInScope(scope, developerOf(about, record));
    const result =
      (outOfScope && withheld(selected.practice, outOfScope)) ??
      triageByRecord(selected, record, noModel) ??
      (excepted && withheld(selected.practice, withholding("person_out_of_scope")));
    if (result) ended.push(result);
    else open.push(selected);
  }

  const capture = await captureSources(host, record, kindsToCapture(open, record), scope);
  const plan = await planCapture(host, capture, open, noModel);
  return { ...plan, results: [...ended, ...plan.results] };
}
