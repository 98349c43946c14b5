import { reviewLimits } from "../../../../core/platform/limits.ts";
import {
  admit,
  citedPaths,
  isWithholding,
  type Upheld,
} from "../../../../core/review/examine/admission/admit.ts";
import type {
  ParsedCandidate,
  ProposedCitation,
} from "../../../../core/review/examine/admission/candidate.ts";
import { hasSubstance, locate } from "../../../../core/review/examine/admission/citations.ts";
import { conclude, type PartResult } from "../../../../core/review/examine/admission/conclude.ts";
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
import type { Host } from "./host.ts";

const citedFilesAtMost = 25;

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
    const evidence: Citation[] = [];
    for (const { source: _source, ...cited } of proposed.slice(
      0,
      reviewLimits.citationsPerProblem,
    )) {
      let found = locate(cited, view, new Map());
      if (isWithholding(found) && cited.path && view.reads.includes("checkout")) {
        const text = await (await this.checkout())?.readFile(cited.path);
        if (text) found = locate(cited, view, new Map([[cited.path, text]]));
      }
      if (!isWithholding(found) && hasSubstance(cited, found)) evidence.push(found.citation);
    }
    return evidence;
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
      readFile: (path) => used().readFile(path),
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
    const checkoutFiles = new Map<string, string>();
    const checkout =
      this.#usedCheckout && view.reads.includes("checkout") && (await this.checkout());
    for (const path of checkout ? citedPaths(candidate).slice(0, citedFilesAtMost) : []) {
      const text = checkout && (await checkout.readFile(path));
      if (text) checkoutFiles.set(path, text);
    }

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

  /** `ledFromCheckout` says that a script read the checkout before it handed over to the model. */
  conclude(selected: Selected, parts: PartResult[], ledFromCheckout = false): PracticeResult {
    const { practice, definition } = selected;
    const { record, checkout } = this.#capture;
    const used = checkout && (this.#usedCheckout || ledFromCheckout);
    return conclude(practice, parts, {
      coverage: this.view(selected).coverage,
      readFingerprints: {
        ...fingerprintsFor(definition, this.#capture),
        ...(used && { checkout: checkout.id }),
      },
      measuredBy: this.#reader,
      developer: developerOf(definition.about, record),
    });
  }
}
