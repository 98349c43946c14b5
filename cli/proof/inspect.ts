import { isRefusal } from "../../core/platform/api/refusal.ts";
import { witnessLimits } from "../../core/platform/limits.ts";
import { labelOf, matchCheck } from "../../core/proof/matching.ts";
import { nearestTests } from "../../core/proof/nearest.ts";
import { isZip, listArchive, mayBeEvidence, wentUnread } from "../../core/proof/reports/archive.ts";
import { type Report, readReport } from "../../core/proof/reports/read.ts";
import { hasFailed, type TestCase } from "../../core/proof/reports/report.ts";
import { countTests, summarise } from "../../core/proof/reports/summary.ts";
import { CliError, printable, printJson, printTable } from "../platform/terminal.ts";
import { readBytes, reportIn } from "./files.ts";

export interface InspectOptions {
  json?: boolean;
  check?: string;
}

async function reportsInArchive(
  path: string,
  archive: Uint8Array,
): Promise<[name: string, report: Report][]> {
  const entries = await listArchive(archive, mayBeEvidence);
  if (isRefusal(entries)) throw new CliError(`${path}: ${entries.detail} (${entries.code})`);

  const reports: [string, Report][] = [];
  for (const { name, read } of entries) {
    const bytes = await read();
    const report = isRefusal(bytes) ? bytes : readReport(bytes);
    if (!isRefusal(report)) reports.push([name, report]);
    else if (wentUnread(name, report)) {
      throw new CliError(`${path}/${name}: ${report.detail} (${report.code})`);
    }
  }
  if (reports.length === 0) throw new CliError(`${path} holds no report (report_unknown)`);
  return reports;
}

function testsOf(report: Report): TestCase[] {
  return "tests" in report ? report.tests : [];
}

function printTests(tests: TestCase[], whenEmpty: string): void {
  printTable(
    tests.map((test) => ({ status: test.status, test: labelOf(test), message: test.message })),
    whenEmpty,
  );
}

function inspectCheck(check: string, all: TestCase[], json: boolean | undefined): void {
  const tests = matchCheck(check, all).flatMap((place) => all[place] ?? []);
  const nearMatches = tests.length > 0 ? [] : nearestTests(check, all);
  const offer = nearMatches.length > 0 ? ` Nearest: ${nearMatches.join(", ")}.` : "";
  if (json) printJson({ check, tests, nearMatches });
  else printTests(tests, printable(`The name matches no test.${offer}`));
  if (tests.length === 0) process.exitCode = 1;
}

export async function inspect(path: string, { json, check }: InspectOptions): Promise<void> {
  const bytes = readBytes(path, witnessLimits.archiveBytes);
  const reports: [string, Report][] = isZip(bytes)
    ? await reportsInArchive(path, bytes)
    : [[path, reportIn(path, bytes)]];
  const tests = reports.flatMap(([, report]) => testsOf(report));
  const listed = reports.map(([name, report]) => ({
    name,
    kind: report.kind,
    summary: summarise(report),
  }));

  if (check !== undefined) {
    inspectCheck(check, tests, json);
  } else if (json) {
    const whole = isZip(bytes)
      ? { kind: "archive", reports: listed }
      : { ...listed[0], ...reports[0]?.[1] };
    printJson({ ...whole, counts: countTests(tests), tests });
  } else {
    for (const { name, kind, summary } of listed)
      console.log(printable(`${name}: ${kind}, ${summary}`));
    for (const [, report] of reports)
      if ("faults" in report) for (const fault of report.faults) console.log(printable(fault));
    if (tests.some(hasFailed)) printTests(tests.filter(hasFailed), "");
  }
}
