import { serviceOf } from "../../../adapters/forges/services/index.ts";
import { isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge, WorkName } from "../../../core/forges/forge.ts";
import type { WorkRecord } from "../../../core/forges/record.ts";
import type { ForgeComment } from "../../../core/forges/talk.ts";
import {
  keyOf,
  type Piece,
  type Recalled,
  recall,
  withMemory,
  withoutMemory,
} from "../../../core/review/feedback/ci/memory.ts";
import { type Outcome, outcomeMarkdown } from "../../../core/review/feedback/ci/outcome.ts";
import { advance } from "../../../core/review/feedback/ci/pieces.ts";
import { readDispute } from "../../../core/review/feedback/dispute.ts";
import { anchorOf, noteBody } from "../../../core/review/feedback/wording.ts";
import { CliError } from "../../platform/terminal.ts";
import { ForgeTrouble, type Job, patiently } from "./job.ts";

/** The pull request is no longer at the commit that was reviewed, so this job has nothing to say. */
export class Overtaken extends Error {}

/** One pull request, and the account whose comments on it are this command's memory. */
interface Desk {
  forge: Forge;
  work: WorkName;
  head: string;
  login: string;
}

async function loginOf(forge: Forge, { system }: Job): Promise<string> {
  try {
    return (await patiently(() => forge.self())).login;
  } catch (error) {
    const failed = error instanceof ForgeTrouble && error.failure.failed;
    if (system.jobAccount && (failed === "forbidden" || failed === "not_found"))
      return system.jobAccount;
    throw error;
  }
}

const isOwn = ({ author }: ForgeComment, login: string): boolean =>
  author?.login.toLowerCase() === login.toLowerCase();

async function read({ forge, work, login }: Desk): Promise<Recalled & { others: ForgeComment[] }> {
  const { comments, complete } = await patiently(() => forge.comments(work));
  if (!complete) throw new CliError("It has too many comments to tell what was said before.");
  const others = comments.filter((comment) => !isOwn(comment, login));
  return { ...recall(comments.filter((comment) => isOwn(comment, login))), others };
}

/** No forge can make a write depend on the head, so this is asked just before each. */
async function stillCurrent({ forge, work, head }: Desk): Promise<WorkRecord> {
  const record = await patiently(() => forge.work(work));
  if (record.state !== "open") throw new Overtaken(`The pull request is ${record.state}.`);
  if (record.head !== head)
    throw new Overtaken(
      `The pull request is at ${record.head?.slice(0, 7)}, not ${head.slice(0, 7)}.`,
    );
  return record;
}

/** Marks what the author, or someone who can write to the repository, has called wrong. */
async function withDisputes(
  { forge }: Desk,
  record: WorkRecord,
  { pieces, notes, others }: Awaited<ReturnType<typeof read>>,
): Promise<{ earlier: Piece[]; strayDispute: boolean }> {
  const disputed = new Map<Piece, number>();
  const rights = new Map([[record.author?.id, true]]);
  const mayDispute = async (author: NonNullable<ForgeComment["author"]>) => {
    if (!rights.has(author.id)) rights.set(author.id, (await forge.canWrite(author)) === true);
    return rights.get(author.id);
  };
  let strayDispute = false;
  const oldestFirst = others.toSorted((a, b) => a.createdAt - b.createdAt);
  for (const { body, author, threadId, place, createdAt } of oldestFirst) {
    const command = readDispute(body);
    if (!command || !author || author.bot) continue;

    const piece = pieces.find((one) =>
      command.number === null
        ? place === "line" && notes.get(keyOf(one))?.threadId === threadId
        : one.number === command.number,
    );
    if (!(await mayDispute(author))) continue;
    strayDispute = !piece;
    if (piece?.disputedAt === null) disputed.set(piece, createdAt);
  }
  const earlier = pieces.map((piece) => ({
    ...piece,
    disputedAt: disputed.get(piece) ?? piece.disputedAt,
  }));
  return { earlier, strayDispute };
}

const noteOf = (piece: Piece): string =>
  withMemory(noteBody({ ...piece, url: null }), "note", [piece]);

/** Whatever the forge answers, the comments then tell which notes are there. None is sent twice. */
async function postNotes(desk: Desk, pieces: Piece[]): Promise<Recalled> {
  const notes = pieces.flatMap((piece) => {
    const anchor = anchorOf(piece.location);
    return anchor ? { ...anchor, body: noteOf(piece) } : [];
  });
  await desk.forge.postNotes(desk.work.number, desk.head, notes);
  return read(desk);
}

async function edit(desk: Desk, comment: ForgeComment, body: string): Promise<void> {
  await patiently(async () => {
    await stillCurrent(desk);
    return desk.forge.editComment(desk.work, comment, body);
  });
}

async function postSummary(desk: Desk, body: string): Promise<ForgeComment[]> {
  await stillCurrent(desk);
  const posted = await desk.forge.postComment(desk.work, body);
  if (!isForgeFailure(posted) && !isOwn(posted, desk.login)) {
    throw new CliError(
      `The token posts as ${posted.author?.login}, so the next job would not know this comment. Pass that login to --account.`,
    );
  }
  if (isForgeFailure(posted) && posted.failed !== "unknown") throw new ForgeTrouble(posted);

  // The reply may have been lost, or another job may have posted at the same moment.
  const { summaries } = await read(desk);
  if (summaries.length > 0) return summaries;
  if (isForgeFailure(posted)) throw new ForgeTrouble(posted);
  return [posted];
}

async function settleSummary(desk: Desk, earlier: ForgeComment[], body: string) {
  const [summary, ...surplus] = earlier.length > 0 ? earlier : await postSummary(desk, body);
  if (summary && summary.body.trim() !== body) await edit(desk, summary, body);
  for (const one of surplus) await edit(desk, one, "_Replaced by Assay's comment above._");
  return summary?.url ?? null;
}

/** Brings the notes and the summary up to date. It gives the summary's address, if the forge does. */
export async function post(
  forge: Forge,
  job: Job & { pullRequest: number },
  outcome: Outcome,
  account: string | undefined,
): Promise<string | null> {
  const work = { kind: "pull_request", number: job.pullRequest } as const;
  const desk = { forge, work, head: outcome.head, login: account ?? (await loginOf(forge, job)) };
  const before = await read(desk);
  const record = await stillCurrent(desk);
  const { earlier, strayDispute } = await withDisputes(desk, record, before);
  const advanced = outcome.review
    ? advance(earlier, outcome.review, Date.now(), serviceOf(job.system.forge).suggestions)
    : { pieces: earlier, counted: 0, disputed: [] };

  const fresh = advanced.pieces.slice(earlier.length).filter((one) => one.placement === "note");
  const { notes, summaries } = fresh.length > 0 ? await postNotes(desk, fresh) : before;
  const pieces = advanced.pieces.map(
    (piece): Piece => ({ ...piece, placement: notes.has(keyOf(piece)) ? "note" : "summary" }),
  );
  for (const piece of pieces) {
    const [note, body] = [notes.get(keyOf(piece)), noteOf(piece)];
    if (note && withoutMemory(note.body) !== withoutMemory(body)) await edit(desk, note, body);
  }

  const said = {
    pieces: pieces.map((piece) => ({ ...piece, url: notes.get(keyOf(piece))?.url ?? null })),
    counted: advanced.counted,
    url: job.url ?? null,
    answerable: true,
    strayDispute,
  };
  const markdown = outcomeMarkdown(outcome, said, advanced.disputed);
  return settleSummary(desk, summaries, withMemory(markdown, "summary", pieces));
}
