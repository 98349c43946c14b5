import { existsSync } from "node:fs";
import { join } from "node:path";
import { timeCapReached } from "../../../core/ledger/attempts/lifecycle.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { counted } from "../../../core/platform/wording.ts";
import { briefOf, briefWith, proveRounds } from "./brief.ts";
import { commitMessage, type Ending, type Job } from "./job.ts";
import { launch, offline, readClaims, writeClaims, writePrompt } from "./launch.ts";
import { findingsIn } from "./proving.ts";
import { isPartOfMessage } from "./usage.ts";
import type { Worktree } from "./worktree.ts";

const setupFile = ".assay/setup";
const immediateMs = 30_000;
const checkpointEveryMs = 60_000;
const tailLines = 20;
const shortestSecret = 16;
/** How shells, Node and Python say that a script is not there. */
const missingFile = ["not found", "No such file", "Cannot find module"];
/** The agent is stopped this much early, so that its work is pushed while the lease lasts. */
const pushMargin = { share: 0.1, mostMs: 60_000 };

const agentVariables: Record<string, (job: Job) => string | number> = {
  ASSAY_URL: ({ runner }) => runner.client.login.server,
  ASSAY_WORKSPACE: ({ runner }) => runner.client.login.workspace,
  ASSAY_TOKEN: ({ lease }) => lease.token,
  ASSAY_ATTEMPT: ({ lease }) => lease.attemptId,
  ASSAY_REQUIREMENT: ({ lease }) => lease.packet.reference,
  ASSAY_LANE: ({ lease }) => lease.lane,
  ASSAY_SPEND_USD: ({ holding, meter }) =>
    Number((holding.caps.spendUsd - (meter.usage.spendUsd ?? 0)).toFixed(6)),
};
export const agentVariableNames = Object.keys(agentVariables);

/** Checkpoints when the files have changed, until the agent makes a checkpoint of its own. */
function standIn({ lease, holding, meter }: Job, worktree: Worktree): () => Promise<void> {
  const everyMs = Math.min((lease.leaseSeconds * 1000) / 2, checkpointEveryMs);
  let [made, lookedAt, lastProof] = [0, Date.now(), ""];
  return async () => {
    if (holding.checkpoints > made || Date.now() < lookedAt + everyMs) return;
    lookedAt = Date.now();
    const proof = await worktree.proof().catch(() => lastProof);
    if (proof === lastProof) return;

    [made, lastProof] = [made + 1, proof];
    await holding.report("checkpoints", {
      summary: "The runner saw the agent at work.",
      proof,
      ...meter.usage,
    });
  };
}

/** Aborts with the ending as soon as the agent must stop. `check` looks at the caps again. */
function limitsOf({ runner, lease, holding, meter }: Job): {
  stop: AbortSignal;
  check(): void;
  clear(): void;
} {
  const capped = new AbortController();
  const marginMs = Math.min(
    lease.packet.envelope.timeSeconds * 1000 * pushMargin.share,
    pushMargin.mostMs,
  );
  let timer: NodeJS.Timeout | undefined;
  const outOfTime = (): void =>
    capped.abort({ how: "failed", failure: timeCapReached, immediate: false } satisfies Ending);

  return {
    stop: AbortSignal.any([capped.signal, holding.lost, runner.closing]),
    check() {
      const { tokens = 0, spendUsd = 0 } = meter.usage;
      if (tokens > holding.caps.tokens || spendUsd > holding.caps.spendUsd)
        capped.abort({ how: "over_budget" } satisfies Ending);
      clearTimeout(timer);
      timer = setTimeout(outOfTime, holding.deadline - marginMs - Date.now()).unref();
    },
    clear: () => clearTimeout(timer),
  };
}

/** To pass a cap would block finished work, so there must be room for as much again. */
function affordsAnother({ holding: { caps }, meter: { usage, latest } }: Job): boolean {
  return (["tokens", "spendUsd"] as const).every(
    (name) => (usage[name] ?? 0) + (latest[name] ?? 0) <= caps[name],
  );
}

