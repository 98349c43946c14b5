import { practiceLimits } from "../../../core/platform/limits.ts";
import { severityRank } from "../../../core/review/examine/observation.ts";
import { catalogue } from "../../../core/review/practices/catalogue/catalogue.ts";
import { type Definition, reviewDigestOf } from "../../../core/review/practices/definition.ts";
import type { TrialOutcome } from "../../../core/review/practices/trial.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { CliError } from "../../platform/terminal.ts";
import {
  isPracticeFile,
  type LocalPractice,
  practiceFrom,
  slugOfFile,
} from "../practices/files.ts";
import { filesUnder, type LocalChange, readBlobs } from "./git.ts";
import { workOf } from "./submit.ts";

/** A practice that the change weakens, and that is run as the base has it. */
export interface Overruled {
  practice: string;
  detail: string;
}

const folder = ".assay/practices";

/** A file that the base itself could not have run decides nothing. */
async function practicesAtBase(change: LocalChange): Promise<LocalPractice[]> {
  const paths = (await filesUnder(change.folder, change.base, folder)).filter(isPracticeFile);
  const limits = { each: practiceLimits.fileBytes, all: 16 * practiceLimits.fileBytes };
  return [...(await readBlobs(change.folder, change.base, paths, limits))].flatMap(
    ([path, bytes]) => {
      try {
        return practiceFrom(path, bytes);
      } catch (error) {
        if (error instanceof CliError) return [];
        throw error;
      }
    },
  );
}

/** What is run on commits, given the practice's file or the lack of one. Null if nothing is. */
function inForce(practice: string, file: LocalPractice | undefined): Definition | null {
  const shipped = catalogue().find(({ version }) => version.practice === practice);
  const definition = file?.definition ?? shipped?.version.definition;
  const on = file ? (file.enabled ?? true) : shipped?.startsOn;
  const runs = definition?.kinds.includes("commit_range") && definition.reviewedBy === "assay";
  return on && definition && runs ? definition : null;
}

const judgesAlike = (a: Definition, b: Definition): boolean =>
  reviewDigestOf(a) === reviewDigestOf(b) && a.group === b.group;

/** Two wordings cannot be ranked by reading them, so both are tried on the change. */
async function findsMore(
  api: ApiClient,
  change: LocalChange,
  practice: string,
  definitions: [Definition, Definition],
): Promise<boolean> {
  const work = await workOf(
    api,
    change,
    definitions.some(({ reads }) => reads.checkout),
  );
  const ranksOf = async (definition: Definition): Promise<number[]> => {
    const trial = { practices: [{ practice, definition }], work };
    const { observations } = await api.post<TrialOutcome>("/practice-trials", trial);
    return observations.flatMap(({ problems }) =>
      problems.map(({ severity }) => severityRank(severity)),
    );
  };
  const [one, other] = await Promise.all([ranksOf(definitions[0]), ranksOf(definitions[1])]);
  const [worst, otherWorst] = [Math.min(...one), Math.min(...other)];
  return worst === otherWorst ? one.length > other.length : worst < otherWorst;
}

/**
 * The working tree's practices, except where the change edits one and the base's is no less strict.
 * `edited` are the paths under `.assay` that the change touches.
 */
export async function stricterPractices(
  api: ApiClient,
  change: LocalChange,
  working: LocalPractice[],
  edited: string[],
): Promise<{ practices: LocalPractice[]; overruled: Overruled[] }> {
  const atBase = await practicesAtBase(change);
  const files = new Map(working.map((file) => [file.practice, file]));
  const known = new Set([...atBase, ...working].map(({ practice }) => practice));
  // Anything but a practice's own file may be a link that swaps the whole folder.
  const swapped = edited.some(
    (path) => path === ".assay" || (path.startsWith(folder) && !/\.(?:md|markdown)$/i.test(path)),
  );
  const touched = new Set(swapped ? known : edited.filter(isPracticeFile).map(slugOfFile));

  const overruled: Overruled[] = [];
  for (const practice of [...known].filter((slug) => touched.has(slug))) {
    const baseFile = atBase.find((file) => file.practice === practice);
    const before = inForce(practice, baseFile);
    const after = inForce(practice, files.get(practice));
    if (!before || (after && judgesAlike(before, after))) continue;
    if (after && (await findsMore(api, change, practice, [after, before]))) continue;

    if (baseFile) files.set(practice, baseFile);
    else files.delete(practice);
    const what = after
      ? "edits this practice, which then finds no more"
      : "turns this practice off";
    overruled.push({ practice, detail: `The change ${what}. It was run as the base has it.` });
  }
  return { practices: [...files.values()], overruled };
}
