import type { WorkRecord } from "../../../core/forges/record.ts";
import { prose } from "../../../core/review/examine/admission/admit.ts";
import type { ProposedProblem } from "../../../core/review/examine/admission/candidate.ts";
import { blocksOf, isCode } from "../../../core/review/examine/prompts/blocks.ts";
import { roomForSources, splitBlocks } from "../../../core/review/examine/prompts/split.ts";
import type { Capture } from "../../../core/review/examine/sources/capture.ts";
import { withholding } from "../../../core/review/examine/sources/readiness.ts";
import type { SourceKind } from "../../../core/review/examine/sources/sources.ts";
import { type View, viewOf } from "../../../core/review/examine/sources/view.ts";
import {
  type Ask,
  answerAgain,
  answerInstructions,
  answerMessages,
  type Point,
  readPoints,
  type WorkAnswer,
} from "../../../core/review/feedback/replies/answer.ts";
import { definition } from "../../../core/review/practices/definition.ts";
import { captureSources } from "../examine/examination/capture.ts";
import { Context } from "../examine/examination/context.ts";
import { Dialogue, roomOf } from "../examine/examination/dialogue.ts";
import { Examiner } from "../examine/examination/examiner.ts";
import type { Host, Model } from "../examine/examination/host.ts";

const leastRoom = 2500;

/** Only what every reader of the work can see. Whoever reads an issue may have no right to the code. */
function sourcesFor({ kind }: WorkRecord, { question }: Ask): SourceKind[] {
  if (kind === "issue") return ["description"];
  return ["description", "diff", "commits", ...(question ? ["checkout" as const] : [])];
}

function factsOf({ sources }: Capture): Pick<WorkAnswer, "files" | "subjects"> {
  const files = sources.diff?.files ?? [];
  const commits = sources.commits?.filter(({ parents }) => parents < 2) ?? [];
  return {
    files: files.map(({ path, additions, deletions }) => ({ path, additions, deletions })),
    subjects: commits.map(({ text }) => text.split("\n", 1).join("")),
  };
}

/** A point stands only if every one of its quotes does. */
async function admitPoints(examiner: Examiner, view: View, proposed: ProposedProblem[]) {
  const points: Point[] = [];
  const unproved: ProposedProblem[] = [];
  for (const point of proposed) {
    const citations = await examiner.evidence(point.citations, view);
    const quoted = citations.length > 0 && citations.length === point.citations.length;
    if (quoted && examiner.provesAbsence(point))
      points.push({ text: prose(point.message), citations });
    else unproved.push(point);
  }
  return { points, unproved };
}

/** Answers a question about work, or summarises it, in one prompt. It throws a review's setbacks. */
export async function answerAbout(
  host: Host,
  model: Model,
  record: WorkRecord,
  ask: Ask,
): Promise<WorkAnswer> {
  const kinds = sourcesFor(record, ask);
  const capture = await captureSources(host, record, kinds, await host.scope());
  const silent = { ...factsOf(capture), points: [], unproved: 0, unshown: 0 };
  const sizes = await host.model("standard");
  const missed = capture.missing.diff ?? (sizes ? null : withholding("no_model"));
  if (missed) return { ...silent, missed };

  const reads = Object.fromEntries(kinds.map((kind) => [kind, "optional"]));
  const reading = definition.parse({ title: "Answer", criteria: "Answer", reads });
  const view = viewOf(reading, capture, "model");
  const room = roomForSources(sizes, []) - JSON.stringify(ask).length;
  const patches = blocksOf(view.sources, new Map(ask.path ? [[ask.path, 2]] : []));
  const [first = [], ...rest] = splitBlocks(patches, Math.max(room, leastRoom));
  const shown = ask.question ? await new Context(host, capture).around(first, room) : first;
  const unshown = new Set(
    rest
      .flat()
      .filter(isCode)
      .map(({ path }) => path),
  ).size;

  const examiner = new Examiner(host, capture, "model");
  const tools = kinds.includes("checkout") && capture.checkout !== null;
  const dialogue = new Dialogue(model, examiner, {
    system: answerInstructions,
    messages: answerMessages(shown, ask, tools),
    tier: "standard",
    tools,
    room: roomOf(sizes),
  });

  const reply = await dialogue.answer();
  if (typeof reply !== "string") return { ...silent, missed: reply };
  const proposed = readPoints(reply);
  let best = proposed && (await admitPoints(examiner, view, proposed));

  if (!best || best.unproved.length > 0) {
    const again = await dialogue.answer(answerAgain(best?.unproved ?? null));
    const mended = typeof again === "string" && readPoints(again);
    const second = mended && (await admitPoints(examiner, view, mended));
    if (second && second.points.length >= (best?.points.length ?? 0)) best = second;
  }
  if (!best) return { ...silent, missed: withholding("answer_unreadable") };
  return { ...silent, points: best.points, unproved: best.unproved.length, unshown, missed: null };
}
