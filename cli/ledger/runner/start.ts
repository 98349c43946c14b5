import { setMaxListeners } from "node:events";
import { join } from "node:path";
import { containerOrder } from "../../../core/ledger/packets/container.ts";
import { isRefusal, parseInput } from "../../../core/platform/api/refusal.ts";
import { ApiClient, ApiError } from "../../platform/client/client.ts";
import { clientFor, show } from "../../platform/client/command.ts";
import { projectOf, projectPath } from "../../platform/client/project.ts";
import { CliError, shellWords } from "../../platform/terminal.ts";
import { abandonedNotes, openClone, workFolderOf } from "./clone.ts";
import { confinementOf, containmentFor, passedVariables } from "./containment.ts";
import { openUsersForge, type ProjectFacts } from "./forge.ts";
import { invocation, offline, siteOf } from "./launch.ts";
import type { RunnerOptions } from "./options.ts";
import { ownAgent, presets } from "./presets.ts";
import { openJournal, type Runner, type RunReleases, Streak } from "./runner.ts";
import { runOnce, stand } from "./wake.ts";
import { agentVariableNames } from "./work.ts";
import { Worktree } from "./worktree.ts";

type Plan = Pick<Runner, "agent" | "variables" | "container">;

const revokingMs = 5000;

function planOf(options: RunnerOptions): Plan {
  const surroundings = {
    contained: !options.uncontained,
    variables: [...agentVariableNames, ...(options.env ?? [])],
  };
  const agent = options.preset
    ? presets[options.preset](surroundings)
    : options.agent && ownAgent(options.agent);
  if (!agent)
    throw new CliError("Name the agent: --preset claude, --preset codex, or --agent COMMAND.");
  if (options.lanes === 0) throw new CliError("--lanes must be at least 1.");
  const variables = passedVariables(options.env ?? [], agent.variables);

  const { container: image, cpus, memoryMb, network, dryRun } = options;
  if (image === undefined) {
    if (dryRun || cpus || memoryMb || network)
      throw new CliError("--dry-run, --cpus, --memory-mb and --network go with --container.");
    return { agent, variables, container: null };
  }
  const order = parseInput(containerOrder, {
    image,
    cpus,
    memoryMb,
    network,
    workdir: workFolderOf(options),
  });
  if (isRefusal(order)) throw new CliError(`--container: ${order.detail}`);
  return { agent, variables, container: order.value };
}

function printDryRun(options: RunnerOptions, { agent, variables, container }: Plan): void {
  const site = {
    attemptId: "ATTEMPT",
    folder: join(workFolderOf(options), "CLONE", "ATTEMPT"),
    container,
    confinement: null,
  };
  const unset = Object.fromEntries(agentVariableNames.map((name) => [name, ""]));
  const { argv } = invocation(site, agent.command, { ...variables, ...unset });
  show(options, argv, () => [shellWords(argv)]);
}

/** Claims are never a person's, who could then not judge from outside the attempt. */
async function asRunner<Result>(
  given: ApiClient,
  project: string,
  work: (client: ApiClient) => Promise<Result>,
): Promise<Result> {
  if (given.login.token.startsWith("assay_runner_")) return work(given);

  const order = { kind: "runner", project, name: "assay runner, while it runs" };
  const { id, token } = await given
    .post<{ id: string; token: string }>("/tokens", order)
    .catch((error: unknown) => {
      if (!(error instanceof ApiError && error.problem.status === 403)) throw error;
      throw new CliError(
        `The runner needs an admin's login, or a runner's token in ASSAY_TOKEN. An admin gets one with: assay tokens create runner --project ${project}`,
      );
    });
  try {
    return await work(new ApiClient({ ...given.login, token }));
  } finally {
    // Its secret ends with this process in any case.
    const signal = AbortSignal.timeout(revokingMs);
    await given.call("DELETE", `/tokens/${id}`, undefined, { signal }).catch(() => {});
  }
}

async function assemble(options: RunnerOptions, plan: Plan, closing: AbortSignal): Promise<Runner> {
  const client = clientFor(options);
  const contain = await containmentFor(options);

  const project = await projectOf(client, options);
  const facts = await client.get<ProjectFacts>(projectPath(project));
  const [clone, forge] = await Promise.all([openClone(options), openUsersForge(facts)]);
  const lanes = options.lanes ?? facts.lanes;
  return {
    ...plan,
    options,
    client,
    project,
    lanes,
    clone,
    confinement: contain && confinementOf(contain, options, plan.agent, clone),
    forge,
    closing,
    streak: new Streak(),
    journal: openJournal(options.json),
  };
}

/** Commits and keeps what a runner that was killed left in its worktrees. */
async function tidy(runner: Runner): Promise<void> {
  const { clone, journal } = runner;
  for (const note of abandonedNotes(clone)) {
    const worktree = new Worktree(clone, note);
    try {
      const unread = await worktree.adoptCommits(offline(siteOf(runner, note.attemptId)));
      if (unread) journal("kept", unread);
      const head = await worktree.commit("Unfinished work of a runner that was killed\n");
      if (head)
        journal("kept", `An earlier runner's work is kept as ${await worktree.keep(head)}.`);
      const keptAside = await worktree.keepChangedSetup(head);
      if (keptAside) journal("kept", keptAside);
      await worktree.remove();
    } catch (error) {
      journal("error", `${worktree.folder} is left as it is. ${(error as Error).message}`);
    }
  }
}

/** From here on, Ctrl-C asks for an orderly end. A launcher repeats signals, so a second one does no more. */
function closeOnSignals(closing: AbortController): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => closing.abort());
}

async function release(
  options: RunnerOptions,
  closing: AbortController,
  runReleases: RunReleases,
): Promise<boolean> {
  const client = clientFor(options);
  const project = await projectOf(client, options);
  const forge = await openUsersForge(await client.get(projectPath(project)));
  if (!forge) throw new CliError(`${project} has no forge, so there is nothing to merge.`);

  closeOnSignals(closing);
  const { mergeMethod: method, once = false, json } = options;
  return runReleases({
    client,
    project,
    forge,
    method,
    once,
    closing: closing.signal,
    journal: openJournal(json),
  });
}

async function build(options: RunnerOptions, closing: AbortController): Promise<boolean> {
  if (process.platform === "win32")
    throw new CliError("The runner needs a POSIX shell. On Windows, use WSL.");
  const assembled = await assemble(options, planOf(options), closing.signal);
  await tidy(assembled);

  closeOnSignals(closing);
  const { project, lanes, agent, journal } = assembled;
  return asRunner(assembled.client, project, (client) => {
    const runner = { ...assembled, client };
    journal("started", `Taking work for ${project}, ${lanes} at a time. ${agent.unenforced}`);
    return options.once ? runOnce(runner) : stand(runner, () => closing.abort()).then(() => true);
  });
}

export async function startRunner(options: RunnerOptions, runReleases: RunReleases): Promise<void> {
  if (options.dryRun) return printDryRun(options, planOf(options));

  const closing = new AbortController();
  setMaxListeners(0, closing.signal);
  const wentWell = await (options.release
    ? release(options, closing, runReleases)
    : build(options, closing));
  if (!wentWell) process.exitCode = 1;
}
