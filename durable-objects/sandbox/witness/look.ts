import { loadRequirement } from "../../../adapters/ledger/requirements.ts";
import { getBlob } from "../../../adapters/platform/blobs.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import {
  bytesPerStoredByte,
  growing,
  hasTurn,
  paced,
  readingRoom,
} from "../../../adapters/platform/room.ts";
import { findSuppliedRange, suppliedDiff } from "../../../adapters/witness/change.ts";
import { loadWitnessedProject } from "../../../adapters/witness/doors.ts";
import { type CommitPlace, listUploads } from "../../../adapters/witness/evidence.ts";
import type { UploadRow } from "../../../adapters/witness/evidence-tables.ts";
import { diffFromForge } from "../../../core/forges/diff.ts";
import { addressOfRecord } from "../../../core/forges/record.ts";
import {
  criteriaToTry,
  type Requirement,
  requirementAddress,
} from "../../../core/ledger/requirements/requirement.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { itemIdOf } from "../../../core/platform/item.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { changedFilesOf } from "../../../core/proof/files.ts";
import { type Report, readingReport } from "../../../core/proof/reports/read.ts";
import type { WitnessCommands } from "../../../core/witness/commands.ts";
import {
  type EvidenceSource,
  isReplaced,
  type Upload,
} from "../../../core/witness/evidence/evidence.ts";
import {
  ciEvidence,
  diffEvidence,
  forgeSource,
  methodEvidence,
  previewOfCheck,
  suppliedSource,
} from "../../../core/witness/evidence/pieces.ts";
import { Survey } from "../../../core/witness/evidence/survey.ts";
import { blankLook, type Look, type LookOrder, lookTask } from "../../../core/witness/look.ts";
import { handleTask, type TaskContext } from "../platform/handler.ts";
import { baseUploads } from "./artifacts.ts";
import { ForgeView } from "./forge.ts";
import { readReview } from "./review.ts";

async function reportOf(
  { env, workspaceId }: TaskContext,
  { blob }: Upload,
): Promise<Report | Refusal> {
  const expired = refuse("gone", "report_expired", "retention has removed it");
  if (!blob) return expired;

  const parts = { [crypto.randomUUID()]: blob.bytes * bytesPerStoredByte.whileRead };
  const read = async (): Promise<Report | Refusal> => {
    const stored = await getBlob(env, { workspaceId, shelf: "evidence", digest: blob.digest });
    return stored ? paced(readingReport(await stored.bytes())) : expired;
  };
  return hasTurn() ? read() : readingRoom.within(workspaceId, parts, read);
}

function inOrder(rows: UploadRow[]): Upload[] {
  return rows.toSorted((a, b) => (a.id < b.id ? -1 : 1)).map(({ upload }) => upload);
}

/** With no diff from a forge, the reporter's own account of the change stands in, and says so. */
async function adoptReportedChange(
  context: TaskContext,
  survey: Survey,
  uploads: Upload[],
): Promise<EvidenceSource | null> {
  const upload = uploads.find(
    ({ kind, detail }) => kind === "report" && detail.startsWith("assay_probe"),
  );
  const report = upload && (await reportOf(context, upload));
  if (!upload || !report || !("changed" in report)) return null;
  survey.changed = report.changed;
  return upload.source;
}

async function surveyUploads(
  context: TaskContext,
  survey: Survey,
  uploads: Upload[],
): Promise<void> {
  if (uploads.length > witnessLimits.uploadsPerCommit) {
    survey.unread.push(
      `Only ${witnessLimits.uploadsPerCommit} of this commit's ${uploads.length} files were read.`,
    );
  }
  // A report often comes twice: as a CI artifact, and pushed by the job that downloaded it.
  const read = new Set<string>();
  for (const upload of uploads.slice(0, witnessLimits.uploadsPerCommit)) {
    const replaced = isReplaced(upload, uploads);
    const content = `${replaced}/${upload.blob?.digest}/${upload.recordedFor}`;
    if (upload.blob && read.has(content)) continue;
    read.add(content);

    if (upload.kind !== "report") {
      if (!replaced) survey.takeFile(upload);
    } else if (replaced) survey.takeReplaced(await reportOf(context, upload));
    else await paced(survey.takeReport(upload, await reportOf(context, upload)));
  }
}

