import { newId } from "../../../../adapters/platform/ids.ts";
import { askModel } from "../../../../adapters/review/examine/examination/ask.ts";
import type { Model } from "../../../../adapters/review/examine/examination/host.ts";
import { planCapture } from "../../../../adapters/review/examine/examination/plan.ts";
import type { ObservationRow } from "../../../../adapters/review/examine/tables.ts";
import { type Selected, triageByRecord } from "../../../../core/review/examine/admission/triage.ts";
import { traceLineage } from "../../../../core/review/examine/lineage.ts";
import type { PracticeResult } from "../../../../core/review/examine/review.ts";
import { ruledOutByFiles } from "../../../../core/review/examine/sources/applies.ts";
import type {
  Capture,
  CheckoutName,
  Withholding,
} from "../../../../core/review/examine/sources/capture.ts";
import type { Passage } from "../../../../core/review/examine/sources/sources.ts";
import type { PracticeVersion } from "../../../../core/review/practices/definition.ts";
import type { StagedObservation } from "../../../../core/review/scans/commands.ts";
import type { FileEntry } from "../../../../core/review/scans/scan.ts";
import type { Site } from "../examine/site.ts";
import { movedTo } from "./earlier.ts";

/** What is the same for every file of a scan. */
export interface Survey {
  site: Site;
  model: Model;
  noModel: Withholding | null;
  practices: PracticeVersion[];
  checkout: CheckoutName;
  force: boolean;
}

interface Applying extends Selected, PracticeVersion {
  before: ObservationRow | undefined;
}

async function measure(
  survey: Survey,
  capture: Capture,
  applying: Applying[],
): Promise<PracticeResult[]> {
  const { site, model, noModel } = survey;
  const ended = applying.flatMap((each) => triageByRecord(each, null, noModel) ?? []);
  const open = applying.filter((each) => !ended.some(({ practice }) => practice === each.practice));
  const plan = await planCapture(site, capture, open, noModel);
  for (const index of plan.calls.keys()) ended.push(...(await askModel(site, model, plan, index)));
  return [...ended, ...plan.results];
}

function settle(
  path: string,
  { practice, versionId, reviewDigest, before }: Applying,
  result: PracticeResult,
): { entry: FileEntry; staged?: StagedObservation } {
  if (result.status === "withheld")
    return { entry: { practice, status: "withheld", reason: result.reason } };

  const status = result.status === "staged" ? "done" : "reused";
  const admitted = result.status === "staged" ? result.admitted : before && movedTo(path, before);
  if (!admitted) throw new Error("a reused practice has no earlier observation");

  const { developer: _nobody, ...answer } = admitted;
  const inPlace = result.status === "reused" && before?.path === path;
  const id = inPlace ? result.observationId : newId("obs");
  const { outcome, problems } = answer;
  const entry: FileEntry = {
    practice,
    status,
    observationId: id,
    outcome,
    problems: problems.length,
  };
  if (inPlace) return { entry };

  const named = { id, practice, practiceVersionId: versionId, reviewDigest };
  return { entry, staged: { ...answer, ...traceLineage(admitted, before), ...named } };
}

/** Ends every practice that applies to one file. */
export async function scanFile(
  survey: Survey,
  file: Passage,
  earlier: ObservationRow[],
): Promise<{ entries: FileEntry[]; staged: StagedObservation[] }> {
  const { practices, checkout, force } = survey;
  const capture: Capture = { record: null, sources: { file }, missing: {}, cutShort: [], checkout };
  const applying = practices
    .filter(({ definition }) => !ruledOutByFiles(definition, capture))
    .map((version): Applying => {
      const { practice, reviewDigest } = version;
      const before = earlier.find(
        (row) => row.practice === practice && row.reviewDigest === reviewDigest,
      );
      const reusable = before && {
        observationId: before.id,
        readFingerprints: before.readFingerprints,
      };
      // A script may judge by the path, as when it lets a test hold a key, and it costs nothing.
      const rerun = force || (before?.measuredBy === "script" && before.path !== file.path);
      return { ...version, before, reusable: rerun ? null : reusable };
    });

  const results = await measure(survey, capture, applying);
  const settled = applying.flatMap((each) => {
    const result = results.find(({ practice }) => practice === each.practice);
    return result ? settle(file.path, each, result) : [];
  });
  return {
    entries: settled.map(({ entry }) => entry),
    staged: settled.flatMap(({ staged }) => staged ?? []),
  };
}
