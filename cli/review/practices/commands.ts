import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { canonicalJson } from "../../../core/platform/digest.ts";
import { catalogueVersion } from "../../../core/review/practices/catalogue/catalogue.ts";
import type { Definition } from "../../../core/review/practices/definition.ts";
import { writePracticeFile } from "../../../core/review/practices/markdown.ts";
import { type ResolvedPractice, resolvePractices } from "../../../core/review/practices/resolve.ts";
import { practicesToTry, type TrialOutcome } from "../../../core/review/practices/trial.ts";
import { type ClientOptions, clientFor } from "../../platform/client/command.ts";
import { CliError, printJson, printTable } from "../../platform/terminal.ts";
import { type ChangeOptions, readChange } from "../examine/change.ts";
import { localWork, tryHere, unlessRefused } from "../examine/host.ts";
import { localModel } from "../examine/model.ts";
import { exitCodeOf, reportText } from "../examine/report.ts";
import {
  type LocalPractice,
  practicesFolder,
  readLocalPractice,
  readPracticeFolder,
} from "./files.ts";
import { listPractices, pushPractices } from "./remote.ts";

export async function practicesFor(options: PracticeOptions): Promise<ResolvedPractice[]> {
  if (!options.catalogue) return listPractices(clientFor(options), options.project);

  const { catalogue } = await import("../../../core/review/practices/catalogue/catalogue.ts");
  return resolvePractices(catalogue(), []);
}

function judgeOf({ reviewedBy, script }: Definition): string {
  if (reviewedBy !== "assay") return reviewedBy;
  return script ? "script" : "model";
}

export async function list(options: PracticeOptions): Promise<void> {
  const practices = await practicesFor(options);
  if (options.json) return printJson(practices);

  const rows = practices
    .toSorted((a, b) => a.group.localeCompare(b.group, "en"))
    .map(({ practice, group, enabled, definedBy, catalogueUpdated, definition }) => ({
      practice,
      group,
      state: enabled ? "on" : "off",
      by: judgeOf(definition),
      from: catalogueUpdated ? `${definedBy} (the catalogue has changed)` : definedBy,
      title: definition.title,
    }));
  printTable(rows, "No practices.");
}

export interface PracticeOptions extends ClientOptions, ChangeOptions {
  project?: string;
  catalogue?: boolean;
  dir?: string;
  force?: boolean;
  item?: string;
}

function holdsOtherwise(local: LocalPractice, { definition, enabled }: ResolvedPractice): boolean {
  const sameText = canonicalJson(local.definition ?? definition) === canonicalJson(definition);
  return !sameText || (local.enabled ?? true) !== enabled;
}

/** With no slugs: what was chosen on the server, since a copy of the catalogue would go stale. */
export async function pull(slugs: string[], options: PracticeOptions): Promise<void> {
  const { dir = practicesFolder, force } = options;
  const all = await practicesFor(options);
  const unknown = slugs.find((name) => !all.some(({ practice }) => practice === name));
  if (unknown) throw new CliError(`No practice "${unknown}". See \`assay practices list\`.`);

  const held = existsSync(dir) ? readPracticeFolder(dir) : [];
  const writes = all.flatMap((one) => {
    const { practice, definition, enabled, definedBy, enabledBy } = one;
    const local = held.find((file) => file.practice === practice);
    const named = slugs.length > 0 ? slugs.includes(practice) : options.catalogue;
    const whole = named || definedBy !== "catalogue";
    const wanted = slugs.length > 0 ? named : whole || local || enabledBy !== "catalogue";
    const clashes = local && holdsOtherwise(local, one);
    const current = local && !clashes && (local.definition || !whole);
    if (!wanted || current) return [];

    const text = whole ? writePracticeFile(definition, enabled) : `---\nenabled: ${enabled}\n---\n`;
    return { path: local?.path ?? join(dir, `${practice}.md`), text, clashes };
  });

  const atRisk = writes.filter(({ clashes }) => clashes).map(({ path }) => path);
  if (atRisk.length > 0 && !force) {
    const advice = "Push them, or overwrite them with --force.";
    throw new CliError(`These differ from what would be pulled: ${atRisk.join(", ")}. ${advice}`);
  }

  mkdirSync(dir, { recursive: true });
  for (const { path, text } of writes) writeFileSync(path, text);
  const written = writes.map(({ path }) => ({ written: path }));
  if (options.json) printJson(written);
  else printTable(written, "Nothing to write. Name a practice to pull it for editing.");
}

export async function push(paths: string[], options: PracticeOptions): Promise<void> {
  const { dir = practicesFolder, project } = options;
  const files = paths.length > 0 ? paths.map(readLocalPractice) : readPracticeFolder(dir);
  const pushed = await pushPractices(clientFor(options), files, project);
  if (options.json) printJson(pushed);
  else
    printTable(
      pushed.map((row) => ({ ...row })),
      "The server already has all of this.",
    );
}

function draftOf(name: string): { practice: string; definition?: Definition } {
  if (!/[./\\]/.test(name) && !existsSync(name)) return { practice: name };
  const { practice, definition } = readLocalPractice(name);
  return { practice, definition: definition ?? undefined };
}

async function tryOnCommits(
  draft: ReturnType<typeof draftOf>,
  range: string | undefined,
  options: PracticeOptions,
): Promise<TrialOutcome> {
  const change = await readChange(range, options);
  const definition = draft.definition ?? catalogueVersion(draft.practice)?.definition;
  // Local commits stand in for the pull request that they would become.
  const kind = definition?.kinds.includes("pull_request") ? "pull_request" : "commit_range";
  const practices = unlessRefused(practicesToTry([draft], catalogueVersion, kind));
  const work = await localWork(change);
  return tryHere({ ...work, record: { ...work.record, kind } }, practices, {
    model: await localModel(),
  });
}

export async function tryDraft(
  name: string,
  range: string | undefined,
  options: PracticeOptions,
): Promise<void> {
  const { item, staged } = options;
  if (item && (range || staged)) throw new CliError("Give --item or local commits, not both.");

  const draft = draftOf(name);
  const outcome = item
    ? await clientFor(options).post<TrialOutcome>("/practice-trials", { practices: [draft], item })
    : await tryOnCommits(draft, range, options);

  const [observed] = outcome.observations;
  const ending = observed
    ? `${observed.outcome.replaceAll("_", " ")}. ${observed.summary}`
    : "withheld.";
  if (options.json) printJson(outcome);
  else console.log(reportText(`Trial of ${draft.practice}: ${ending}`, outcome));
  process.exitCode = observed ? exitCodeOf(outcome, "trivial") : 2;
}
