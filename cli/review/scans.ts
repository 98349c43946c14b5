import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { counted } from "../../core/platform/wording.ts";
import { explain } from "../../core/review/examine/admission/reasons.ts";
import type { ScanProblem, ScanView } from "../../core/review/scans/scan.ts";
import type { ApiClient } from "../platform/client/client.ts";
import {
  type ClientOptions,
  clientCommand,
  clientFor,
  showList,
} from "../platform/client/command.ts";
import { glanceMs } from "../platform/client/pace.ts";
import {
  listingCommand,
  projectCommand,
  projectOf,
  projectPath,
  withQuery,
} from "../platform/client/project.ts";
import { CliError, printable, printJson, wholeNumber } from "../platform/terminal.ts";

function progressLine({ status, progress, stopDetail }: ScanView): string {
  const files =
    progress.total > 0 ? `${progress.ended} of ${progress.total} files` : "no files listed";
  return `${status}: ${files}${stopDetail ? `. ${stopDetail}` : ""}`;
}

function problemLines({
  path,
  practice,
  severity,
  message,
  citations: [place],
}: ScanProblem): string[] {
  const heading = `${place?.path ?? path}:${place?.startLine} ${severity} ${practice}`;
  const quoted = place?.quote.split("\n").map((line) => `  | ${line}`) ?? [];
  return [heading, `  ${message}`, ...quoted, ""];
}

/** Problems first, and always what went unexamined. */
function reportLines(scan: ScanView, problems: ScanProblem[]): string[] {
  const states = Object.entries(scan.files).map(
    ([state, count]) => `${count} ${state.replaceAll("_", " ")}`,
  );
  const excluded = Object.entries(scan.exclusions).map(
    ([reason, count]) => `  ${counted(count, "file")}: ${explain(reason).sentence}`,
  );
  const withheld = Object.entries(scan.practices).flatMap(([practice, counts]) =>
    Object.entries(counts.withheld).map(
      ([reason, count]) =>
        `  ${practice}, on ${counted(count, "file")}: ${explain(reason).sentence}`,
    ),
  );
  const unexamined = [...excluded, ...withheld];
  return [
    ...problems.flatMap(problemLines),
    `Scan ${scan.id} is ${scan.status}${scan.version ? ` at ${scan.version.slice(0, 7)}` : ""}. ${scan.stopDetail ?? ""}`.trim(),
    `Problems: ${problems.length}. Files: ${states.join(", ") || "none listed"}.`,
    ...(unexamined.length > 0 ? ["Not examined:", ...unexamined] : []),
  ];
}

interface Options extends ClientOptions {
  practice?: string[];
  path?: string[];
  ref?: string;
  repo?: string;
  force?: boolean;
  budget?: number;
  wait?: boolean;
  project?: string;
}

const slowestPollMs = 2000;

const scanPath = (id: string): string => `/scans/${encodeURIComponent(id)}`;

async function follow(client: ApiClient, id: string): Promise<ScanView> {
  let shown = "";
  for (let looks = 0; ; looks++) {
    const scan = await client.get<ScanView>(scanPath(id));
    if (scan.endedAt) return scan;

    const line = progressLine(scan);
    if (line !== shown) console.error(printable(line));
    shown = line;
    await sleep(glanceMs(looks, slowestPollMs));
  }
}

/** Exits 1 if there are problems, and 2 if the scan failed. */
async function report(id: string, options: Options): Promise<void> {
  const client = clientFor(options);
  const scan = await (options.wait ? follow(client, id) : client.get<ScanView>(scanPath(id)));
  const problems = scan.endedAt
    ? await Array.fromAsync(client.list<ScanProblem>(`${scanPath(id)}/report`))
    : [];

  if (options.json) printJson({ scan, problems });
  else
    console.log(
      printable(scan.endedAt ? reportLines(scan, problems).join("\n") : progressLine(scan)),
    );
  process.exitCode = scan.status === "failed" ? 2 : Number(problems.length > 0);
}

async function announce({ scanId }: { scanId: string }, options: Options): Promise<void> {
  if (options.wait) return report(scanId, options);
  if (options.json) return printJson({ scanId });
  console.log(`Started. Follow it with: assay scan report ${scanId} --wait`);
}

async function localCheckout(
  client: ApiClient,
  repo: string,
  ref = "HEAD",
): Promise<{ checkout: string; ref: string }> {
  const cwd = resolve(repo);
  const { execa } = await import("execa");
  const { uploadCheckout } = await import("./examine/upload.ts");
  const found = await execa(
    "git",
    ["rev-parse", "--verify", "--end-of-options", `${ref}^{commit}`],
    { cwd, reject: false },
  );
  if (found.failed) throw new CliError(`${cwd} is not a git repository with a commit "${ref}".`);

  const checkout = await uploadCheckout(client, cwd, found.stdout);
  if (!checkout) throw new CliError("The repository is past the checkout limit.");
  return { checkout, ref: found.stdout };
}

async function start(named: string | undefined, options: Options): Promise<void> {
  const client = clientFor(options);
  const project = named ?? (await projectOf(client, options));
  const { practice: practices, path: paths, budget: budgetTokens, force, ref, repo } = options;
  const source = repo ? await localCheckout(client, repo, ref) : { ref };
  const order = { practices, paths, budgetTokens, force, ...source };
  await announce(await client.post(projectPath(project, "/scans"), order), options);
}

async function resume(id: string, options: Options): Promise<void> {
  const body = { budgetTokens: options.budget };
  await announce(await clientFor(options).post(`${scanPath(id)}/resume`, body), options);
}

async function cancel(id: string, options: Options): Promise<void> {
  const client = clientFor(options);
  await client.post(`${scanPath(id)}/cancel`);
  if (options.json) printJson(await client.get(scanPath(id)));
  else console.log(`Cancelled. Carry on with: assay scan resume ${id}`);
}

function list(options: Options): Promise<void> {
  return showList<ScanView>(
    options,
    withQuery("/scans", { project: options.project || undefined }),
    ({ id, status, stopReason, version, progress, createdAt }) => ({
      id,
      status,
      reason: stopReason,
      commit: version?.slice(0, 7),
      files: `${progress.ended}/${progress.total}`,
      started: createdAt,
    }),
    "No scans yet.",
  );
}

const budget = ["--budget <tokens>", "the most tokens to spend", wholeNumber] as const;
const wait = ["--wait", "follow it to its end, and print the report"] as const;

export function scansVerbs(program: Command): void {
  const scan = program.command("scan").description("review every file of a repository");

  projectCommand(scan, "start [project]", "scan a project's default branch")
    .option("--practice <slugs...>", "only these practices")
    .option("--path <globs...>", "only these files")
    .option("--ref <ref>", "another branch, tag or commit")
    .option("--repo <dir>", "upload this local repository, in place of the forge's")
    .option("--force", "measure even the files that have not changed")
    .option(...budget)
    .option(...wait)
    .action(start);

  listingCommand(scan, "list", "list scans, newest first").action(list);

  clientCommand(scan, "report <scan>", "print a scan's progress or, once it has ended, its report")
    .option(...wait)
    .action(report);

  clientCommand(scan, "cancel <scan>", "stop a scan, keeping what it has examined").action(cancel);

  clientCommand(scan, "resume <scan>", "carry on a stopped scan")
    .option(...budget)
    .option(...wait)
    .action(resume);
}
