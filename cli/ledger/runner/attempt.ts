import type { Claim, Failure } from "../../../core/ledger/attempts/attempt.ts";
import type { AttemptProgress, Lease } from "../../../core/ledger/attempts/reports.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { removeWorktree } from "./clone.ts";
import { Holding } from "./holding.ts";
import { commitMessage, type Ending, type Job } from "./job.ts";
import { layDesk, offline, readClaims, siteOf } from "./launch.ts";
import { ensurePullRequest } from "./pull-request.ts";
import type { Runner } from "./runner.ts";
import { UsageMeter } from "./usage.ts";
import { work } from "./work.ts";
import { Worktree } from "./worktree.ts";

type Reported = Promise<AttemptProgress | null>;

function failed(category: Failure["category"], summary: string, error?: unknown): Failure {
  return { category, summary, detail: error instanceof Error ? error.message : undefined };
}

function reportFailure({ holding, meter }: Job, { detail = "", ...failure }: Failure): Reported {
  return holding.report("fail", {
    ...failure,
    detail: mask(detail).slice(-ledgerLimits.lineCharacters),
    ...meter.usage,
  });
}

/** A failure that may be this machine's. If it is not the first in a row, the work goes back. */
function reportSuspect(job: Job, failure: Failure): Reported {
  const { streak } = job.runner;
  streak.fail(job.lease.requirementId, Date.now());
  if (!streak.backingOff) return reportFailure(job, failure);

  job.say(
    "backing_off",
    `Attempts keep failing at once. No new work until ${new Date(streak.pausedUntil).toISOString()}.`,
  );
  return job.holding.report("hand-back", {
    reason: `The runner is backing off. ${failure.summary}`,
    ...job.meter.usage,
  });
}

async function finish(
  job: Job,
  worktree: Worktree,
  head: string | null,
  claims: Claim[],
): Reported {
  const { runner, lease, holding, meter } = job;
  const pullRequest =
    head &&
    runner.forge &&
    (await ensurePullRequest(runner.forge, lease.packet, runner.clone.baseBranch));
  if (head) {
    const where = pullRequest ? `, in pull request #${pullRequest}` : "";
    job.say("pushed", `The work is on ${lease.packet.branch}${where}.`);
  }

  if (holding.checkpoints === 0) {
    const proof = head ? `HEAD ${head}` : await worktree.proof();
    await holding.report("checkpoints", { summary: "The agent exited.", proof, ...meter.usage });
  }
  if (meter.usage.tokens === undefined) job.say("unmetered", "The agent printed no usage.");
  return holding.report("finish", { claims, head, pullRequest, ...meter.usage });
}

/** Tells the server how the attempt ended. Whatever the agent made has been pushed by now. */
async function conclude(
  job: Job,
  worktree: Worktree,
  ending: Ending,
  head: string | null,
): Reported {
  const { runner, holding, meter, site, say } = job;
  if (ending.how === "closing")
    return holding.report("hand-back", { reason: "The runner was stopped.", ...meter.usage });
  if (ending.how === "over_budget") {
    const summary = "The runner stopped the agent at a cap.";
    const progress = await holding.report("checkpoints", {
      summary,
      proof: `${summary} HEAD ${head}`,
      ...meter.usage,
    });
    const raised = progress?.status === "running";
    return raised
      ? holding.report("hand-back", { reason: "A cap was raised after the agent was stopped." })
      : progress;
  }
  if (ending.how === "failed") {
    if (!ending.immediate || head) runner.streak.end();
    return ending.immediate && !head
      ? reportSuspect(job, ending.failure)
      : reportFailure(job, ending.failure);
  }

  const { claims, unread } = readClaims(site);
  if (unread > 0) say("claims_unread", `${unread} of the agent's claims could not be read.`);
  const built = head ?? (await worktree.inherited());
  if (!built && !claims.some(({ kind }) => kind === "infeasible")) {
    return reportSuspect(job, failed("no_change", "The agent exited without changing anything."));
  }
  const progress = await finish(job, worktree, built, claims);
  runner.streak.end();
  return progress;
}

