import { commandsOf } from "../../../../adapters/platform/objects.ts";
import { consoleUrl } from "../../../../adapters/platform/workspaces.ts";
import { Setback } from "../../../../adapters/review/examine/examination/setback.ts";
import { loadObservations } from "../../../../adapters/review/examine/observations.ts";
import { answerAbout } from "../../../../adapters/review/feedback/answers.ts";
import { disposalOf, piecesOnWork } from "../../../../adapters/review/feedback/disposals.ts";
import { type LoadedPolicy, loadPolicy } from "../../../../adapters/review/feedback/policy.ts";
import type { FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import { isForgeFailure, isPassing } from "../../../../core/forges/failure.ts";
import type { Forge } from "../../../../core/forges/forge.ts";
import { commandIn, type ForgeComment } from "../../../../core/forges/talk.ts";
import { itemIdOf } from "../../../../core/platform/item.ts";
import { mask } from "../../../../core/platform/masking/masking.ts";
import { shorten } from "../../../../core/platform/wording.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import { titleOf } from "../../../../core/review/feedback/policy.ts";
import type { Ask } from "../../../../core/review/feedback/replies/answer.ts";
import {
  type ReplyCommands,
  type ReplyName,
  type ReplyOrder,
  type ReplyOutcome,
  replyTask,
} from "../../../../core/review/feedback/replies/command.ts";
import {
  answerBody,
  changeSummaryBody,
  disposalBody,
  helpBody,
  notForThisWork,
  refusalBodies,
  tooLongBody,
  whyNoteBody,
} from "../../../../core/review/feedback/replies/wording.ts";
import { personInScope } from "../../../../core/review/practices/scope.ts";
import { handleTask, type TaskContext } from "../../platform/handler.ts";
import { Site } from "../examine/site.ts";

const remembered = { comments: 10, characters: 2000 };

interface Scene {
  site: Site;
  forge: Forge;
  name: ReplyName;
  order: ReplyOrder;
  /** The command's own comment, and those above it in its thread. */
  thread: ForgeComment[];
}

/** A webhook does not always say which thread a comment is in. Null while the forge is down. */
async function threadOf(
  forge: Forge,
  { work, commentId, account }: ReplyOrder,
): Promise<ForgeComment[] | null> {
  const listed = await forge.comments(work);
  if (isForgeFailure(listed)) return isPassing(listed) ? null : [];

  // A comment on the work may have the same id as some note.
  const { comments } = listed;
  const at = comments.findIndex(
    ({ id, author, body }) =>
      id === commentId && author?.id === account.id && commandIn(body) !== null,
  );
  const { place, threadId } = comments[at] ?? {};
  return comments
    .slice(0, at + 1)
    .filter((one) => one.place === place && one.threadId === threadId);
}

/** Only a note that was posted: one that waits for approval is not yet anyone's to read. */
async function noteIn({
  site,
  name,
  order: { command, threadId },
}: Scene): Promise<FeedbackRow | undefined> {
  const pieces = await piecesOnWork(site.db, itemIdOf(name.item));
  const posted = pieces.filter(({ status }) => status === "delivered");
  const number = "number" in command ? command.number : null;
  return (
    posted.find((piece) => piece.number === number) ??
    posted.find((piece) => threadId !== null && piece.threadId === threadId)
  );
}

async function why(scene: Scene, policy: LoadedPolicy, number: number | null): Promise<string> {
  const { db, env } = scene.site;
  const piece = await noteIn(scene);
  if (piece) {
    const ids = piece.basis.map(({ observationId }) => observationId);
    const [observation] = await loadObservations({ env, db }, ids);
    return whyNoteBody(piece, {
      title: titleOf(policy, piece.practice),
      guidance: policy.practices.get(piece.practice)?.guidance ?? "",
      measuredBy: observation?.measuredBy,
    });
  }
  if (number !== null) return refusalBodies.no_note_named;

  const itemId = itemIdOf(scene.name.item);
  const url = consoleUrl(env, policy.workspace, `/items/${itemId}`);
  return disposalBody({ ...(await disposalOf(db, itemId)), url });
}

async function questionIn(scene: Scene, question: string): Promise<Ask> {
  const piece = await noteIn(scene);
  const above = scene.thread.slice(0, -1).filter(({ id }) => id !== piece?.commentId);
  const said = [
    ...(piece && piece.retractedAt === null ? [{ author: "Assay", text: piece.text }] : []),
    ...above
      .slice(-remembered.comments)
      .map(({ author, body }) => ({ author: author?.login ?? null, text: mask(body) })),
  ];
  return {
    question,
    thread: said.map(({ author, text }) => ({
      author,
      text: shorten(text, remembered.characters),
    })),
    path: piece?.location?.path ?? scene.thread[0]?.path,
  };
}

/** Null to be asked again: the forge is down, or the work moved while it was read. */
async function askModel(scene: Scene, policy: LoadedPolicy, ask: Ask): Promise<string | null> {
  const { site, forge, name, order } = scene;
  const record = await forge.work(order.work);
  if (isForgeFailure(record))
    return isPassing(record) ? null : explain("forge_unavailable").sentence;

  const { author } = record;
  const optedOut = author && author.id !== order.account.id && policy.optedOut.has(author.id);
  if (optedOut || !personInScope(policy.scope, author)) return notForThisWork;

  try {
    const model = site.lend({
      callId: name.id,
      subjectId: itemIdOf(name.item),
      band: "interactive",
    });
    const answer = await answerAbout(site, model, record, ask);
    return ask.question ? answerBody(answer) : changeSummaryBody(answer);
  } catch (error) {
    if (!(error instanceof Setback)) throw error;
    // Its detail may give a budget's figures or a provider's words, which are not for everyone.
    const { cause, reason } = error.stop;
    const passing = cause === "replaced" || reason === "forge_unavailable";
    return passing ? null : `Assay cannot answer now. ${explain(reason).sentence}`;
  }
}

async function bodyFor(scene: Scene): Promise<string | null> {
  const { site, order } = scene;
  const { command } = order;
  const policy = await loadPolicy(site.db, site.workspaceId, site.projectId);
  switch (command.name) {
    case "why":
      return why(scene, policy, command.number);
    case "summary":
      return askModel(scene, policy, {});
    case "question":
      return askModel(scene, policy, await questionIn(scene, command.text));
    default:
      return command.name === "too_long" ? tooLongBody : helpBody;
  }
}

/** While the forge is down this reports nothing, and the item asks again. */
async function reply(context: TaskContext, name: ReplyName): Promise<void> {
  const { item, id } = name;
  const send = commandsOf<ReplyCommands>(context.env, item);
  const order = await send("claimReply", { id });
  const site = new Site(context, item.projectId);
  const forge = order && (await site.forge());
  if (!order || !forge || isForgeFailure(forge)) return;

  const finish = async (outcome: ReplyOutcome): Promise<void> => {
    await send("finishReply", { id, threadId: order.threadId, outcome });
  };
  const canWrite = order.canWrite ?? (await forge.canWrite(order.account));
  if (isForgeFailure(canWrite) && isPassing(canWrite)) return;
  // Neither is worth the requests that would find its thread.
  if (canWrite !== true) return finish({ refusal: "cannot_write" });
  if (order.limited) return finish({ refusal: "rate_limited" });

  const thread = await threadOf(forge, order);
  if (!thread) return;
  if (thread[0]?.place === "line") order.threadId = thread[0].threadId;
  if (order.command.name === "review") return finish({ awaits: "review" });

  const body = await bodyFor({ site, forge, name, order, thread });
  if (body !== null) await finish({ body });
}

export const replyHandler = handleTask(replyTask, reply, {
  giveUp: ({ env }, { item, id }) =>
    commandsOf<ReplyCommands>(env, item)("finishReply", { id, outcome: { refusal: "unanswered" } }),
});
