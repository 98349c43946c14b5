import { among } from "../../../adapters/records/database.ts";
import {
  findRequirement,
  loadRequirements,
} from "../../../adapters/records/requirements/requirements.ts";
import { requirements } from "../../../adapters/records/requirements/tables.ts";
import { loadWitnessedProject } from "../../../adapters/records/witness/project.ts";
import { commitAddress } from "../../../core/commits/commit.ts";
import { derivedId } from "../../../core/digests/digest.ts";
import type { Requirement } from "../../../core/requirements/requirement.ts";
import {
  type GateAsking,
  type GatePrompt,
  requirementOfBranch,
} from "../../../core/witness/gate.ts";
import { requirementNamedBy } from "../../../core/witness/naming.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import type { WorkRecord } from "../../../core/work/record.ts";
import type { RequirementTurn } from "../requirements/part.ts";
import type { PartTurn } from "../work/part.ts";

async function isGated({ db, item }: Pick<PartTurn<unknown>, "db" | "item">): Promise<boolean> {
  const project = item.projectId ? await loadWitnessedProject(db, item.projectId) : null;
  return Boolean(project?.publish && project.connectionId);
}

/** Has a commit of this requirement's attempt bring its check up to date. */
export async function promptGate(
  turn: RequirementTurn<WitnessState>,
  head: string | null | undefined,
): Promise<void> {
  if (!head || !(await isGated(turn))) return;

  const data: GatePrompt = { requirementId: turn.requirement.id };
  const id = derivedId("gat", turn.item.id, ++turn.state.publications);
  turn.tell(commitAddress(turn.item, head), { id, name: "gate_prompted", data });
}

function isAttemptOf({ state, attempt }: Requirement, record: WorkRecord): boolean {
  if (!attempt || state === "withdrawn") return false;
  const onBranch = !record.fork && record.headRef !== null && attempt.branch === record.headRef;
  return onBranch || attempt.pullRequest === record.number;
}

/** An attempt stays gated whatever its description says, since its author can edit that. */
export async function askGate(
  turn: PartTurn<unknown>,
  followers: string[],
  sequence: number,
): Promise<void> {
  const { db, item, record } = turn;
  const { projectId } = item;
  if (!projectId || !record?.head || record.number === null || record.state !== "open") return;
  if (!(await isGated(turn))) return;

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
  turn.tell(commitAddress(item, record.head), { id, name: "gate_asked", data });
}
