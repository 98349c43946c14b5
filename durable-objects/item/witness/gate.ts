import { requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { findRequirement, loadRequirements } from "../../../adapters/ledger/requirements.ts";
import { among } from "../../../adapters/platform/database.ts";
import { readDossier, witnessedProjectReading } from "../../../adapters/witness/doors.ts";
import { type CheckChange, commitAddress } from "../../../core/forges/commit.ts";
import type { WorkRecord } from "../../../core/forges/record.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import { derivedId, digestOf } from "../../../core/platform/digest.ts";
import { publicationOf } from "../../../core/witness/door/publication.ts";
import {
  type GateAsking,
  type GatePrompt,
  gateAt,
  gateCheck,
  requirementOfBranch,
} from "../../../core/witness/gate.ts";
import { requirementNamedBy } from "../../../core/witness/naming.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import type { RequirementStep } from "../ledger/step.ts";
import { queueAction } from "../outbox/actions.ts";
import type { AbsorbedEvent, Step } from "../platform/kind.ts";
import type { PartStep } from "../review/intake/step.ts";

interface GateState {
  askings: Record<number, GateAsking>;
  /** Requirements that have had an attempt at this commit. */
  attempted: string[];
  newestPipeline: number;
  /** The digest of what was last written, and how many writes there have been. */
  written: string | null;
  writes: number;
}

type GateStep = Step<{ gate?: GateState }>;

function gateStateOf({ state }: GateStep): GateState {
  state.gate ??= { askings: {}, attempted: [], newestPipeline: 0, written: null, writes: 0 };
  return state.gate;
}

/** Whether the event may change the check. */
function take(step: GateStep, { name, data }: AbsorbedEvent): boolean {
  if (name === "gate_asked") {
    const asking = data as GateAsking;
    const { askings } = gateStateOf(step);
    if (asking.sequence > (askings[asking.pullRequest]?.sequence ?? 0)) {
      askings[asking.pullRequest] = asking;
    }
    return true;
  }
  if (name === "gate_prompted") {
    const gate = gateStateOf(step);
    gate.attempted = [...new Set([...gate.attempted, (data as GatePrompt).requirementId])];
    return true;
  }

  // A status belongs to one pipeline, so a new pipeline would run ungated.
  const { gate } = step.state;
  const pipeline = name === "check_changed" ? ((data as CheckChange).pipeline ?? 0) : 0;
  if (!gate || pipeline <= gate.newestPipeline) return false;
  gate.newestPipeline = pipeline;
  return true;
}

/** The one writer of a commit's gate. Letters only prompt it: it reads how requirements stand. */
export async function keepGate(
  step: GateStep,
  head: string,
  events: AbsorbedEvent[],
): Promise<void> {
  const { db, env, item } = step;
  const prompts = events.filter((event) => take(step, event));
  if (prompts.length === 0 || item.projectId === null) return;

  const project = await step.settings(
    witnessedProjectReading(db, item.projectId, env.ASSAY_PUBLIC_URL),
  );
  if (!project.publish || !project.connectionId) return;

  const gate = gateStateOf(step);
  const askings = Object.values(gate.askings);
  const ids = [...gate.attempted, ...askings.flatMap(({ requirementIds }) => requirementIds)];
  const concerned = await loadRequirements<WitnessState>(db, among(requirements.id, ids));
  const { conclusion, title, requirementId } = gateAt(head, askings, concerned);

  const dossier = requirementId ? await readDossier(db, requirementId) : null;
  const shown = dossier?.head === head && (dossier.openedAt || conclusion !== "pending");
  const page = shown ? "door" : "requirements";
  const detailsUrl = requirementId && `${project.consoleUrl}/${page}/${requirementId}`;
  const summary = shown && detailsUrl ? publicationOf(dossier, title, detailsUrl) : `${title}.`;

  const written = digestOf([conclusion, summary, gate.newestPipeline]);
  if (written === gate.written) return;
  gate.written = written;
  queueAction(step, {
    key: `gate/${item.key}/${step.now}/${++gate.writes}`,
    slot: `gate/${item.key}`,
    project,
    order: { type: "check_run", head, name: gateCheck, conclusion, title, summary, detailsUrl },
  });
}

async function isGated({ db, item, settings }: Step<unknown>): Promise<boolean> {
  if (!item.projectId) return false;
  const project = await settings(witnessedProjectReading(db, item.projectId));
  return project.publish && project.connectionId !== null;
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
