import type { CheckState, CiRun, ForgeCheck } from "../../forges/checks.ts";
import type { Envelope } from "../../ledger/requirements/envelope.ts";
import { pathsOutside } from "../../ledger/requirements/scope.ts";
import { counted } from "../../platform/wording.ts";
import { roleOf, touchedPaths } from "../../proof/files.ts";
import type { CriterionLadder } from "../../proof/ladder.ts";
import { lostNames, lostSentence } from "../../proof/lost.ts";
import type { ChangedFile } from "../../proof/reports/probe.ts";
import type { TestName } from "../../proof/reports/report.ts";
import { someOf } from "../../proof/reports/summary.ts";
import type { DoorReview } from "../door/door.ts";
import { methodPractice } from "../look.ts";
import type { EvidenceSource, Observed, Upload } from "./evidence.ts";

const pathsKept = 300;

const results: Record<CheckState, Observed["result"]> = {
  passed: "passed",
  failed: "failed",
  pending: "pending",
  waiting: "pending",
  cancelled: "noted",
  skipped: "noted",
};

export function forgeSource(name: string, url: string | null): EvidenceSource {
  return { reportedBy: "forge", via: "forge_api", name, url };
}

export function suppliedSource(itemId: string): EvidenceSource {
  return { reportedBy: "person", via: "member", name: itemId, url: null };
}

/** A workflow run, or one check. A check with "build" in its name is the project's build. */
export function ciEvidence(
  head: string,
  { id, name, state, url, allowedToFail }: (CiRun | ForgeCheck) & Pick<ForgeCheck, "allowedToFail">,
  isRun = false,
): Observed {
  const kind = !isRun && /\b(?:build|compile)\b/i.test(name) ? "build" : "ci_run";
  const summary = `${isRun ? "Run" : "Check"} ${name}: ${allowedToFail ? "failed, which is allowed" : state}.`;
  const data = { id, state };
  return {
    kind,
    name,
    head,
    result: results[state],
    summary,
    source: forgeSource(name, url),
    data,
    blob: null,
  };
}

/** Hosts that deploy previews announce them as a passed check whose link is the preview. */
export function previewOfCheck(head: string, { name, state, url }: ForgeCheck): Observed[] {
  if (state !== "passed" || !url || !/\bdeploy-preview$|^preview$/i.test(name)) return [];
  const summary = `A preview is at ${url}.`;
  const source = forgeSource(name, url);
  return [
    { kind: "preview", name, head, result: "noted", summary, source, data: { url }, blob: null },
  ];
}

export function diffEvidence(
  head: string,
  changed: ChangedFile[],
  envelope: Envelope,
  source: EvidenceSource,
): Observed[] {
  const additions = changed.reduce((sum, file) => sum + file.additions, 0);
  const deletions = changed.reduce((sum, file) => sum + file.deletions, 0);
  const files = changed
    .slice(0, pathsKept)
    .map(({ lines, altersTests, ...file }) => ({ ...file, role: roleOf(file.path) }));
  const stat: Observed = {
    kind: "diff_stat",
    name: "diff",
    head,
    result: "noted",
    source,
    blob: null,
    summary: `${counted(changed.length, "file")} changed, +${additions} -${deletions}.`,
    data: { changedFiles: changed.length, additions, deletions, files },
  };

  const outside = pathsOutside(envelope, touchedPaths(changed));
  if (outside.length === 0) return [stat];
  const summary = `The change touches ${counted(outside.length, "path")} outside the envelope: ${someOf(outside)}.`;
  const data = { paths: outside.slice(0, pathsKept) };
  return [
    stat,
    { ...stat, kind: "scope_violation", name: "envelope", result: "failed", summary, data },
  ];
}

export function uploadEvidence(head: string, upload: Upload, result: Observed["result"]): Observed {
  const { name, kind, detail, source, blob } = upload;
  const shared = { name, head, result, source, blob };
  if (kind === "preview") {
    return { ...shared, kind, summary: `A preview is at ${detail}.`, data: { url: detail } };
  }
  const summary = `${name}: ${detail}.`;
  return {
    ...shared,
    kind: kind === "screenshot" ? kind : "artifact",
    summary,
    data: upload.recordedFor ? { check: upload.recordedFor } : {},
  };
}

/** What CI said of the check that a criterion names, if it said anything. */
export function criterionEvidence(
  head: string,
  { criterion, check, reading, rungs, matched }: CriterionLadder,
  sources: Map<string, EvidenceSource>,
): Observed[] {
  const passed = rungs.find(({ name }) => name === "passed");
  const source = sources.get(passed?.evidence[0] ?? "");
  if (!passed || !source || matched.length === 0 || passed.answer === "not_known") return [];

  const result = passed.answer === "yes" ? "passed" : reading === "failed" ? "failed" : "noted";
  const summary = `Criterion ${criterion}, ${check}: ${passed.detail}`;
  const data = { criterion, check, matched };
  return [
    {
      kind: "criterion_check",
      name: `criterion ${criterion}`,
      head,
      result,
      summary,
      source,
      data,
      blob: null,
    },
  ];
}

export function methodEvidence(head: string, review: DoorReview | null): Observed[] {
  const found = review?.observations.find(({ practice }) => practice === methodPractice);
  if (found?.outcome !== "not_met") return [];

  const said = found.problems.map(({ message }) => message).join(" ") || found.summary;
  return [
    {
      kind: "method_substitution",
      name: methodPractice,
      head,
      result: "failed",
      blob: null,
      summary: `The change uses another method than the frozen words name. ${said}`,
      source: { reportedBy: "review", via: "practice_review", name: found.id, url: null },
      data: { problems: found.problems },
    },
  ];
}

const lostNamesKept = 300;

export function comparisonEvidence(
  head: string,
  lost: TestName[],
  source: EvidenceSource,
): Observed {
  return {
    kind: "artifact",
    name: "tests of the base",
    head,
    result: lost.length > 0 ? "failed" : "noted",
    summary: lostSentence(lost),
    source,
    data: { lostTests: lost.length, names: lostNames(lost, lostNamesKept) },
    blob: null,
  };
}