async function surveyBase(
  context: TaskContext,
  survey: Survey,
  place: CommitPlace,
  atHead: UploadRow[],
): Promise<void> {
  const uploads = inOrder(await baseUploads(context, place, atHead));
  for (const upload of uploads) {
    if (upload.kind !== "report" || isReplaced(upload, uploads)) continue;
    await paced(survey.takeBaseReport(place.commitSha, upload, await reportOf(context, upload)));
  }
}

async function lookAt(
  context: TaskContext,
  requirement: Requirement,
  order: LookOrder,
): Promise<Look> {
  const { db, workspaceId } = context;
  const { projectId, envelope, attempt } = requirement;
  const head = order.head ?? "";
  const place = { workspaceId, projectId, commitSha: head };
  const [project, stored] = await Promise.all([
    loadWitnessedProject(db, projectId),
    listUploads(db, place),
  ]);

  const view = new ForgeView(project);
  if (project.connectionId && attempt)
    await view.read(context, place, { ...attempt, targetBranch: project.targetBranch }, stored);
  const { pullRequest, change, checks, runs, counted } = view;

  const pushed = stored.filter(({ artifactId }) => artifactId === null);
  const uploads = inOrder([...pushed, ...view.uploads]);
  const survey = new Survey(head, criteriaToTry(requirement));
  const range = project.connectionId ? undefined : await findSuppliedRange(db, place);
  const diff = change ? diffFromForge(change) : await suppliedDiff(context.env, range);
  if (diff) survey.changed = changedFilesOf(diff);
  const sender = range ? suppliedSource(range.id) : forgeSource("diff", pullRequest?.url ?? null);
  const diffSource = diff ? sender : await adoptReportedChange(context, survey, uploads);

  const base = pullRequest?.base;
  if (base && base !== head)
    await surveyBase(context, survey, { ...place, commitSha: base }, view.uploads);
  await surveyUploads(context, survey, uploads);
  const { ladder, evidence: reported } = survey.conclude(checks);

  const workId = pullRequest ? itemIdOf(addressOfRecord(place, pullRequest)) : range?.id;
  const reviewed = workId ? await readReview(context, workId, head, order.startedAt) : null;
  const review = reviewed?.review ?? null;
  const methodPending = pullRequest !== null && reviewed?.methodPending === true;

  const evidence = [
    ...(diffSource ? diffEvidence(head, survey.changed, envelope, diffSource) : []),
    ...methodEvidence(head, review),
    ...runs.map((run) => ciEvidence(head, run, true)),
    ...checks.flatMap((check) => [ciEvidence(head, check), ...previewOfCheck(head, check)]),
    ...reported,
  ];
  const listed = diffSource !== null && change?.complete !== false;
  return {
    evidence,
    ladder,
    review,
    methodPending,
    pullRequest,
    workBranch: view.workBranch,
    patch: view.patch,
    uploads: pushed.length,
    ci: project.connectionId ? counted.ci : null,
    uncounted: counted.uncounted,
    unread: [...view.unread, ...survey.unread],
    interrupted: view.interrupted,
    changedPaths: listed ? survey.changed.map(({ path, oldPath }) => [path, oldPath]) : null,
    testsPassed: survey.testsPassed,
    failingTests: survey.failingTests,
  };
}

async function look(context: TaskContext, order: LookOrder): Promise<void> {
  const stored = await loadRequirement(context.db, context.workspaceId, order.requirementId);
  if (stored?.requirement.attempt?.id !== order.attemptId) return;

  const found = await growing(context.workspaceId, () =>
    lookAt(context, stored.requirement, order),
  );
  const send = commandsOf<WitnessCommands>(context.env, requirementAddress(stored.row));
  await send("reportLook", { ...order, look: found });
}

/** The door says why nothing was read. Looks go on being asked for, in case an admin retries. */
async function giveUpLook(
  { env, db, workspaceId }: TaskContext,
  order: LookOrder,
  detail: string,
): Promise<void> {
  const stored = await loadRequirement(db, workspaceId, order.requirementId);
  if (!stored) return;

  const { ladder } = new Survey(order.head ?? "", criteriaToTry(stored.requirement)).conclude([]);
  const unread = [`The evidence could not be read. ${detail}`];
  const send = commandsOf<WitnessCommands>(env, requirementAddress(stored.row));
  await send("reportLook", { ...order, look: { ...blankLook(ladder), unread, interrupted: true } });
}

export const lookHandler = handleTask(lookTask, look, {
  inputOf: ({ attemptId, head, startedAt }) => `${attemptId}/${head}/${startedAt}`,
  giveUp: giveUpLook,
});