/** Hands findings on finished work back to the agent. A round that goes wrong costs that work nothing. */
async function mend(
  job: Job,
  worktree: Worktree,
  { brief, stop }: { brief: string; stop: AbortSignal },
  runAgent: (brief: string) => Promise<Ending>,
): Promise<Ending> {
  const { runner, lease, meter, site, say } = job;
  let tried: string | undefined;

  for (let round = 0; round < proveRounds(runner) && !stop.aborted; round += 1) {
    const { claims } = readClaims(site);
    if (claims.some(({ kind }) => kind === "infeasible") || !affordsAnother(job)) break;
    // An agent that was shown the findings and changed nothing has answered them.
    const head = await worktree.draft(commitMessage(job, true), offline(site));
    const tree = head && (await runner.clone.git(["rev-parse", `${head}^{tree}`]));
    if (!head || !tree || tree === tried) break;
    tried = tree;

    say("proving", "Running assay review and assay prove on the work.");
    const findings = await findingsIn(
      job,
      `${await worktree.ownBase(lease.packet)}..${head}`,
      stop,
    );
    if (findings.length === 0 || stop.aborted) break;
    say("findings", `${counted(findings.length, "finding")}:\n${findings.join("\n")}`);
    const again = briefWith(runner, brief, findings);
    if (again === null) {
      say("unproved", "No finding fits in --context-bytes.");
      break;
    }

    writeClaims(site, []);
    meter.restart();
    const ending = await runAgent(again);
    if (ending.how !== "done" || readClaims(site).claims.length === 0) writeClaims(site, claims);
    if (ending.how === "failed") {
      say("unmended", `${ending.failure.summary} Its work from before the findings is pushed.`);
      return { how: "done", head };
    }
    if (ending.how !== "done") return ending;
  }
  return { how: "done" };
}

/** Runs the setup, the agent and the rounds of mending, within the attempt's caps. */
export async function work(job: Job, worktree: Worktree): Promise<Ending> {
  const { runner, lease, holding, meter, site, say } = job;
  const { stop, check, clear } = limitsOf(job);
  const hidden = Object.values(runner.variables).filter((value) => value.length >= shortestSecret);
  const checkpoint = standIn(job, worktree);
  holding.onHeartbeat = () => {
    check();
    void checkpoint();
  };

  async function run(
    what: "setup" | "agent",
    command: string,
    variables: object,
    input: string,
  ): Promise<Ending> {
    const [startedAt, tail] = [Date.now(), [] as string[]];
    const onLine = (line: string, stream: string): void => {
      if (what === "agent" && stream === "stdout" && meter.read(line)) check();
      if (isPartOfMessage(line)) return;

      const shown = hidden.reduce((text, value) => text.replaceAll(value, "[hidden]"), line);
      say("output", shown);
      if (tail.push(mask(shown).slice(-500)) > tailLines) tail.shift();
    };
    if (!stop.aborted) say(`${what}_started`, `The ${what} starts in ${worktree.folder}.`);
    const order = { input, signal: stop, onLine };
    const exit = stop.aborted
      ? null
      : await launch(site, command, { ...runner.variables, ...variables }, order);

    if (holding.lost.aborted) return { how: "lost" };
    if (stop.aborted) return runner.closing.aborted ? { how: "closing" } : (stop.reason as Ending);
    if (exit === null) return { how: "done" };
    if (runner.confinement && tail.some((line) => missingFile.some((sign) => line.includes(sign))))
      say(
        "contained",
        `The ${what} runs contained. If it needs a file from outside the repository, give --allow-read PATH.`,
      );
    const failure = {
      category: `${what}_failed` as const,
      summary: `The ${what} ${exit}.`,
      detail: tail.join("\n"),
    };
    return {
      how: "failed",
      failure,
      immediate: what === "setup" || Date.now() - startedAt < immediateMs,
    };
  }

  function runAgent(brief: string): Promise<Ending> {
    const own = Object.entries(agentVariables).map(([name, valueIn]) => [name, `${valueIn(job)}`]);
    writePrompt(site, brief);
    return run("agent", runner.agent.command, Object.fromEntries(own), brief);
  }

  try {
    check();
    const setup =
      runner.options.setup ?? (existsSync(join(worktree.folder, setupFile)) && `sh ${setupFile}`);
    if (runner.container) await worktree.ignoreSubmodules();
    if (runner.confinement) await worktree.lendRepository();
    if (setup) {
      writePrompt(site, lease.packet.prompt);
      const ending = await run("setup", setup, {}, "");
      await worktree.noteSetup();
      if (ending.how !== "done") return ending;
    }
    const brief = await briefOf(runner, lease.packet, worktree);
    const ending = await runAgent(brief);
    if (ending.how !== "done") return ending;
    return await mend(job, worktree, { brief, stop }, runAgent).catch((error: Error) => {
      say("unproved", `The work could not be proved. ${error.message}`);
      return ending;
    });
  } finally {
    holding.onHeartbeat = () => {};
    clear();
  }
}
