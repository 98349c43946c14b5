import { existsSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { newId } from "../../../adapters/platform/ids.ts";
import { loadingFaultWith } from "../../../adapters/review/examine/scripts/runner.ts";
import { canonicalJson } from "../../../core/platform/digest.ts";
import { practiceLimits } from "../../../core/platform/limits.ts";
import { severityRank } from "../../../core/review/examine/observation.ts";
import { catalogue, catalogueVersion } from "../../../core/review/practices/catalogue/catalogue.ts";
import {
  type Definition,
  reviewDigestOf,
  versionOf,
} from "../../../core/review/practices/definition.ts";
import {
  isPracticeFile,
  practicesPath,
  slugOfFile,
} from "../../../core/review/practices/folder.ts";
import type { PracticeChoice } from "../../../core/review/practices/resolve.ts";
import { filesUnder, readBlobs } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";
import {
  type LocalPractice,
  practiceFrom,
  practicesFolder,
  readPracticeFolder,
  refuseUndefined,
} from "../practices/files.ts";
import { changedUnder, type LocalChange } from "./change.ts";
import { installedQuickJs, type LocalWork, type Setting, tryHere } from "./host.ts";

/** A practice that the change weakens, and that is run as the base has it. */
export interface Overruled {
  practice: string;
  detail: string;
}

/** Where the links among the practices lead within the repository, by each link's own path. */
function linksAmong({ folder }: LocalChange, paths: string[]): Map<string, string> {
  const inGit = (from: string, path: string): string => relative(from, path).replaceAll(sep, "/");
  const top = realpathSync(folder);
  const pairs = paths.map((path) => [inGit(folder, path), inGit(top, realpathSync(path))] as const);
  return new Map(pairs.filter(([path, real]) => path !== real && !real.startsWith("../")));
}

/** A file that the base itself could not have run decides nothing. */
async function practicesAtBase(
  change: LocalChange,
  links: Map<string, string>,
): Promise<LocalPractice[]> {
  const home = links.get(practicesPath) ?? practicesPath;
  const listed = (await filesUnder(change.folder, change.base, home)).filter(isPracticeFile);
  const names = new Map(listed.map((path) => [links.get(path) ?? path, path]));
  const paths = [...names.keys()];
  const limits = { each: practiceLimits.fileBytes, all: 16 * practiceLimits.fileBytes };
  return [...(await readBlobs(change.folder, change.base, paths, limits))].flatMap(
    ([path, bytes]) => {
      try {
        return practiceFrom(names.get(path) ?? path, bytes);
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

/**
 * Two wordings cannot be ranked by reading them, so both are tried on the change. The first must
 * find all that the other does, or a change could trade its real problem for two harmless ones.
 */
async function findsMore(
  work: LocalWork,
  setting: Setting,
  practice: string,
  definitions: [Definition, Definition],
): Promise<boolean> {
  const problemsBy = async (definition: Definition) => {
    const { observations } = await tryHere(work, [{ practice, definition }], setting);
    return observations.flatMap(({ problems }) =>
      problems.map(({ severity, citations: [place] }) => ({
        rank: severityRank(severity),
        place: `${place?.path}:${place?.startLine}`,
      })),
    );
  };
  const [one, other] = await Promise.all([problemsBy(definitions[0]), problemsBy(definitions[1])]);
  const covers = (found: typeof one, others: typeof one): boolean =>
    others.every(({ place, rank }) => found.some((own) => own.place === place && own.rank <= rank));
  return covers(one, other) && !covers(other, one);
}

/**
 * The working tree's practices, except where the change edits one and the base's is no less strict.
 * `edited` are the paths under `.assay` that the change touches, itself or through one of `links`.
 */
async function stricterPractices(
  change: LocalChange,
  working: LocalPractice[],
  { edited, links }: { edited: string[]; links: Map<string, string> },
  work: LocalWork,
  setting: Setting,
): Promise<{ practices: LocalPractice[]; overruled: Overruled[] }> {
  const atBase = await practicesAtBase(change, links);
  const files = new Map(working.map((file) => [file.practice, file]));
  const known = new Set([...atBase, ...working].map(({ practice }) => practice));
  // Anything but a practice's own file may be a link that swaps the whole folder.
  const swapped = edited.some(
    (path) =>
      path === ".assay" || (path.startsWith(practicesPath) && !/\.(?:md|markdown)$/i.test(path)),
  );
  const touched = new Set(swapped ? known : edited.filter(isPracticeFile).map(slugOfFile));

  const overruled: Overruled[] = [];
  for (const practice of [...known].filter((slug) => touched.has(slug))) {
    const baseFile = atBase.find((file) => file.practice === practice);
    const before = inForce(practice, baseFile);
    const after = inForce(practice, files.get(practice));
    if (!before || (after && judgesAlike(before, after))) continue;
    if (after && (await findsMore(work, setting, practice, [after, before]))) continue;

    if (baseFile) files.set(practice, baseFile);
    else files.delete(practice);
    const what = after
      ? "edits this practice, which then finds no more"
      : "turns this practice off";
    overruled.push({ practice, detail: `The change ${what}. It was run as the base has it.` });
  }
  return { practices: [...files.values()], overruled };
}

/** A file that defines a practice and says nothing of `enabled` means it to be on. */
async function choiceOf({
  practice,
  path,
  definition,
  enabled,
}: LocalPractice): Promise<PracticeChoice> {
  const fault = definition?.script && (await loadingFaultWith(installedQuickJs, definition.script));
  if (fault) throw new CliError(`${path}: definition.script: ${fault} (invalid_request)`);

  const shipped = catalogueVersion(practice);
  const edited = definition && canonicalJson(definition) !== canonicalJson(shipped?.definition);
  return {
    practice,
    projectId: null,
    enabled: enabled ?? (definition ? true : null),
    version: edited ? versionOf(practice, newId("pv"), definition) : null,
    catalogueVersionId: shipped?.versionId ?? null,
  };
}

/** What a repository's `.assay/practices/` chooses for this change, as a workspace would. */
export async function ownPractices(
  change: LocalChange,
  edited: string[],
  work: LocalWork,
  setting: Setting,
): Promise<{ choices: PracticeChoice[]; overruled: Overruled[] }> {
  const kept = join(change.folder, practicesFolder);
  const working = existsSync(kept) ? readPracticeFolder(kept) : [];
  const links = linksAmong(
    change,
    existsSync(kept) ? [kept, ...working.map(({ path }) => path)] : [],
  );
  const touched = [...edited];
  for (const [path, real] of links) {
    if ((await changedUnder(change, real)).length > 0) touched.push(path);
  }
  const { practices, overruled } =
    touched.length > 0
      ? await stricterPractices(change, working, { edited: touched, links }, work, setting)
      : { practices: working, overruled: [] };

  refuseUndefined(practices, (practice) => catalogueVersion(practice) !== undefined);
  const own = practices.filter(({ practice }) => !catalogueVersion(practice));
  const surplus = own[practiceLimits.ownPractices];
  if (surplus) {
    const detail = `A workspace has at most ${practiceLimits.ownPractices} practices of its own.`;
    throw new CliError(`${surplus.path}: ${detail} (too_many_practices)`);
  }

  const choices: PracticeChoice[] = [];
  for (const file of practices) choices.push(await choiceOf(file));
  return { choices: choices.sort((a, b) => (a.practice < b.practice ? -1 : 1)), overruled };
}
