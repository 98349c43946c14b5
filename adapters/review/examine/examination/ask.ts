import pLimit from "p-limit";
import { defaultOutputTokens } from "../../../../core/models/model.ts";
import { reviewLimits } from "../../../../core/platform/limits.ts";
import { type PartResult, withheld } from "../../../../core/review/examine/admission/conclude.ts";
import {
  type Block,
  blocksOf,
  isCode,
  widened,
} from "../../../../core/review/examine/prompts/blocks.ts";
import { type Asked, openingMessages } from "../../../../core/review/examine/prompts/prompt.ts";
import {
  halve,
  roomForSources,
  splitBlocks,
} from "../../../../core/review/examine/prompts/split.ts";
import type { PracticeResult } from "../../../../core/review/examine/review.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { Sources } from "../../../../core/review/examine/sources/sources.ts";
import { Examiner } from "./examiner.ts";
import { Exchange, type Miss } from "./exchange.ts";
import type { Host, Model } from "./host.ts";
import type { Calls, Question } from "./plan.ts";
import { allEnded } from "./setback.ts";

type Posed = Question & Asked;

/** Some practices, and the part of the work that one prompt shows them. */
interface Portion {
  posed: Posed[];
  blocks: Block[];
  partial: boolean;
  /** How often each has been made smaller on the way here. */
  shrunk: { question: number; sources: number };
}

const shrinksAtMost = { question: 2, sources: 4 };
const promptsAtOnce = 3;

function concerns({ paths }: Posed, blocks: Block[], wordsRepeat: boolean): boolean {
  if (!paths?.size) return true;
  const code = blocks.filter(isCode);
  const wordsOfItsOwn = code.length < blocks.length && !wordsRepeat;
  return wordsOfItsOwn || code.some(({ path }) => paths.has(path));
}

function bySources(portion: Portion, parts: Block[][]): Portion[] {
  if (parts.length === 1) return [portion];

  const words = portion.blocks.filter((block) => !isCode(block));
  const wordsRepeat = parts.every((part) => words.every((block) => part.includes(block)));
  return parts
    .map((blocks) => {
      const posed = portion.posed.filter((each) => concerns(each, blocks, wordsRepeat));
      return { ...portion, blocks, posed, partial: true };
    })
    .filter(({ posed }) => posed.length > 0);
}

/** What to ask after a miss: fewer practices, else less of the work, else the same more briefly. */
function smaller(before: Portion, { shrink }: Miss): Portion[] {
  if (!shrink || before.shrunk[shrink] >= shrinksAtMost[shrink]) return [];

  const portion = { ...before, shrunk: { ...before.shrunk, [shrink]: before.shrunk[shrink] + 1 } };
  const { posed, blocks } = portion;
  const middle = Math.ceil(posed.length / 2);
  const byPractices = [posed.slice(0, middle), posed.slice(middle)].map((half) => ({
    ...portion,
    posed: half,
  }));
  if (shrink === "question" && posed.length > 1) return byPractices;

  const halves = halve(blocks);
  if (halves.length > 1) return bySources(portion, halves);
  if (posed.length > 1) return byPractices;
  return shrink === "question" && before.shrunk.question === 0 ? [portion] : [];
}

/** Practices in one call read the same kinds of source, and between them, these files. */
function sourcesOf(
  examiner: Examiner,
  questions: Question[],
  { capture: { sources }, order }: Calls,
): Partial<Sources> {
  const views = questions.map((question) => examiner.view(question).sources);
  const [declared = {}] = views;
  if (!declared.diff || !sources.diff) return declared;

  const seen = new Set(views.flatMap(({ diff }) => diff?.files ?? []));
  const ranks = new Map(order?.map((path, rank) => [path, rank]));
  const files = sources.diff.files
    .filter((file) => seen.has(file))
    .sort((a, b) => (ranks.get(a.path) ?? 0) - (ranks.get(b.path) ?? 0));
  return { ...declared, diff: { ...sources.diff, files } };
}

function countReaders(examiner: Examiner, plan: Calls): Map<string, number> {
  const readers = new Map<string, number>();
  for (const { path } of plan.calls.flatMap(
    (call) => sourcesOf(examiner, call, plan).diff?.files ?? [],
  )) {
    readers.set(path, (readers.get(path) ?? 0) + 1);
  }
  return readers;
}

/** Ends the practices of one planned call, in as many prompts as the work takes. */
export async function askModel(
  host: Host,
  model: Model,
  plan: Calls,
  index: number,
): Promise<PracticeResult[]> {
  const { capture } = plan;
  const questions = plan.calls[index] ?? [];
  const examiner = new Examiner(host, capture, "model");
  const posed = questions.map((question): Posed => {
    const { diff } = examiner.view(question).sources;
    return { ...question, paths: diff ? new Set(diff.files.map(({ path }) => path)) : null };
  });
  const { tier = "standard", reads } = questions[0]?.definition ?? {};
  const tools = Boolean(reads?.checkout && capture.checkout);
  const sources = sourcesOf(examiner, questions, plan);
  const sizes = await host.model(tier);
  const room = roomForSources(sizes, posed);
  const answerRoom = { sizes, outputTokens: sizes?.maxOutputTokens ?? defaultOutputTokens };
  const patches = blocksOf(sources, countReaders(examiner, plan));
  const blocks = widened(patches, sources.diff?.files ?? [], room);
  const pathsIn = (part: Block[]): string[] => [
    ...new Set(part.filter(isCode).map(({ path }) => path)),
  ];

  const parts = splitBlocks(blocks, room);
  if (parts.length > reviewLimits.promptsPerPractice) {
    return posed.map(({ practice }) => withheld(practice, withholding("change_too_large")));
  }

  const asked = (parts.length > 1 && model.remembering?.()) || model;
  const limit = pLimit(promptsAtOnce);
  async function judge(portion: Portion): Promise<(PartResult & { practice: string })[]> {
    const framing = {
      wholeWork: portion.partial ? pathsIn(blocks) : null,
      brief: portion.shrunk.question > 0,
      tools,
    };
    const messages = openingMessages(portion.blocks, portion.posed, framing);
    const ended = await limit(() =>
      new Exchange(asked, examiner, { messages, tier, tools, room: answerRoom }).run(portion.posed),
    );

    const next = ended instanceof Map ? [] : smaller(portion, ended);
    if (next.length > 0) return (await allEnded(next.map(judge))).flat();
    return portion.posed.map(({ practice, paths }) => ({
      practice,
      paths: pathsIn(portion.blocks).filter((path) => paths?.has(path) ?? true),
      result:
        ended instanceof Map ? (ended.get(practice) ?? withholding("answer_unreadable")) : ended,
    }));
  }

  const whole = { posed, blocks, partial: false, shrunk: { question: 0, sources: 0 } };
  const judged = await allEnded(bySources(whole, parts).map(judge));
  return posed.map((question) => {
    const own = judged.flat().filter(({ practice }) => practice === question.practice);
    return examiner.conclude(question, own, question.ledFromCheckout);
  });
}
