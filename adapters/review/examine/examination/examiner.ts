import { reviewLimits } from "../../../../core/platform/limits.ts";
import {
  admit,
  citedPaths,
  isWithholding,
  type Upheld,
  unprovedAbsence,
} from "../../../../core/review/examine/admission/admit.ts";
import type {
  ParsedCandidate,
  ProposedCitation,
  ProposedProblem,
} from "../../../../core/review/examine/admission/candidate.ts";
import {
  apartFrom,
  type Carried,
  type Dependencies,
  settledIn,
} from "../../../../core/review/examine/admission/carry.ts";
import { hasSubstance, locate } from "../../../../core/review/examine/admission/citations.ts";
import { conclude, type PartResult } from "../../../../core/review/examine/admission/conclude.ts";
import { filesNamed } from "../../../../core/review/examine/admission/sheets.ts";
import type { Selected } from "../../../../core/review/examine/admission/triage.ts";
import type { Checkout, SearchResult } from "../../../../core/review/examine/checkouts/checkout.ts";
import { withCheckedFixes } from "../../../../core/review/examine/fixes.ts";
import type { Citation } from "../../../../core/review/examine/observation.ts";
import type { PracticeResult } from "../../../../core/review/examine/review.ts";
import type { Capture, Withholding } from "../../../../core/review/examine/sources/capture.ts";
import { developerOf, fingerprintsFor } from "../../../../core/review/examine/sources/readiness.ts";
import {
  defectGroup,
  type Reader,
  type View,
  viewOf,
} from "../../../../core/review/examine/sources/view.ts";
import { checkoutIfAny, type Host } from "./host.ts";

const citedFilesAtMost = 25;

interface Conclusion {
  readElsewhere?: boolean;
  /** Given when a later review may carry the result over. */
  dependencies?: Dependencies;
  carried?: Carried;
}

/**
 * Stands between one script, or one model call, and the capture. It notes what they read of the
 * checkout and which searches were run, so that admission need take nobody's word for either.
 */
export class Examiner {
  readonly #host: Host;
  readonly #capture: Capture;
  readonly #reader: Reader;
  readonly #searches: SearchResult[] = [];
  #usedCheckout = false;
  /** The paths that were read with a tool. */
  readonly consulted = new Set<string>();

  constructor(host: Host, capture: Capture, reader: Reader) {
    this.#host = host;
    this.#capture = capture;
    this.#reader = reader;
  }

  view({ definition }: Selected): View {
    return viewOf(definition, this.#capture, this.#reader);
  }

  /** What a call about all of these is shown: each source that one reads, and every changed file. */
  sharedView(practices: Selected[]): View {
    const [first] = practices;
    if (!first) throw new Error("a call has no practice");

    const reads = Object.assign({}, ...practices.map(({ definition }) => definition.reads));
    const appliesWhen = { ...first.definition.appliesWhen, paths: [], ignorePaths: [] };
    return this.view({ ...first, definition: { ...first.definition, reads, appliesWhen } });
  }

  /** Those of a refutation's quotes that are in the sources, and say something. */
  async evidence(proposed: ProposedCitation[], view: View): Promise<Citation[]> {
    const some = proposed.slice(0, reviewLimits.citationsPerProblem);
    const files = await this.#cited(
      some.flatMap(({ path }) => path ?? []),
      view,
    );
    return some.flatMap(({ source: _source, ...cited }) => {
      const found = locate(cited, view, files);
      return !isWithholding(found) && hasSubstance(cited, found) ? found.citation : [];
    });
  }

  /** The checkout's text of the cited files. A model is shown some of it without using a tool. */
  async #cited(paths: string[], view: View): Promise<Map<string, string>> {
    const files = new Map<string, string>();
    const shown = this.#usedCheckout || (this.#reader === "model" && this.#capture.record);
    if (!shown || !view.reads.includes("checkout")) return files;

    const outside = paths.filter(
      (path) =>
        this.#usedCheckout ||
        (view.sources.diff && filesNamed(view, path).every(({ text }) => !text)),
    );
    if (outside.length === 0) return files;

    const checkout = await checkoutIfAny(this.#host, this.#capture.checkout);
    for (const path of outside.slice(0, citedFilesAtMost)) {
      const text = await checkout?.readFile(path);
      if (text) files.set(path, text);
    }
    return files;
  }

  /** True as well for a claim that calls nothing absent. */
  provesAbsence(claim: ProposedProblem): boolean {
    return unprovedAbsence(claim, this.#searches, this.#reader === "model") === null;
  }

  /** Null if there is none to be had. */
  async checkout(): Promise<Checkout | null> {
    const name = this.#capture.checkout;
    const stored = name && (await this.#host.checkout(name));
    if (!stored || isWithholding(stored)) return null;

    const used = (): Checkout => {
      this.#usedCheckout = true;
      return stored;
    };
    return {
      readFile: (path) => {
        this.consulted.add(path);
        return used().readFile(path);
      },
      listFiles: (glob) => used().listFiles(glob),
      search: async (query) => {
        const result = await used().search(query);
        this.#searches.push(result);
        return result;
      },
    };
  }

  get usedCheckout(): boolean {
    return this.#usedCheckout;
  }

  async admit(selected: Selected, candidate: ParsedCandidate): Promise<Upheld | Withholding> {
    const view = this.view(selected);
    const checkoutFiles = await this.#cited(citedPaths(candidate), view);

    const { practice, definition } = selected;
    const admitted = admit(candidate, {
      practice,
      worstSeverity: definition.severity,
      needsTrigger: definition.group === defectGroup,
      reader: this.#reader,
      view,
      searches: this.#searches,
      checkoutFiles,
    });
    if (isWithholding(admitted)) return admitted;
    return { ...admitted, problems: await withCheckedFixes(admitted.problems, view) };
  }

  /** `readElsewhere` says that another examiner's script or model read the checkout for it. */
  conclude(
    selected: Selected,
    parts: PartResult[],
    { readElsewhere = false, dependencies, carried }: Conclusion = {},
  ): PracticeResult {
    const { practice, definition } = selected;
    const { record, checkout } = this.#capture;
    const asked = carried ? parts.map((part) => apartFrom(carried, part)) : parts;
    const all = carried ? [...asked, carried] : asked;
    const quoted = all
      .flatMap(({ result }) => (isWithholding(result) ? [] : result.problems))
      .some(({ citations }) => citations.some(({ source }) => source === "checkout"));
    const used = checkout && (this.#usedCheckout || readElsewhere || quoted);
    return conclude(practice, all, {
      coverage: this.view(selected).coverage,
      readFingerprints: {
        ...fingerprintsFor(definition, this.#capture),
        ...(used && { checkout: checkout.id }),
      },
      ...(dependencies && {
        settled: settledIn(asked, this.#capture, dependencies, carried?.settled),
      }),
      measuredBy: this.#reader,
      developer: developerOf(definition.about, record),
    });
  }
}
