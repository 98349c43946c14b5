import { existsSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../../../adapters/platform/ids.ts";
import type { UsageTotals } from "../../../core/models/usage.ts";
import { parseInput } from "../../../core/platform/api/refusal.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { exemptionsIn } from "../../../core/review/examine/admission/reasons.ts";
import { endingStatus, isOpen, withResults } from "../../../core/review/examine/entries.ts";
import { traceLineage } from "../../../core/review/examine/lineage.ts";
import type { PracticeEntry } from "../../../core/review/examine/review.ts";
import { sarifLog } from "../../../core/review/examine/sarif.ts";
import {
  type ObservationView,
  type ReviewView,
  viewObservation,
  viewReview,
} from "../../../core/review/examine/views.ts";
import { entryOf } from "../../../core/review/intake/selection.ts";
import { catalogue } from "../../../core/review/practices/catalogue/catalogue.ts";
import type { PracticeVersion } from "../../../core/review/practices/definition.ts";
import { inEffect, resolvePractices, selects } from "../../../core/review/practices/resolve.ts";
import { resolveScope, reviewScope } from "../../../core/review/practices/scope.ts";
import manifest from "../../../package.json" with { type: "json" };
import { CliError } from "../../platform/terminal.ts";
import type { Reproducing } from "../reproduce/writer.ts";
import { changedUnder, type LocalChange } from "./change.ts";
import { examineHere, localWork, type Setting, unlessRefused } from "./host.ts";
import { type LocalModel, localModel, reproducingNeedsModel } from "./model.ts";
import type { Overruled } from "./own-practices.ts";

export interface ExamineOptions extends Pick<Reproducing, "signal" | "say"> {
  /** Globs of the paths that no practice sees. */
  ignore?: string[];
  /** By default, the one that `ASSAY_MODEL_*` names. */
  model?: LocalModel | null;
  /** Tries each defect with a written test. */
  reproduce?: boolean;
}

export interface LocalReview {
  change: LocalChange;
  heading: string;
  /** As `GET W/reviews/{id}` gives it, with the practices that were run as the base has them. */
  report: ReviewView & { observations: ObservationView[]; overruled: Overruled[] };
  usage: UsageTotals;
  versions: PracticeVersion[];
  /** By practice, what its observation read. A later review tells by it whether the work changed. */
  readFingerprints: Record<string, Record<string, string>>;
  sarif(): object;
}

export function headingOf({ name, title, diff }: LocalChange): string {
  const heading =
    name === "staged" ? "Review of the staged changes" : `Review of ${name}: ${mask(title)}`;
  if (diff === undefined) return `${heading} (its message only, since the clone is shallow)`;
  return diff === "" ? `${heading} (no file changed)` : heading;
}

function sarifOf(
  report: LocalReview["report"],
  practices: PracticeEntry[],
  versions: PracticeVersion[],
): object {
  const observed = report.observations.toSorted((a, b) => (a.practice < b.practice ? -1 : 1));
  const totals = observed.map(({ practice, outcome }) => ({ practice, outcome, count: 1 }));
  return sarifLog(
    { ...report, practices },
    versions,
    { withProblems: observed, totals, marks: [], exemptions: exemptionsIn(observed) },
    manifest.version,
  );
}

export async function reviewChange(
  change: LocalChange,
  options: ExamineOptions,
): Promise<LocalReview> {
  const createdAt = Date.now();
  const { model = await localModel(), ignore: ignorePaths = [] } = options;
  if (options.reproduce && !model) throw new CliError(reproducingNeedsModel);
  const chosen =
    ignorePaths.length > 0
      ? unlessRefused(parseInput(reviewScope.partial(), { ignorePaths })).value
      : {};
  const scope = resolveScope(chosen);
  const setting: Setting = { model, scope };
  const [work, edited] = await Promise.all([localWork(change), changedUnder(change, ".assay")]);

  // The readers of YAML and Markdown are loaded only for a repository with practices of its own.
  const { choices, overruled } =
    edited.length > 0 || existsSync(join(change.folder, ".assay", "practices"))
      ? await (await import("./own-practices.ts")).ownPractices(change, edited, work, setting)
      : { choices: [], overruled: [] };
  const shipped = catalogue().filter(({ startsOn }) => startsOn || choices.length > 0);
  const turnedOn = inEffect(resolvePractices(shipped, choices), scope.ignorePaths, []);
  // With no line and no commit, all that practices could read is the title that Assay gave it.
  const isEmpty = change.diff === "" && change.commits.length === 0;
  const selected = (kind: typeof work.record.kind): PracticeVersion[] =>
    turnedOn.filter(
      ({ definition }) => !isEmpty && selects(definition, { kind, draft: false }, "requested"),
    );
  const versions = selected(work.record.kind);
  // A team that wrote a file for one of these would otherwise take silence for a pass.
  const serverOnly = selected("pull_request").filter(
    (one) => !versions.includes(one) && choices.some(({ practice }) => practice === one.practice),
  );
  if (versions.length === 0 && !isEmpty)
    throw new CliError("No review started: no practice selected.");

  const open = versions.filter((version) => isOpen(entryOf(version)));
  const examined = await examineHere(work, open, setting);
  if ("cause" in examined) throw new CliError(`The review could not finish: ${examined.detail}`);

  const { results, unexamined } = examined;
  const [id, now] = [newId("rev"), Date.now()];
  const itemId = newId("itm");
  const found = open.flatMap(({ practice, versionId }) => {
    const result = results.find((one) => one.practice === practice);
    if (result?.status !== "staged") return [];

    const { outcome, summary, examples, openQuestions, coverage, measuredBy } = result.admitted;
    return viewObservation({
      id: newId("obs"),
      projectId: null,
      itemId,
      reviewId: id,
      path: "",
      version: change.head,
      practice,
      practiceVersionId: versionId,
      outcome,
      summary,
      ...traceLineage(result.admitted, undefined),
      refuted: result.admitted.refuted,
      examples,
      openQuestions,
      coverage,
      measuredBy,
      developerLogin: result.admitted.developer?.login ?? null,
      createdAt: now,
    });
  });
  const { folder, base, head } = change;
  const observations =
    options.reproduce && model
      ? await (await import("../reproduce/defects.ts")).reproduceDefects(found, {
          signal: options.signal,
          say: options.say,
          folder,
          base,
          head,
          model,
          ignore: scope.ignorePaths,
        })
      : found;
  const practices = withResults(versions.map(entryOf), results).map((entry): PracticeEntry => {
    const observed = observations.find(({ practice }) => practice === entry.practice);
    return observed ? { ...entry, status: "done", observationId: observed.id } : entry;
  });
  for (const version of serverOnly)
    practices.push({ ...entryOf(version), status: "withheld", reason: "server_only" });
  const review = viewReview({
    id,
    projectId: null,
    itemId,
    kind: "review",
    version: change.head,
    origin: "request",
    status: endingStatus(results, false),
    stopReason: null,
    stopDetail: null,
    epoch: 1,
    practices,
    unexamined,
    createdAt,
    sealedAt: now,
    endedAt: now,
  });

  const report = { ...review, observations, overruled };
  return {
    change,
    heading: headingOf(change),
    report,
    usage: examined.usage,
    versions,
    readFingerprints: Object.fromEntries(
      results.map((one) => [
        one.practice,
        one.status === "staged" ? one.admitted.readFingerprints : {},
      ]),
    ),
    sarif: () => sarifOf(report, practices, versions),
  };
}
