import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { mask } from "../../../core/platform/masking/masking.ts";
import type { Proof } from "../../../core/proof/findings/finding.ts";
import {
  type Outcome,
  outcomeMarkdown,
  verdictOf,
} from "../../../core/review/feedback/ci/outcome.ts";
import { allPieces } from "../../../core/review/feedback/ci/pieces.ts";
import { gitLine, repositoryTop } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";
import { untilInterrupted } from "../../proof/change.ts";
import { localModel, reproducingNeedsModel } from "../examine/model.ts";
import { ForgeTrouble, forgeOf, type Job, jobByHand, patiently, presentJob } from "./job.ts";
import { forLog, printAnnotations, writeJobSummary } from "./page.ts";
import { Overtaken, post } from "./post.ts";
import { loadProof, makeProof, type ProofOptions, type ProofOrder } from "./proof.ts";
import { rangeOf } from "./range.ts";
import { reviewInJob } from "./review.ts";

interface CiOptions extends ProofOptions {
  base?: string;
  dryRun?: boolean;
  failOn: Outcome["failOn"];
  /** A saved proof, or false for none. */
  proof?: string | false;
  writeProof?: string;
  ignore?: string[];
  account?: string;
  reproduce?: boolean;
}

/** A job that a push started knows only its branch. */
async function withPullRequest(job: Job): Promise<Job> {
  const { branch } = job;
  const forge = forgeOf(job);
  if (job.pullRequest || !branch || !forge) return job;

  const found = await patiently(() => forge.findPullRequest(branch));
  if (!found?.number) return job;
  const { number: pullRequest, base, title, body } = found;
  return { ...job, pullRequest, base: base ?? undefined, title, body };
}

async function examine(
  order: ProofOrder & CiOptions & { head: string },
  job: Job | null,
): Promise<Outcome> {
  const { folder, range, head, proof: saved, failOn, ignore, signal, say } = order;
  const faults: string[] = [];
  const onFault = (fault: string): void => void faults.push(mask(fault));
  const noted = (error: unknown): null => {
    if (!(error instanceof CliError) || signal.aborted) throw error;
    onFault(error.message);
    return null;
  };

  const proving = async () =>
    saved === undefined ? makeProof(order) : saved ? loadProof(saved, head) : null;
  // A fork's job has no model, and the review tells of one that is wrongly set.
  const model = order.reproduce ? await localModel().catch(() => null) : null;
  if (order.reproduce && !model) say(reproducingNeedsModel);
  const offering = async (proof: Proof | null): Promise<Proof | null> => {
    if (!proof || !model) return proof;
    const { reproduceBreaks } = await import("../reproduce/breaks.ts");
    return reproduceBreaks(proof, { folder, model, ignore, signal, say });
  };
  const [proof, review] = await Promise.all([
    proving().then(offering).catch(noted),
    reviewInJob(
      folder,
      range,
      job,
      { ignore, reproduce: model !== null, signal, say },
      onFault,
    ).catch(noted),
  ]);
  return { head, review, proof, faults: faults.sort(), failOn };
}

/** Says what became of the comment. `failed` is a reason that someone has to mend. */
async function deliver(
  job: Job,
  outcome: Outcome,
  account: string | undefined,
): Promise<{ state: "posted" | "overtaken" | "unposted" | "failed"; sentence: string }> {
  const { pullRequest, fork } = job;
  const forge = forgeOf(job);
  const unposted = (state: "overtaken" | "unposted" | "failed", why: string) => ({
    state,
    sentence: `The comment was not posted. ${why}`,
  });
  const asFork = unposted("unposted", "A job for a fork's pull request has no right to.");
  if (!pullRequest) {
    const why = forge
      ? "No open pull request goes with this job."
      : "This job names no pull request.";
    return unposted("unposted", why);
  }
  if (!forge)
    return fork ? asFork : unposted("failed", "Set ASSAY_FORGE_TOKEN to a token that may.");

  try {
    const url = await post(forge, { ...job, pullRequest }, outcome, account);
    return { state: "posted", sentence: `The comment is up to date${url ? `: ${url}` : "."}` };
  } catch (error) {
    if (error instanceof Overtaken) return unposted("overtaken", error.message);
    if (!(error instanceof CliError)) throw error;
    const barred = error instanceof ForgeTrouble && error.failure.failed === "forbidden";
    return fork && barred ? asFork : unposted("failed", error.message);
  }
}

/** Where a dry run by hand differs from what its reader would expect of a pull request. */
async function differences(folder: string, range: string, outcome: Outcome): Promise<string[]> {
  const changed = await gitLine(folder, "--no-optional-locks", "status", "--porcelain", "-uno");
  const stricter =
    outcome.failOn === "trivial" &&
    verdictOf(outcome).exitCode === 1 &&
    verdictOf({ ...outcome, failOn: "major" }).exitCode === 0;
  return [
    range.includes("..")
      ? ""
      : "HEAD has nothing that the default branch lacks, so that was its latest commit.",
    changed
      ? "Uncommitted changes were left out. `assay review --work` and `assay prove` take them."
      : "",
    stricter
      ? "The workflow that `assay init` writes would pass, since it has --fail-on major."
      : "",
  ].filter(Boolean);
}

async function run(options: CiOptions, found: Job | null, signal: AbortSignal): Promise<void> {
  const folder = await repositoryTop(options.repo);
  const posting = !options.dryRun && !options.writeProof;
  const job = posting ? await withPullRequest(found ?? (await jobByHand(folder))) : found;
  const say = (line: string): void => console.error(forLog(job, line));
  const order = { ...options, ...(await rangeOf(folder, job, options.base)), folder, signal, say };

  if (options.writeProof) {
    const proof = await makeProof(order);
    mkdirSync(dirname(options.writeProof), { recursive: true });
    writeFileSync(options.writeProof, JSON.stringify(proof));
    // Findings are for the job that posts them to fail on.
    for (const fault of proof.faults) say(fault);
    say(`Wrote ${options.writeProof}.`);
    process.exitCode = proof.faults.length > 0 ? 2 : 0;
    return;
  }

  const outcome = await examine(order, job);
  const pieces = outcome.review ? allPieces(outcome.review) : [];
  const shown = pieces.map((piece) => ({ ...piece, url: null }));
  const markdown = outcomeMarkdown(outcome, { pieces: shown, counted: 0, url: null });
  console.log(forLog(job, markdown));
  for (const fault of outcome.faults) say(fault);
  process.exitCode = verdictOf(outcome).exitCode;
  if (!job) for (const line of await differences(folder, order.range, outcome)) say(line);
  if (!posting || !job) return;

  writeJobSummary(job, markdown);
  const { state, sentence } = await deliver(job, outcome, options.account);
  say(sentence);
  if (job.inCi && (state === "unposted" || state === "failed")) printAnnotations(job, outcome);
  if (state === "failed") process.exitCode = 2;
}

export function runCi(options: CiOptions): Promise<void> {
  const job = presentJob();
  return untilInterrupted(async (signal) => {
    // A model's call or a write to the forge would not stop by itself. The proof tidies up first.
    signal.addEventListener("abort", () => setTimeout(() => process.exit(130), 500));
    await run(options, job, signal).catch((error: unknown) => {
      throw error instanceof CliError ? new CliError(forLog(job, error.message)) : error;
    });
  });
}
