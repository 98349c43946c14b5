import { reviewLimits } from "../../../../core/platform/limits.ts";
import { isWithholding, prose } from "../../../../core/review/examine/admission/admit.ts";
import { isShortfall } from "../../../../core/review/examine/admission/reasons.ts";
import { type Ruling, withRulings } from "../../../../core/review/examine/admission/rulings.ts";
import { type Block, blocksOf, sizeOf } from "../../../../core/review/examine/prompts/blocks.ts";
import {
  type Claim,
  readRuling,
  refutationSchema,
  refutingInstructions,
  refutingMessages,
  unsettledMessage,
} from "../../../../core/review/examine/prompts/refutation.ts";
import { roomForSources, splitBlocks } from "../../../../core/review/examine/prompts/split.ts";
import type { Capture } from "../../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import type { View } from "../../../../core/review/examine/sources/view.ts";
import { Context } from "./context.ts";
import { Dialogue, type Miss, type Room, roomOf } from "./dialogue.ts";
import { Examiner } from "./examiner.ts";
import type { Judgements } from "./exchange.ts";
import type { Host, Model } from "./host.ts";
import type { Question } from "./plan.ts";

const linesAround = 40;

/** Claims in one part share much of their code, so each past the second adds little. */
function charactersFor({ length }: Claim[]): number {
  return Math.min(12_000 * length, Math.max(24_000, 3000 * length));
}

/** A passage whole if it is short, and otherwise the lines of it that are near a claim's. */
function excerpt(block: Block, claims: Claim[], room: number): Block[] {
  const cited = claims
    .flatMap(({ problem }) => problem.citations)
    .filter(({ source, path }) => source === block.source && path === block.path);
  if (sizeOf([block]) <= room) return [block];

  const lines = block.lines.filter((line) => {
    const number = Number.parseInt(line, 10);
    return cited.some(
      ({ startLine, endLine }) =>
        number >= startLine - linesAround && number <= endLine + linesAround,
    );
  });
  return lines.length > 0 ? [{ ...block, lines }] : [];
}

/** The code around the claims, and the words that their practices read. */
async function shownFor(
  claims: Claim[],
  view: View,
  context: Context,
  characters: number,
): Promise<Block[]> {
  const { diff, ...passages } = view.sources;
  const words = blocksOf(passages).flatMap((block) => excerpt(block, claims, characters / 4));
  const inCode = claims
    .flatMap(({ problem }) => problem.citations)
    .filter(({ source }) => source === "diff" || source === "checkout");
  if (inCode.length === 0)
    return [...(splitBlocks(blocksOf({ diff }), characters)[0] ?? []), ...words];

  const left = Math.max(characters / 2, characters - sizeOf(words));
  return [...(await context.aroundClaim(inCode, left)), ...words];
}

/** A budget that ran out keeps its own reason, by which a scan knows to resume. */
function unsettled(miss?: Miss): Ruling {
  const failure =
    miss && !isShortfall(miss.reason)
      ? withholding(miss.reason, miss.detail)
      : withholding("refutation_failed", miss?.detail);
  return { verdict: "unsettled", failure };
}

/** One call about some claims. If it or its answer is too large, they are asked in halves. */
async function rule(
  host: Host,
  model: Model,
  capture: Capture,
  claims: Claim[],
  room: Room,
): Promise<Ruling[]> {
  const examiner = new Examiner(host, capture, "model");
  const view = examiner.sharedView(claims);
  const characters = Math.min(roomForSources(room.sizes, claims), charactersFor(claims));
  const blocks = await shownFor(claims, view, new Context(host, capture), characters);

  const tools = view.reads.includes("checkout") && capture.checkout !== null;
  const paths = view.sources.diff?.files.map(({ path }) => path) ?? [];
  const dialogue = new Dialogue(model, examiner, {
    system: refutingInstructions,
    messages: refutingMessages(blocks, claims, { paths, tools }),
    schema: refutationSchema(),
    tier: claims[0]?.definition.tier ?? "standard",
    tools,
    room,
  });

  async function rulingIn(answer: string, index: number): Promise<Ruling | null> {
    const proposed = readRuling(answer, index + 1);
    if (proposed?.verdict !== "refuted") return proposed;
    const evidence = await examiner.evidence(proposed.citations, view);
    if (evidence.length === 0) return null;
    return { verdict: "refuted", reason: prose(proposed.reason), evidence };
  }

  const answer = await dialogue.answer();
  if (typeof answer !== "string") {
    if (!answer.shrink || claims.length === 1) return claims.map(() => unsettled(answer));
    const middle = Math.ceil(claims.length / 2);
    return [
      ...(await rule(host, model, capture, claims.slice(0, middle), room)),
      ...(await rule(host, model, capture, claims.slice(middle), room)),
    ];
  }

  const rulings = await Promise.all(claims.map((_, index) => rulingIn(answer, index)));
  const open = rulings.flatMap((ruling, index) => (ruling ? [] : index));
  const again =
    open.length > 0 && (await dialogue.answer(unsettledMessage(open.map((at) => at + 1))));
  if (typeof again === "string") {
    for (const index of open) rulings[index] = await rulingIn(again, index);
  }
  return rulings.map((ruling) => ruling ?? unsettled());
}

/** Tries to refute each claim, in a call that knows nothing of how it was found. */
export async function refute(
  host: Host,
  model: Model,
  capture: Capture,
  claims: Claim[],
  known?: Room,
): Promise<Ruling[]> {
  const room = known ?? roomOf(await host.model(claims[0]?.definition.tier));
  const rulings: Ruling[] = [];
  for (let from = 0; from < claims.length; from += reviewLimits.claimsPerRefutation) {
    const some = claims.slice(from, from + reviewLimits.claimsPerRefutation);
    rulings.push(...(await rule(host, model, capture, some, room)));
  }
  return rulings;
}

/** What a finding call judged, less the problems that `tryToRefute` refutes or cannot settle. */
export async function verified(
  judged: Judgements,
  questions: Question[],
  tryToRefute: (claims: Claim[]) => Promise<Ruling[]>,
): Promise<Judgements> {
  const found = questions.flatMap(({ practice, definition }) => {
    const result = judged.get(practice);
    return result && !isWithholding(result) ? { practice, definition, result } : [];
  });
  const rulings = await tryToRefute(
    found.flatMap(({ practice, definition, result }) =>
      result.problems.map((problem) => ({ practice, definition, problem })),
    ),
  );

  const ruled = new Map(judged);
  for (const { practice, result } of found) {
    ruled.set(practice, withRulings(result, rulings.splice(0, result.problems.length)));
  }
  return ruled;
}
