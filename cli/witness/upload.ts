import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { witnessLimits } from "../../core/platform/limits.ts";
import { atOnce } from "../../core/platform/steps.ts";
import { readingFindings, sourceNamed } from "../../core/proof/findings/read.ts";
import { mayBeEvidence, previewFileName, wentUnread } from "../../core/proof/reports/archive.ts";
import { readReport } from "../../core/proof/reports/read.ts";
import { pictureType } from "../../core/witness/evidence/evidence.ts";
import { requirementOfBranch } from "../../core/witness/gate.ts";
import { requirementNamedBy } from "../../core/witness/naming.ts";
import { ciContext, reporterClient } from "../forges/ci.ts";
import { ApiError } from "../platform/client/client.ts";
import type { ClientOptions } from "../platform/client/command.ts";
import { projectPath } from "../platform/client/project.ts";
import { CliError, printable, printJson, printTable } from "../platform/terminal.ts";
import { readBytes } from "../proof/files.ts";

interface UploadOptions extends ClientOptions {
  project: string;
  commit?: string;
  preview?: string;
  check?: string;
}

interface Taken {
  files: { name: string; kind: string; detail: string }[];
}

function readAny(bytes: Uint8Array) {
  const report = readReport(bytes);
  const unknown = isRefusal(report) && report.code === "report_unknown";
  return (unknown && atOnce(readingFindings(bytes))) || report;
}

/** A damaged report is sent all the same: the door has to know that it went unread. */
function isEvidence(path: string): boolean {
  if (/\.(?:png|jpe?g|gif|webp|zip)$/i.test(path) || path.endsWith(previewFileName))
    return !path.includes("lcov-report/");
  if (!mayBeEvidence(path)) return false;
  if (statSync(path).size > witnessLimits.reportBytes) return true;

  const report = readAny(readBytes(path));
  if (!isRefusal(report) || wentUnread(path, report)) return true;
  return report.code === "report_unknown" ? sourceNamed(path) === "analysis" : !!sourceNamed(path);
}

/**
 * Links are passed over: the folder was filled by the repository's code, and this job holds a token.
 * Node's own recursive listing would follow a link to a folder.
 */
function filesBelow(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (entry.isDirectory()) return filesBelow(path);
    return entry.isFile() ? path : [];
  });
}

function filesIn(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  return filesBelow(path).filter(isEvidence).sort();
}

/** Proofs and the reporter's own reports say where they were made. */
function commitReported(files: string[]): string | undefined {
  const heads = files.flatMap((path) => {
    const report = path.endsWith(".json") && readAny(readBytes(path, witnessLimits.reportBytes));
    return report && "head" in report ? (report.head ?? []) : [];
  });
  if (new Set(heads).size > 1)
    throw new CliError("The reports are of different commits. Upload each one's separately.");
  return heads[0];
}

/** Evidence for a verdict is never tied to a commit by a guess. Findings are checked against its diff. */
function onlyFindings(files: string[]): boolean {
  const holdsFindings = (path: string): boolean =>
    sourceNamed(path) !== null || "reports" in readAny(readBytes(path, witnessLimits.archiveBytes));
  return files.length > 0 && files.every(holdsFindings);
}

/** The checkout that the command runs in, if it runs in one. */
function checkoutHere(): { root?: string; head?: string } {
  const asked = spawnSync("git", ["rev-parse", "--show-toplevel", "HEAD"], { encoding: "utf8" });
  const [root, head] = asked.status === 0 ? asked.stdout.split("\n") : [];
  return { root, head };
}

export async function upload(paths: string[], options: UploadOptions): Promise<void> {
  const { head, job, round } = ciContext();
  const files = paths.flatMap(filesIn);
  const checkout = checkoutHere();
  // The repository's code wrote the report, so in CI it does not get to choose the commit.
  const commit =
    options.commit ||
    head ||
    commitReported(files) ||
    (onlyFindings(files) ? checkout.head : undefined);
  if (!commit) throw new CliError("Name the commit that was tested with --commit.");
  if (files.length === 0 && !options.preview)
    throw new CliError("There is no report or screenshot to upload.");

  const client = await reporterClient(options);
  const below = projectPath(options.project, `/commits/${encodeURIComponent(commit)}`);
  const taken: Taken["files"] = [];
  const refused: string[] = [];

  for (const path of files) {
    const name = [job ?? [], relative(".", path).replaceAll("\\", "/")]
      .flat()
      .join("/")
      .slice(-300);
    const query = new URLSearchParams({
      name,
      round: String(round),
      ...(checkout.root && { root: checkout.root }),
      ...(options.check && { check: options.check }),
    });
    try {
      const bytes = readBytes(path, witnessLimits.archiveBytes);
      const contentType = pictureType(bytes) ?? "application/octet-stream";
      taken.push(
        ...(await client.post<Taken>(`${below}/reports?${query}`, bytes, { contentType })).files,
      );
    } catch (error) {
      const aboutFile =
        error instanceof ApiError
          ? [413, 422].includes(error.problem.status)
          : error instanceof CliError;
      if (!aboutFile) throw error;
      refused.push((error as Error).message);
    }
  }
  if (options.preview)
    taken.push(
      ...(await client.post<Taken>(`${below}/previews`, { url: options.preview, round })).files,
    );

  if (options.json) printJson({ files: taken, refused });
  else
    printTable(
      taken.map(({ name, kind, detail }) => ({ name, kind, detail })),
      "Nothing was taken.",
    );
  if (refused.length > 0) throw new CliError(refused.join("\n"), 1);
}

/** One check to a line. A change that names no requirement has none, which is no failure. */
export async function printChecks(
  given: string | undefined,
  options: ClientOptions & { project: string },
): Promise<void> {
  const context = ciContext();
  const reference = given ?? requirementNamedBy(context) ?? requirementOfBranch(context.branch);
  const path = `/requirements/${encodeURIComponent(`${options.project}:${reference}`)}/checks`;
  const { checks } = reference
    ? await (await reporterClient(options)).get<{ checks: string[] }>(path)
    : { checks: [] };

  if (options.json) printJson({ checks });
  else for (const check of checks) console.log(printable(check).replaceAll("\n", " "));
}
