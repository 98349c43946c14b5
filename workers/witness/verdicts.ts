import * as z from "zod";
import { forgeFor } from "../../adapters/forges/connections.ts";
import { commandsOf } from "../../adapters/platform/objects.ts";
import { loadWitnessedProject } from "../../adapters/witness/doors.ts";
import {
  findVerdict,
  loadDisclosures,
  pageOfVerdicts,
  viewVerdicts,
} from "../../adapters/witness/verdicts.ts";
import { forgeFailure, isForgeFailure } from "../../core/forges/failure.ts";
import { workAddress } from "../../core/forges/record.ts";
import { authors } from "../../core/platform/access.ts";
import {
  isRefusal,
  notFound,
  type Receipt,
  type Refusal,
  refuse,
} from "../../core/platform/api/refusal.ts";
import { pageOf, pageQuery } from "../../core/platform/api/shapes.ts";
import { backoffMs } from "../../core/platform/time.ts";
import { duration } from "../../core/platform/wording.ts";
import type { WorkCommands } from "../../core/review/intake/state.ts";
import type { VerdictCommand } from "../../core/witness/commands.ts";
import { disclosure } from "../../core/witness/constats/disclosure.ts";
import { noteDigests } from "../../core/witness/constats/statement.ts";
import { dossier } from "../../core/witness/door/door.ts";
import {
  type Confirmation,
  chainMoved,
  doorMoved,
  type HeadAnswer,
  stillLooking,
  type VerdictOrder,
  type VerdictView,
  verdictDigest,
  verdictOrder,
  verdictView,
} from "../../core/witness/verdict.ts";
import type { Subject } from "../console/subject.ts";
import { operation, type Scope } from "../platform/operation.ts";
import { judgeOf, reachWitnessed, type Witnessed } from "./reach.ts";

const tries = 60;
const patientTries = 25;
const longestPauseMs = 500;
const forgeWaitMs = 10_000;

/** A webhook can be lost, so the forge itself is asked, for no longer than a judge would wait. */
async function askForHead(
  { env, db }: Scope,
  { row, requirement }: Witnessed,
): Promise<HeadAnswer | null> {
  const number = requirement.attempt?.pullRequest ?? null;
  if (requirement.state !== "validating" || number === null) return null;
  const forge = await forgeFor(env, db, row.projectId);
  if (isForgeFailure(forge)) return null;

  const late = forgeFailure("unknown", `It gave no answer in ${duration(forgeWaitMs / 1000)}.`);
  const record = await Promise.race([
    forge.work({ kind: "pull_request", number }),
    scheduler.wait(forgeWaitMs).then(() => late),
  ]);
  if (isForgeFailure(record)) return { unanswered: record.detail };
  return record.head ? { head: record.head } : { unanswered: "It named no head." };
}

/** A push may have reached the pull request's item, and its letter not yet the requirement's. */
async function pushHeardOf(
  { env }: Scope,
  { row, requirement, witness }: Witnessed,
): Promise<boolean> {
  const { head, pullRequest = null } = requirement.attempt ?? {};
  if (pullRequest === null || !witness.watch?.forgeUpdatedAt) return false;

  const send = commandsOf<WorkCommands>(env, workAddress(row, "pull_request", pullRequest));
  const record = await send("currentRecord", null);
  return (
    record !== null && record.head !== head && record.updatedAt >= witness.watch.forgeUpdatedAt
  );
}

async function sendPatiently(
  { send }: Witnessed,
  command: Omit<VerdictCommand, "patient">,
  receipt: Receipt | undefined,
): Promise<VerdictView | Refusal> {
  // A look at a forge that does not answer is not worth waiting for.
  const mayWait = command.forge === null || "head" in command.forge;
  for (let tried = 1; ; tried += 1) {
    const patient = mayWait && tried <= patientTries;
    const reply = await send("giveVerdict", { ...command, patient }, receipt);
    const passing = isRefusal(reply) && [chainMoved.code, stillLooking.code].includes(reply.code);
    if (!passing || tried === tries) return reply;
    await scheduler.wait(
      Math.random() * backoffMs(tried, { firstMs: 20, longestMs: longestPauseMs }),
    );
  }
}

