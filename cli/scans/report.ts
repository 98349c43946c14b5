import { explain } from "../../core/admission/reasons.ts";
import type { ScanProblem, ScanView } from "../../core/scans/view.ts";

export function progressLine({ status, progress, stopDetail }: ScanView): string {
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

const files = (count: number): string => `${count} ${count === 1 ? "file" : "files"}`;

/** Problems first, and always what went unexamined. */
export function reportLines(scan: ScanView, problems: ScanProblem[]): string[] {
  const states = Object.entries(scan.files).map(
    ([state, count]) => `${count} ${state.replaceAll("_", " ")}`,
  );
  const excluded = Object.entries(scan.exclusions).map(
    ([reason, count]) => `  ${files(count)}: ${explain(reason).sentence}`,
  );
  const withheld = Object.entries(scan.practices).flatMap(([practice, counts]) =>
    Object.entries(counts.withheld).map(
      ([reason, count]) => `  ${practice}, on ${files(count)}: ${explain(reason).sentence}`,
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
