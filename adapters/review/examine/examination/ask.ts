import pLimit from "p-limit";
import type { DiffFile } from "../../../../core/platform/diffs/diff.ts";
import { reviewLimits } from "../../../../core/platform/limits.ts";
import { type PartResult, withheld } from "../../../../core/review/examine/admission/conclude.ts";
import { reviewSchema } from "../../../../core/review/examine/prompts/answers.ts";
import { type Block, blocksOf, isCode } from "../../../../core/review/examine/prompts/blocks.ts";
import {
  type Asked,
  instructions,
  openingMessages,
} from "../../../../core/review/examine/prompts/prompt.ts";
import { halve, partsOf, roomForSources } from "../../../../core/review/examine/prompts/split.ts";
import type { PracticeResult } from "../../../../core/review/examine/review.ts";
import { recallMistakes } from "../../../../core/review/examine/rules/mistakes.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { Sources } from "../../../../core/review/examine/sources/sources.ts";
import { Context } from "./context.ts";
import { Dialogue, type Miss, roomOf } from "./dialogue.ts";
import { Examiner } from "./examiner.ts";
import { find, type Judgements } from "./exchange.ts";
import type { Host, Model } from "./host.ts";
import type { Calls, Question } from "./plan.ts";
import { refute, verified } from "./refute.ts";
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

/** Null if it reads no diff. */
function filesAsked(examiner: Examiner, question: Question): DiffFile[] | null {
  const carried = new Set(question.carried?.paths);
  return (
    examiner.view(question).sources.diff?.files.filter(({ path }) => !carried.has(path)) ?? null
  );
}

/** The sources and the files that the practices of one call read between them. */
function sourcesOf(
  examiner: Examiner,
  questions: Question[],
  { capture: { sources }, order }: Calls,
): Partial<Sources> {
  const views = questions.map((question) => examiner.view(question).sources);
  const declared: Partial<Sources> = Object.assign({}, ...views);
  if (!declared.diff || !sources.diff) return declared;

  const seen = new Set(questions.flatMap((question) => filesAsked(examiner, question) ?? []));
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
  // These are people's words under no name. In the stored plan, an erasure could not find them.
  const mistakes = recallMistakes(
    (await host.corrections?.()) ?? [],
    plan.calls.flat().map(({ practice }) => practice),
    capture,
  );
  const posed = questions.map((question): Posed => {
    const files = filesAsked(examiner, question);
    return {
      ...question,
      mistakes: mistakes.get(question.practice),
      paths: files && new Set(files.map(({ path }) => path)),
    };
  });
  const tier = questions[0]?.definition.tier ?? "standard";
  const shared = examiner.sharedView(posed);
  const tools = capture.checkout !== null && shared.reads.includes("checkout");
  const sources = sourcesOf(examiner, questions, plan);
  const sizes = await host.model(tier);
  const room = roomForSources(sizes, posed);
  const answerRoom = roomOf(sizes);
  const blocks = blocksOf(sources, countReaders(examiner, plan));
  const pathsIn = (part: Block[]): string[] => [
    ...new Set(part.filter(isCode).map(({ path }) => path)),
  ];

  const parts = partsOf(blocks, room);
  if (parts.length > reviewLimits.promptsPerPractice) {
    return posed.map(({ practice }) => withheld(practice, withholding("change_too_large")));
  }

  const asked = model.remembering?.() ?? model;
  const context = new Context(host, capture);
  const wholeWork = shared.sources.diff?.files.map(({ path }) => path) ?? pathsIn(blocks);
  const afterPush = posed.some(({ carried }) => carried);
  async function findAndRefute(portion: Portion, reader: Examiner): Promise<Judgements | Miss> {
    const framing = {
      wholeWork: portion.partial || afterPush ? wholeWork : null,
      brief: portion.shrunk.question > 0,
      tools,
    };
    const shown = await context.around(portion.blocks, portion.shrunk.sources > 0 ? 0 : room);
    const dialogue = new Dialogue(asked, reader, {
      system: instructions,
      messages: openingMessages(shown, portion.posed, framing),
      schema: reviewSchema(),
      tier,
      tools,
      room: answerRoom,
    });
    const found = await find(dialogue, reader, portion.posed, model.onRefusal);
    if (!(found instanceof Map)) return found;
    return verified(found, portion.posed, (claims) =>
      refute(host, asked, capture, claims, answerRoom),
    );
  }

  const limit = pLimit(promptsAtOnce);
  let toolsUsed = false;
  async function judge(portion: Portion): Promise<(PartResult & { practice: string })[]> {
    const reader = new Examiner(host, capture, "model");
    const ended = await limit(() => findAndRefute(portion, reader));
    toolsUsed ||= reader.usedCheckout;

    const next = ended instanceof Map ? [] : smaller(portion, ended);
    if (next.length > 0) return (await allEnded(next.map(judge))).flat();
    return portion.posed.map(({ practice, paths }) => ({
      practice,
      paths: pathsIn(portion.blocks).filter((path) => paths?.has(path) ?? true),
      consulted: [...reader.consulted],
      result:
        ended instanceof Map ? (ended.get(practice) ?? withholding("answer_unreadable")) : ended,
    }));
  }

  const whole = { posed, blocks, partial: false, shrunk: { question: 0, sources: 0 } };
  const judged = await allEnded(bySources(whole, parts).map(judge));
  const dependencies =
    plan.dependencies === "left_to_call" ? await context.dependencies() : plan.dependencies;
  return posed.map((question) => {
    const own = judged.flat().filter(({ practice }) => practice === question.practice);
    return examiner.conclude(question, own, {
      readElsewhere: toolsUsed || question.ledFromCheckout,
      dependencies,
      carried: question.carried,
    });
  });
}