/** Tells the later of two judges who decided first, and how. */
async function withDecider(
  { db }: Scope,
  { row }: Witnessed,
  { doorDigest }: VerdictOrder,
  refusal: Refusal,
): Promise<Refusal> {
  const [latest] = (await pageOfVerdicts(db, row, { limit: 1 })).data;
  const stored = latest && (await findVerdict(db, row.workspaceId, latest.id));
  const stands = ["verified", "not_done", "failed"].includes(String(refusal.facts.state));
  if (!latest || !(stands || stored?.dossier.digest === doorDigest)) return refusal;

  const decided = latest.decision === "accept" ? "accepted" : "refused";
  const detail = `${latest.judge.name ?? "Another judge"} has already ${decided} it, so this verdict was not recorded.`;
  return { ...refusal, detail, facts: { ...refusal.facts, verdictId: latest.id } };
}

/**
 * Gives a verdict. Only the console passes a `confirmation`, and only one whose assertion it has
 * verified; no operation takes one from a request.
 */
export async function judge(
  scope: Scope,
  requirement: string,
  order: VerdictOrder,
  confirmation: Confirmation | null = null,
  receipt?: Receipt,
): Promise<VerdictView | Refusal> {
  const found = await reachWitnessed(scope, requirement);
  if (isRefusal(found)) return found;
  const member = await judgeOf(scope, found.row.projectId);
  if (isRefusal(member)) return member;

  if (
    confirmation &&
    confirmation.verdictDigest !== verdictDigest(found.row.id, member.id, order)
  ) {
    return refuse(
      "forbidden",
      "passkey_mismatch",
      "The passkey confirmed another verdict than this one.",
    );
  }
  if (
    !confirmation &&
    (await loadWitnessedProject(scope.db, found.row.projectId)).passkeyRequired
  ) {
    return refuse(
      "forbidden",
      "passkey_required",
      "This project's verdicts are confirmed with a passkey, in the console.",
    );
  }

  // The look finds whatever else a lost webhook has hidden: a check, a new target, a closing.
  const forge = await askForHead(scope, found);
  if (forge) await found.send("lookAgain", null);
  if (forge && "unanswered" in forge && (await pushHeardOf(scope, found))) return doorMoved;

  const reply = await sendPatiently(found, { order, judge: member, confirmation, forge }, receipt);
  const shutByPush = isRefusal(reply) && forge !== null && reply.facts.state === "implemented";
  if (shutByPush) return doorMoved;
  return isRefusal(reply) && reply.code === "illegal_move"
    ? withDecider(scope, found, order, reply)
    : reply;
}

export const giveVerdict = operation({
  name: "giveVerdict",
  method: "POST",
  path: "/requirements/{requirement}/verdicts",
  summary: "Accept or refuse the attempt that awaits a verdict; an acceptance seals a constat",
  rules: ["`retry` goes only with a refusal."],
  access: authors,
  body: verdictOrder,
  reply: verdictView,
  status: 201,
  run: (context) => judge(context, context.params.requirement, context.body, null, context.receipt),
});

export const listVerdicts = operation({
  name: "listVerdicts",
  method: "GET",
  path: "/requirements/{requirement}/verdicts",
  summary: "List a requirement's verdicts, newest first",
  access: authors,
  query: pageQuery,
  reply: pageOf(verdictView),
  async run(context) {
    const found = await reachWitnessed(context, context.params.requirement);
    return isRefusal(found) ? found : pageOfVerdicts(context.db, found.row, context.query);
  },
});

const getVerdict = operation({
  name: "getVerdict",
  method: "GET",
  path: "/verdicts/{verdict}",
  summary: "Read a verdict, with the evidence as the judge saw it",
  access: authors,
  reply: z.object({ ...verdictView.shape, door: dossier, disclosures: z.array(disclosure) }),
  async run(context) {
    const { db, workspace, params } = context;
    const row = await findVerdict(db, workspace.id, params.verdict);
    const [view] = await viewVerdicts(db, workspace.id, row ? [row] : []);
    if (!row || !view) return notFound("verdict", params.verdict);

    return {
      ...view,
      door: row.dossier,
      disclosures: await loadDisclosures(db, workspace.id, noteDigests(row.dossier)),
    };
  },
});

export const verdictsSubject: Subject = {
  title: "Verdicts",
  operations: [giveVerdict, listVerdicts, getVerdict],
};
