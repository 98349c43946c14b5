import { Dialogue, roomOf } from "../../../adapters/review/examine/examination/dialogue.ts";
import { Setback } from "../../../adapters/review/examine/examination/setback.ts";
import { matchingPaths } from "../../../core/platform/diffs/paths.ts";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { asSentence } from "../../../core/platform/wording.ts";
import { roleOf } from "../../../core/proof/files.ts";
import type { WrittenTest } from "../../../core/proof/findings/written.ts";
import { explain } from "../../../core/review/examine/admission/reasons.ts";
import {
  type Brief,
  briefMessage,
  type Draft,
  draftingInstructions,
  draftSchema,
  flawMessage,
  nearestFirst,
  readDraft,
} from "../../../core/review/reproduce/draft.ts";
import {
  type Flaw,
  type RanTest,
  type Sighting,
  sightingOf,
  type TestRun,
} from "../../../core/review/reproduce/judge.ts";
import { fieldsOf } from "../../platform/git.ts";
import { shellWords } from "../../platform/terminal.ts";
import type { Changed } from "../../proof/change.ts";
import { languageOf, type Package, packagesOf } from "../../proof/packages.ts";
import { lendModel } from "../examine/calls.ts";
import { openTree } from "../examine/checkout.ts";
import type { LocalModel } from "../examine/model.ts";
import type { Bench, Trial } from "./bench.ts";

/** The first, and two chances to mend it. */
const drafts = 3;
const sourceCharacters = 30_000;
/** Each costs calls to the model, and several runs. */
export const triedAtMost = 10;
export const pastLimit = `Only the first ${triedAtMost} are tried.`;

export interface Reproducing {
  /** The top of the repository. */
  folder: string;
  model: LocalModel;
  /** Globs of the paths that the model does not see. */
  ignore?: string[];
  signal?: AbortSignal;
  say?(line: string): void;
}

export interface Lines {
  path: string;
  startLine: number;
  endLine: number;
}

/** One file of code, with the package whose tool would test it. */
export class Subject {
  readonly bench: Bench;
  readonly at: Lines;
  readonly text: string;
  readonly home: Package;

  constructor(bench: Bench, at: Lines, text: string, home: Package) {
    this.bench = bench;
    this.at = at;
    this.text = text;
    this.home = home;
  }

  /** A string says why no test can be written for it. */
  static async at(bench: Bench, at: Lines): Promise<Subject | string> {
    const { path } = at;
    if (!languageOf(path) || roleOf(path) !== "code")
      return "Tests are written only for code in JavaScript, TypeScript, Python, Go, Rust or Java.";
    const [home] = packagesOf(bench.scratch.checkout, [{ path } as Changed]).packages;
    if (!home) return "No test tool was found for its file.";

    const text = await bench.scratch
      .git(["cat-file", "blob", `${bench.head}:${path}`])
      .catch(() => "");
    if (text === "" || text.includes("\ufffd") || text.length > reviewLimits.filePatchCharacters)
      return "Its file is gone, too large, or not UTF-8.";
    return new Subject(bench, at, text, home);
  }

  run(files: Trial["files"], select: Trial["select"], watched?: Lines): Promise<TestRun> {
    const { tool, folder } = this.home;
    return this.bench.run({ tool: tool.name, folder, files, select, watched });
  }

  /** The draft, against this text of the file. */
  async sight({ path, text }: Draft, code: string): Promise<Sighting> {
    return sightingOf(
      await this.run({ [this.at.path]: code, [path]: text }, { files: [path] }),
      path,
    );
  }

  /** The draft against the file as it is, which it must be seen to run. */
  async sightAtHead({ path, text }: Draft): Promise<Sighting> {
    const files = { [this.at.path]: this.text, [path]: text };
    const run = await this.run(files, { files: [path] }, this.at);
    const sighting = sightingOf(run, path);
    if ("flaw" in sighting || run.ranWatched !== false) return sighting;
    const said = "failed" in sighting ? sighting.failed[0].message : undefined;
    return { flaw: "The test runs none of the file's code.", said };
  }

