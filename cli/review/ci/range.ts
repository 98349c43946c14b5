import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { remoteOf } from "../../forges/remote.ts";
import { commitNamed, commitsNamed, gitBytes, gitLine } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";
import { usualBranches } from "../../proof/change.ts";
import type { Job } from "./job.ts";

const depths = [50, 1000, 2 ** 31 - 1];
const isHash = (name: string): boolean => /^[0-9a-f]{40,64}$/.test(name);

/** Tries the clone's own access first. The job's token is given to this one process, for its own site. */
async function fetchInto(folder: string, job: Job | null, words: string[]): Promise<void> {
  const remote = await remoteOf(folder);
  if (!remote) return;

  const args = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", remote, ...words];
  const attempt = (env: Record<string, string>) =>
    gitBytes(folder, args, "", Infinity, { GIT_TERMINAL_PROMPT: "0", ...env }).catch(() => null);
  if ((await attempt({})) || !job?.token) return;
  await attempt({
    GIT_CONFIG_COUNT: "1",
    GIT_CONFIG_KEY_0: `http.${job.site}/.extraheader`,
    GIT_CONFIG_VALUE_0: `Authorization: Basic ${btoa(`x-access-token:${job.token}`)}`,
  });
}

/** The commits at which a shallow clone's history is cut off. */
async function cutsOf(folder: string): Promise<string[]> {
  const file = resolve(folder, await gitLine(folder, "rev-parse", "--git-path", "shallow"));
  return existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
}

/**
 * Where the head parted from the base. Null unless the clone holds all that either has done since,
 * for with a cut in that, git may name a commit that is too old.
 */
async function partingOf(folder: string, base: string, head: string): Promise<string | null> {
  const [ours, ...theirs] = await commitsNamed(folder, head, base, `refs/remotes/origin/${base}`);
  const tip = theirs.find(Boolean);
  if (!ours || !tip) return null;

  const [shared, cuts] = await Promise.all([
    gitLine(folder, "merge-base", tip, ours).catch(() => null),
    cutsOf(folder),
  ]);
  if (!shared || cuts.length === 0) return shared;
  const since = (await gitLine(folder, "rev-list", ours, tip, `^${shared}`)).split("\n");
  return since.some((commit) => cuts.includes(commit)) ? null : shared;
}

/** What to ask the remote for, to have this name. A name such as `HEAD~3` comes with the head. */
function refspecsOf(name: string): string[] {
  if (isHash(name)) return [name];
  const branch = name.replace(/^(?:refs\/heads|refs\/remotes\/origin|origin)\//, "");
  if (/[~^:*\s]|^HEAD$/.test(branch)) return [];
  return [`+refs/heads/${branch}:refs/remotes/origin/${branch}`];
}

async function fetchParting(folder: string, job: Job | null, base: string, head: string) {
  let shared = await partingOf(folder, base, head);
  if (shared) return shared;

  const shallow = (await cutsOf(folder)).length > 0;
  for (const options of shallow ? depths.map((depth) => [`--depth=${depth}`]) : [[]]) {
    // Apart, so that a name which the remote lacks does not keep the other from it.
    for (const refspec of [head, ...refspecsOf(base)])
      await fetchInto(folder, job, [...options, refspec]);
    shared = await partingOf(folder, base, head);
    if (shared) break;
  }
  return shared;
}

async function defaultBranchOf(folder: string): Promise<string | undefined> {
  const names = ["origin/HEAD", ...usualBranches.flatMap((name) => [`origin/${name}`, name])];
  const tips = await commitsNamed(folder, ...names);
  return names[tips.findIndex(Boolean)];
}

/**
 * The change as `BASE..HEAD`, or as one commit where the head is on its base. The head is the pull
 * request's own, whatever is checked out, and what a shallow clone lacks is fetched.
 */
export async function rangeOf(
  folder: string,
  job: Job | null,
  named: string | undefined,
): Promise<{ range: string; head: string }> {
  const told = job?.head && isHash(job.head) ? job.head : null;
  const head = told ?? (await commitNamed(folder, "HEAD"));
  if (!head) throw new CliError("The repository has no commit yet.");

  const onDefault = job?.branch !== undefined && job.branch === job.defaultBranch;
  const before = onDefault && /[^0]/.test(job.before ?? "") ? job.before : undefined;
  const given = named ?? (job?.base || undefined);
  const base = given ?? before ?? job?.defaultBranch ?? (await defaultBranchOf(folder));
  if (!base) throw new CliError("No default branch was found. Name the base with --base.");

  const shared = await fetchParting(folder, job, base, head);
  if (!shared) {
    throw new CliError(
      `This clone holds no history that ${head.slice(0, 7)} shares with "${base}", and none could be fetched. Check the name, or clone in full.`,
    );
  }
  if (shared !== head) return { range: `${shared}..${head}`, head };
  if (given) throw new CliError(`${head.slice(0, 7)} has no commit that "${base}" lacks.`);

  await fetchParting(folder, job, `${head}^`, head);
  return { range: head, head };
}
