import { counted } from "../../platform/wording.ts";
import type { Report } from "./read.ts";
import { hasFailed, type TestCase, type TestStatus } from "./report.ts";

/** The first few of a list, and how many more there are. */
export function someOf(names: string[], shown = 5): string {
  const more = names.length > shown ? ` and ${names.length - shown} more` : "";
  return names.slice(0, shown).join(", ") + more;
}

export function countTests(tests: TestCase[]): Record<TestStatus | "total", number> {
  const counts = { total: tests.length, passed: 0, failed: 0, errored: 0, skipped: 0 };
  for (const { status } of tests) counts[status] += 1;
  return counts;
}

export function isRed(report: Report): boolean {
  return "tests" in report && (report.faults.length > 0 || report.tests.some(hasFailed));
}

/** What a report holds, in one line. */
export function summarise(report: Report): string {
  if ("tests" in report) {
    const { total, ...counts } = countTests(report.tests);
    const parts = Object.entries(counts).flatMap(([status, count]) =>
      count > 0 ? `${count} ${status}` : [],
    );
    if (report.faults.length > 0)
      parts.push(`${counted(report.faults.length, "fault")} outside tests`);
    return `${counted(total, "test")}: ${parts.join(", ") || "none ran"}`;
  }

  if ("mutants" in report) {
    const killed = report.mutants.filter(({ status }) => status === "killed").length;
    return `${counted(report.mutants.length, "mutant")}: ${killed} killed`;
  }

  const hit = report.files.reduce((sum, file) => sum + file.hit.length, 0);
  const missed = report.files.reduce((sum, file) => sum + file.missed.length, 0);
  return `${hit} of ${counted(hit + missed, "line")} run, in ${counted(report.files.length, "file")}`;
}
