import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { newId } from "../../../adapters/platform/ids.ts";
import { Setback } from "../../../adapters/review/examine/examination/setback.ts";
import { withoutThought } from "../../../core/models/reply.ts";
import { denseBytesPerToken } from "../../../core/models/size.ts";
import { reviewLimits } from "../../../core/platform/limits.ts";
import { counted } from "../../../core/platform/wording.ts";
import { explain } from "../../../core/review/examine/admission/reasons.ts";
import { gatherRules } from "../../../core/review/examine/rules/gather.ts";
import { catalogue } from "../../../core/review/practices/catalogue/catalogue.ts";
import {
  type Draft,
  draftPrompt,
  draftsBySection,
  readDrafts,
  type Saying,
  sayingsIn,
  sourceLine,
} from "../../../core/review/practices/drafts.ts";
import { isPracticeFile, slugOfFile } from "../../../core/review/practices/folder.ts";
import { writePracticeFile } from "../../../core/review/practices/markdown.ts";
import { locate } from "../../platform/git.ts";
import { CliError, printable, printJson, printTable } from "../../platform/terminal.ts";
import { lendModel } from "../examine/calls.ts";
import { type LocalModel, localModel } from "../examine/model.ts";
import { commitReader } from "../examine/rules.ts";
import { practicesFolder } from "./files.ts";
import { forgeAt, pastComments } from "./past-comments.ts";

export interface DraftOptions {
  repo: string;
  dir?: string;
  comments?: string;
  forge?: string;
  pulls: number;
  json?: boolean;
}

/** A review reads the rules of a few folders, and this those of all. */
const filesAtMost = 200;

const warn = (text: string): void => console.error(printable(text));

async function writtenRules(folder: string, commit: string): Promise<Saying[]> {
  const reader = await commitReader(folder, commit);
  const paths = (await reader.list([])).entries.map(({ path }) => path);
  const own = paths.filter((path) => !/(?:^|\/)(?:node_modules|vendor|third_party)\//.test(path));
  const { files, unread } = await gatherRules(reader, own, () => false, filesAtMost);
  for (const { path, reason } of unread) warn(`${path}: ${explain(reason).sentence}`);
  return files.flatMap(sayingsIn);
}

/** The first of them that fit, with the characters that they take. */
function within(sayings: Saying[], room: number): { kept: Saying[]; size: number } {
  const kept: Saying[] = [];
  let size = 0;
  for (const saying of sayings) {
    const length = sourceLine(saying, kept.length).length + 1;
    if (size + length > room) break;
    size += length;
    kept.push(saying);
  }
  return { kept, size };
}

async function askModel(
  model: LocalModel,
  { rules, comments }: Record<"rules" | "comments", Saying[]>,
  existing: string[],
): Promise<Draft[]> {
  const fits = ((model.contextTokens - model.maxOutputTokens) * denseBytesPerToken) / 2;
  const room = Math.min(fits, reviewLimits.promptSourceCharacters);
  // Each kind gets half of the room, and what the other leaves.
  const written = within(rules, room - within(comments, room / 2).size);
  const sayings = [...written.kept, ...within(comments, room - written.size).kept];
  const left = rules.length + comments.length - sayings.length;
  if (left > 0) warn(`${counted(left, "source")} did not fit the prompt, and went unread.`);

  const prompt = draftPrompt(sayings, existing, model.maxOutputTokens);
  const result = await lendModel(model, newId("try"), [])
    .call(prompt, "standard")
    .catch((error: unknown) => {
      throw error instanceof Setback ? new CliError(error.message) : error;
    });
  if (!("text" in result)) throw new CliError(`The model gave no answer: ${result.detail}`);
  if (result.status === "truncated") {
    throw new CliError("The model's answer was cut off. Raise ASSAY_MODEL_MAX_OUTPUT_TOKENS.");
  }

  const read = readDrafts(withoutThought(result.text), sayings);
  if (!read) throw new CliError("The model gave no answer that could be read.");
  if (read.refused > 0)
    warn(`Left out as malformed or unfounded: ${counted(read.refused, "proposal")}.`);
  return read.drafts;
}

function slugsIn(dir: string): string[] {
  const names = existsSync(dir) ? readdirSync(dir, { recursive: true, encoding: "utf8" }) : [];
  return names.filter(isPracticeFile).map(slugOfFile);
}

/** Writes proposals as practice files that are turned off. No file that is there is touched. */
export async function draft(options: DraftOptions): Promise<void> {
  const model = await localModel();
  if (options.comments && !model) {
    throw new CliError(
      "Drafting from comments needs a model. Set ASSAY_MODEL_BASE_URL and ASSAY_MODEL_NAME.",
    );
  }
  const { folder, commits } = await locate(options.repo, "HEAD");
  const rules = commits[0] ? await writtenRules(folder, commits[0]) : [];
  const comments = options.comments
    ? await pastComments(await forgeAt(options.comments, options.forge), options.pulls)
    : [];

  const { dir = join(folder, practicesFolder) } = options;
  const held = slugsIn(dir);
  const existing = [
    ...held,
    ...catalogue().flatMap((one) => (one.startsOn ? one.version.practice : [])),
  ];
  const asks = model && rules.length + comments.length > 0;
  const drafts = asks
    ? await askModel(model, { rules, comments }, existing)
    : draftsBySection(rules);

  // Under a slug of the catalogue's, a draft would turn that practice off.
  const taken = new Set(catalogue().map(({ version }) => version.practice));
  const rows = drafts.map(({ practice, definition, sources }) => {
    let slug = practice;
    for (let count = 2; taken.has(slug); count++) slug = `${practice}-${count}`;
    taken.add(slug);

    const path = join(dir, `${slug}.md`);
    const written = !held.includes(slug);
    if (written) {
      mkdirSync(dir, { recursive: true });
      writeFileSync(path, writePracticeFile(definition, false), { flag: "wx" });
    }
    return { practice: slug, path, written, sources };
  });

  if (options.json) return printJson(rows);
  const unrecognised =
    !model && rules.length > 0 ? " No model is set, so only plain orders were looked for." : "";
  printTable(
    rows.map(({ path, written, sources }) => ({
      file: path,
      state: written ? "drafted" : "already there",
      sources: sources.length,
    })),
    `Nothing to propose from ${counted(rules.length, "paragraph")} of rules and ${counted(comments.length, "comment")}.${unrecognised}`,
  );
  if (rows.some(({ written }) => written)) {
    console.log("\nEach draft is off. Set `enabled: true` to keep one, or delete its file.");
  }
}
