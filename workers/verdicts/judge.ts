import { commandsOf } from "../../adapters/platform/objects.ts";
import { loadWitnessedProject } from "../../adapters/records/witness/project.ts";
import type { Receipt } from "../../core/api/receipt.ts";
import { isRefusal, type Refusal, refuse } from "../../core/api/refusal.ts";
import {
  type Confirmation,
  chainMoved,
  doorMoved,
  stillLooking,
  type VerdictOrder,
  type VerdictView,
  verdictDigest,
} from "../../core/verdicts/verdict.ts";
import type { WorkCommands } from "../../core/work/commands.ts";
import { workAddress } from "../../core/work/record.ts";
import type { Scope } from "../api/operation.ts";
import { judgeOf, reachWitnessed, type Witnessed } from "../witness/reach.ts";

const tries = 60;
const patientTries = 25;
const longestPauseMs = 500;

/** A push may have reached the pull request's item, and its letter not yet the requirement's. */
async function pushedSince(
  { env }: Scope,
  { row, requirement, witness }: Witnessed,
): Promise<boolean> {
  const { head, pullRequest = null } = requirement.attempt ?? {};
  if (requirement.state !== "validating" || pullRequest === null || !witness.watch?.forgeUpdatedAt)
    return false;

  const send = commandsOf<WorkCommands>(env, workAddress(row, "pull_request", pullRequest));
  const record = await send("currentRecord", null);
  return (
    record !== null && record.head !== head && record.updatedAt >= witness.watch.forgeUpdatedAt
  );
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
  if (await pushedSince(scope, found)) {
    await found.send("lookAgain", null);
    return doorMoved;
  }

  for (let tried = 1; ; tried += 1) {
    const command = { order, judge: member, confirmation, patient: tried <= patientTries };
    const reply = await found.send("giveVerdict", command, receipt);
    const passing = isRefusal(reply) && [chainMoved.code, stillLooking.code].includes(reply.code);
    if (!passing || tried === tries) return reply;
    await scheduler.wait(Math.random() * Math.min(20 * 2 ** tried, longestPauseMs));
  }
}
