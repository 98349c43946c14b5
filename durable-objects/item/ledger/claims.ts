import { hydrate } from "../../../adapters/ledger/packets.ts";
import { loadDependencies } from "../../../adapters/ledger/requirements.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { tokens } from "../../../adapters/platform/tables.ts";
import { mintToken } from "../../../adapters/platform/workspaces.ts";
import type { Lease } from "../../../core/ledger/attempts/reports.ts";
import type { ClaimOrder } from "../../../core/ledger/requirements/commands.ts";
import { demandOf, footingOf, ownObstacles } from "../../../core/ledger/requirements/readiness.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import { reasonsAgainst } from "../../../core/ledger/runners.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { daySeconds } from "../../../core/platform/time.ts";
import type { RequirementStep } from "./step.ts";

/** The epoch ends a token's power. The token outlives that, so that its holder is told why. */
const tokenLifeMs = (ledgerLimits.attemptSeconds + daySeconds) * 1000;

const noFreeLane = refuse("conflict", "no_free_lane", "Another attempt has taken the lane.");
const racesLost: Record<string, Refusal> = {
  no_free_lane: noFreeLane,
  "attempts.lane": noFreeLane,
  scope_held: refuse("conflict", "scope_held", "Another requirement has taken a scope key."),
  dependency_unmet: refuse("conflict", "dependency_unmet", "A dependency has moved."),
};

export async function claim(
  step: RequirementStep<unknown>,
  { lane, leaseSeconds, profile, profileName, by }: ClaimOrder,
): Promise<Lease | Refusal> {
  const { env, db, now, requirement } = step;
  const { workspaceId, projectId } = step.item;
  const [against] = [
    ...ownObstacles(requirement),
    ...reasonsAgainst(profile, demandOf(requirement), now),
  ];
  if (against) return refuse("conflict", against.code, against.detail);

  const { unmet, stack, base } = footingOf(requirement, await loadDependencies(db, requirement));
  if (unmet[0]) return refuse("conflict", unmet[0].code, unmet[0].detail);

  const packet = await hydrate(env, db, workspaceId, requirement, {
    budgetBytes: requirement.budget.packetBytes,
    limitBytes: profile.contextBytes ?? Infinity,
    base,
    now,
  });
  if (isRefusal(packet)) return packet;

  const attemptId = newId("att");
  const runner = { tokenId: by.id, profile: profileName };
  const start = { attemptId, lane, runner, leaseSeconds, packetDigest: packet.digest, stack, base };
  const refusal = await step.apply({ name: "attempt_started", ...start }, by);
  if (refusal) return refusal;

  const { secret: token, row } = mintToken({
    workspaceId,
    projectId,
    attemptId,
    kind: "attempt",
    name: referenceOf(requirement.number),
    createdAt: now,
    expiresAt: now + tokenLifeMs,
  });
  step.write(db.insert(tokens).values(row));
  for (const [rule, lost] of Object.entries(racesLost)) step.refuseOn(rule, lost);

  const { id: requirementId, epoch } = step.requirement;
  const leaseUntil = iso(now + leaseSeconds * 1000);
  return { attemptId, requirementId, epoch, lane, token, leaseSeconds, leaseUntil, packet };
}
