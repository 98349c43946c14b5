import { forgeFor } from "../../../adapters/forges/connections.ts";
import { type ChangeName, readChange } from "../../../adapters/witness/change.ts";
import type { CommitPlace } from "../../../adapters/witness/evidence.ts";
import type { UploadRow } from "../../../adapters/witness/evidence-tables.ts";
import type { CiRun, ForgeCheck } from "../../../core/forges/checks.ts";
import type { ChangedFiles } from "../../../core/forges/code.ts";
import {
  type Answer,
  type ForgeFailure,
  isForgeFailure,
  isPassing,
} from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import type { WorkRecord } from "../../../core/forges/record.ts";
import { sha256 } from "../../../core/platform/digest.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { type CheckChoice, type Counted, countChecks } from "../../../core/witness/counting.ts";
import { acceptedPatch, workBranchOf } from "../../../core/witness/release.ts";
import type { TaskContext } from "../platform/handler.ts";
import { artifactUploads } from "./artifacts.ts";

const patchlessFilesRead = 30;

/** The identity of a change. Null if some of it cannot be read, so that nothing passes for it. */
export async function identifyPatch(
  forge: Forge,
  head: string,
  change: ChangedFiles,
): Answer<string | null> {
  const patchless = change.files.filter(
    ({ patch, status }) => patch === null && status !== "removed",
  );
  if (!change.complete || patchless.length > patchlessFilesRead) return null;

  const contents = new Map<string, string>();
  for (const { path } of patchless) {
    const bytes = await forge.file(head, path, witnessLimits.reportBytes);
    if (isForgeFailure(bytes)) return isPassing(bytes) ? bytes : null;
    if (bytes) contents.set(path, sha256(bytes));
  }
  return acceptedPatch(change.files, contents);
}

/** The shipped workflows pass the named checks between jobs in it. It shows nothing of the attempt. */
const checksArtifact = "assay-checks";

/** What the forge shows of an attempt. Whatever it would not give is named in `unread`. */
export class ForgeView {
  readonly unread: string[] = [];
  interrupted = false;
  pullRequest: WorkRecord | null = null;
  workBranch: string | null = null;
  change: ChangedFiles | null = null;
  patch: string | null = null;
  checks: ForgeCheck[] = [];
  runs: CiRun[] = [];
  uploads: UploadRow[] = [];
  readonly #choice: CheckChoice;

  constructor(choice: CheckChoice) {
    this.#choice = choice;
  }

  get counted(): Counted<CiRun> {
    return countChecks(this.runs, this.checks, this.#choice);
  }

  #take<Value>(what: string, answer: Value | ForgeFailure): Value | null {
    if (!isForgeFailure(answer)) return answer;
    if (answer.failed !== "unsupported")
      this.unread.push(`${what} could not be read: ${answer.detail}`);
    this.interrupted ||= isPassing(answer) || answer.failed === "revoked";
    return null;
  }

  async read(
    context: TaskContext,
    place: CommitPlace,
    { pullRequest: number, base, targetBranch }: Omit<ChangeName, "head">,
    stored: UploadRow[],
  ): Promise<void> {
    const head = place.commitSha;
    const forge = this.#take("The forge", await forgeFor(context.env, context.db, place.projectId));
    if (!forge) return;

    if (head) {
      const [change, checks, runs] = await Promise.all([
        readChange(forge, { head, pullRequest: number, base, targetBranch }),
        forge.checks(head),
        forge.runs(head),
      ]);
      this.change = this.#take("The diff", change);
      this.checks = this.#take("The checks", checks)?.checks ?? [];
      this.runs = this.#take("The CI runs", runs) ?? [];
    }
    // Read last, so that a push during the other reads shows as a head that has moved.
    if (number !== null) {
      this.workBranch = this.#take("The default branch", await workBranchOf(forge, targetBranch));
      this.pullRequest = this.#take(
        "The pull request",
        await forge.work({ kind: "pull_request", number }),
      );
    }
    if (this.pullRequest && this.pullRequest.head !== head) return;

    if (this.change?.complete === false)
      this.unread.push(
        "The forge would not list every changed file, so the envelope's paths were checked only in part.",
      );
    if (this.change)
      this.patch = this.#take("The diff", await identifyPatch(forge, head, this.change));
    await this.#readArtifacts(context, forge, place, stored);
  }

  async #readArtifacts(
    context: TaskContext,
    forge: Forge,
    place: CommitPlace,
    stored: UploadRow[],
  ): Promise<void> {
    let count = 0;
    for (const run of this.counted.readable) {
      for (const artifact of this.#take(
        `The artifacts of ${run.name}`,
        await forge.artifacts(run.id),
      ) ?? []) {
        if (artifact.name === checksArtifact) continue;
        if (++count > witnessLimits.artifactsPerCommit) {
          this.unread.push(
            `Only the first ${witnessLimits.artifactsPerCommit} CI artifacts were read.`,
          );
          return;
        }
        const known = stored.filter(({ artifactId }) => artifactId === artifact.id);
        const rows =
          known.length > 0
            ? known
            : await artifactUploads(context, forge, place, { run, artifact });
        this.uploads.push(...(this.#take(`The artifact ${artifact.name}`, rows) ?? []));
      }
    }
  }
}
