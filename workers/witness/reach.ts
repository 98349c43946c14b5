import type { StoredRequirement } from "../../adapters/ledger/requirements.ts";
import { type CommandSender, commandsOf } from "../../adapters/platform/objects.ts";
import { holdsGrant } from "../../adapters/workspaces/records.ts";
import { requirementAddress } from "../../core/ledger/requirements/requirement.ts";
import type { MemberCaller } from "../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import type { WitnessCommands } from "../../core/witness/commands.ts";
import type { WitnessState } from "../../core/witness/state.ts";
import { reachRequirement } from "../ledger/reach.ts";
import type { Scope } from "../platform/operation.ts";

export interface Witnessed extends StoredRequirement<WitnessState> {
  send: CommandSender<WitnessCommands>;
}

export async function reachWitnessed(scope: Scope, name: string): Promise<Witnessed | Refusal> {
  const found = await reachRequirement<WitnessState>(scope, name);
  return isRefusal(found)
    ? found
    : { ...found, send: commandsOf(scope.env, requirementAddress(found.row)) };
}

/** The caller, if they hold the judge's seat in this project. No role and no agent's token does. */
export async function judgeOf(
  { db, caller }: Scope,
  projectId: string,
): Promise<MemberCaller | Refusal> {
  const seated = caller.kind === "member" && caller.role !== "reader";
  if (seated && (await holdsGrant(db, { projectId, memberId: caller.id, standing: "judge" })))
    return caller;
  return refuse("forbidden", "not_a_judge", "Only a judge of this project may do this.");
}