  written({ path, text }: Draft, failed: RanTest): WrittenTest {
    const { folder } = this.home;
    const command = this.bench.quote(failed.command, 1000);
    return {
      path,
      text,
      command: folder ? `cd ${shellWords([folder])} && ${command}` : command,
      failure: this.bench.quote(failed.message ?? failed.name, 300),
    };
  }
}

async function briefOf(subject: Subject, { model, ignore = [] }: Reproducing, asked: Asked) {
  const { bench, at, text, home } = subject;
  const { scratch, head } = bench;
  const paths = fieldsOf(await scratch.git(["ls-tree", "-r", "-z", "--name-only", head]));
  const fits = (path: string): boolean =>
    languageOf(path) === languageOf(at.path) &&
    (!home.folder || path.startsWith(`${home.folder}/`));
  const isIgnored = matchingPaths(ignore);
  const tests = nearestFirst(
    at.path,
    paths.filter((path) => fits(path) && roleOf(path) === "test" && !isIgnored(path)),
  );
  const diff = ["--literal-pathspecs", "diff-tree", "-r", "--patch", `${asked.base}`, head];

  const brief: Brief = {
    question: asked.question,
    // Before it is cut, since part of a credential is no longer known for one.
    code: { path: at.path, text: mask(text), line: at.startLine },
    patch: asked.base ? mask(await scratch.git([...diff, "--", at.path])) : "",
    tool: { name: home.tool.name, folder: home.folder },
    tests,
    nearby: tests[0] ? mask(await scratch.git(["cat-file", "blob", `${head}:${tests[0]}`])) : null,
    characters: Math.min(sourceCharacters, model.contextTokens - model.maxOutputTokens),
  };
  // A path below a link or a file is taken too.
  const isFree = (path: string): boolean =>
    fits(path) &&
    !paths.some((taken) => `${path}/`.toLowerCase().startsWith(`${taken.toLowerCase()}/`));
  return { brief, isFree };
}

interface Asked {
  question: Brief["question"];
  /** What to show the file's change against. */
  base?: string;
}

/** Has the model write a test until `judge` finds no flaw in it. A string says why none came of it. */
export async function writeTest<Settled extends object>(
  subject: Subject,
  setting: Reproducing,
  asked: Asked,
  judge: (draft: Draft) => Promise<Settled | Flaw>,
): Promise<Settled | string> {
  const { folder, model, ignore = [] } = setting;
  const { bench, at, text } = subject;
  const { brief, isFree } = await briefOf(subject, setting, asked);
  // Uncommitted work is not in the repository's own objects.
  const checkout = () =>
    openTree(folder, bench.head, ignore).catch(() => openTree(folder, "HEAD", ignore));
  const dialogue = new Dialogue(
    lendModel(model, `reproduce ${at.path}`, []),
    { checkout },
    {
      system: draftingInstructions,
      messages: [briefMessage(brief)],
      schema: draftSchema(),
      tier: "standard",
      tools: true,
      room: roomOf(model),
    },
  );

  let flaw: Flaw | undefined;
  for (let count = 0; count < drafts && !flaw?.final; count++) {
    const told = flaw && flawMessage({ ...flaw, said: flaw.said && bench.quote(flaw.said, 2000) });
    const answer = await dialogue.answer(told).catch((error: unknown) => {
      if (error instanceof Setback) return error.stop;
      throw error;
    });
    if (typeof answer !== "string")
      return `The model gave no test: ${answer.detail ?? explain(answer.reason).sentence}`;

    const draft = readDraft(answer, { path: at.path, text, line: at.startLine }, isFree);
    const judged = "flaw" in draft ? draft : await judge(draft);
    if (!("flaw" in judged)) return judged;
    flaw = judged;
  }
  return [flaw?.flaw, flaw?.said && asSentence(bench.quote(flaw.said, 300))]
    .filter(Boolean)
    .join(" ");
}
