import { requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { findRequirement, loadRequirements } from "../../../adapters/ledger/requirements.ts";
import { among } from "../../../adapters/platform/database.ts";
import { loadWitnessedProject } from "../../../adapters/witness/doors.ts";
import { commitAddress } from "../../../core/forges/commit.ts";
import type { WorkRecord } from "../../../core/forges/record.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import {
  type GateAsking,
  type GatePrompt,
  requirementOfBranch,
} from "../../../core/witness/gate.ts";
import { requirementNamedBy } from "../../../core/witness/naming.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import type { RequirementStep } from "../ledger/part.ts";
import type { PartStep } from "../review/intake/part.ts";

async function isGated({ db, item }: Pick<PartStep<unknown>, "db" | "item">): Promise<boolean> {
  const project = item.projectId ? await loadWitnessedProject(db, item.projectId) : null;
  return Boolean(project?.publish && project.connectionId);
}

/** Has a commit of this requirement's attempt bring its check up to date. */
export async function promptGate(
  step: RequirementStep<WitnessState>,
  head: string | null | undefined,
): Promise<void> {
  if (!head || !(await isGated(step))) return;

  const data: GatePrompt = { requirementId: step.requirement.id };
  const id = derivedId("gat", step.item.id, ++step.state.publications);
  step.tell(commitAddress(step.item, head), { id, name: "gate_prompted", data });
}

function isAttemptOf({ state, attempt }: Requirement, record: WorkRecord): boolean {
  if (!attempt || state === "withdrawn") return false;
  const onBranch = !record.fork && record.headRef !== null && attempt.branch === record.headRef;
  return onBranch || attempt.pullRequest === record.number;
}

/** An attempt stays gated whatever its description says, since its author can edit that. */
export async function askGate(
  step: PartStep<unknown>,
  followers: string[],
  sequence: number,
): Promise<void> {
  const { db, item, record } = step;
  const { projectId } = item;
  if (!projectId || !record?.head || record.number === null || record.state !== "open") return;
  if (!(await isGated(step))) return;

  const reference = requirementNamedBy(record);
  const [named, branched] = await Promise.all(
    [reference, requirementOfBranch(record.headRef)].map((name) =>
      name ? findRequirement(db, projectId, name) : undefined,
    ),
  );
  const candidates = [...followers, ...(branched ? [branched.id] : [])];
  const attempted = (await loadRequirements(db, among(requirements.id, candidates)))
    .filter(({ requirement }) => isAttemptOf(requirement, record))
    .map(({ requirement }) => requirement.id);

  const data: GateAsking = {
    pullRequest: record.number,
    sequence,
    requirementIds: [...attempted, ...(named ? [named.id] : [])],
    unknown: named ? null : reference,
  };
  const id = derivedId("gat", item.id, sequence);
  step.tell(commitAddress(item, record.head), { id, name: "gate_asked", data });
}