/** Pushes only under a lease that was just confirmed. What is not pushed is kept in the clone. */
async function deliver(job: Job, worktree: Worktree, ending: Ending): Reported {
  const { runner, lease, holding, say } = job;
  const { branch } = lease.packet;
  const setupOnly = ending.how === "failed" && ending.failure.category === "setup_failed";
  const unread = setupOnly ? null : await worktree.adoptCommits(offline(job.site));
  if (unread) say("commits_unread", unread);
  const left = setupOnly ? null : await worktree.commit(commitMessage(job, ending.how === "done"));
  const head = (ending.how === "done" && ending.head) || left;
  if (left && left !== head)
    say(
      "kept",
      `What the agent did after the findings is kept as ${await worktree.keep(left, "-mending")}.`,
    );
  const keptAside = await worktree.keepChangedSetup(head);
  if (keptAside) say("kept", keptAside);

  let unpushed = head;
  try {
    if (ending.how === "lost" || !(await holding.report("heartbeat"))) return null;
    const outgoing = head ?? (ending.how === "done" ? await worktree.inherited() : null);
    if (outgoing) await worktree.push(outgoing, branch);
    unpushed = null;
    return await conclude(job, worktree, ending, head);
  } catch (error) {
    runner.streak.fail(lease.requirementId, Date.now());
    const summary = unpushed
      ? "The branch could not be pushed."
      : "The pull request could not be opened.";
    say("error", `${summary} ${(error as Error).message}`);
    return await reportFailure(job, failed("push_failed", summary, error));
  } finally {
    if (unpushed)
      say("kept", `The work is kept in this clone as ${await worktree.keep(unpushed)}.`);
  }
}

async function attempt(job: Job): Reported {
  const { runner, lease, site, say } = job;
  let worktree: Worktree;
  try {
    layDesk(site);
    worktree = await Worktree.add(runner.clone, lease.attemptId, lease.packet);
  } catch (error) {
    say("error", (error as Error).message);
    await removeWorktree(runner.clone, lease.attemptId);
    return reportSuspect(job, failed("setup_failed", "The worktree could not be made.", error));
  }

  const progress = await deliver(job, worktree, await work(job, worktree));
  await worktree.remove().catch((error: Error) => say("error", error.message));
  return progress;
}

function outcomeOf({ status, state, ending }: AttemptProgress, reference: string): string {
  return [
    `The attempt has ${status}.`,
    ending?.text,
    state === "blocked" && `To offer it again: assay requirement retry ${reference} "why"`,
    status === "completed" && `To judge it: assay door ${reference} --wait --diff`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Sees one lease through, and says whether the attempt ended without failing. It never rejects. */
export async function runAttempt(runner: Runner, lease: Lease): Promise<boolean> {
  const { attemptId, lane, packet } = lease;
  const holding = new Holding(runner.client.login, lease, runner.closing);
  const site = siteOf(runner, attemptId);
  const say: Job["say"] = (event, text) => runner.journal(event, text, packet.reference);
  const meter = new UsageMeter({ free: packet.envelope.spendUsd === 0 });
  const job: Job = { runner, lease, holding, site, say, meter };

  say("claimed", `Claimed in lane ${lane}: ${packet.title}`);
  const keeping = holding.keep();
  const progress = await attempt(job).catch((error: Error) => {
    say("error", `${error.message} The files are left in ${site.folder}.`);
    return reportFailure(job, failed("other", "The runner could not commit the work.", error));
  });

  if (progress) say(progress.status, outcomeOf(progress, packet.reference));
  else say("lost", `The lease is lost. ${holding.lost.reason}`);
  holding.end("The runner is done with it.");
  await keeping;
  return progress?.status === "completed" || runner.closing.aborted;
}
