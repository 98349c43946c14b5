import type { Steps } from "../../platform/steps.ts";
import { type CoverageReport, type FileCoverage, UnreadableReport } from "./report.ts";
import { requireRoom, type XmlFormat } from "./xml.ts";

/** A line that is listed twice, by two classes or two records, is hit if either hit it. */
function settle(file: FileCoverage): FileCoverage {
  const hit = new Set(file.hit);
  const missed = new Set(file.missed.filter((line) => !hit.has(line)));
  return { ...file, hit: [...hit], missed: [...missed] };
}

function* linesOf(chunks: Iterable<string>): Generator<string> {
  let rest = "";
  for (const chunk of chunks) {
    const lines = chunk.split(/\r\n?|\n/);
    lines[0] = rest + lines[0];
    rest = lines.pop() ?? "";
    yield* lines;
  }
  yield rest;
}

function malformed(detail: string): UnreadableReport {
  return new UnreadableReport("report_malformed", `the lcov report ${detail}`);
}

const linesPerStep = 50_000;

function note(file: FileCoverage, line: number, hits: number): void {
  (hits > 0 ? file.hit : file.missed).push(line);
  requireRoom(file.hit.length + file.missed.length);
}

export function* readLcov(chunks: Iterable<string>): Steps<CoverageReport> {
  const files: FileCoverage[] = [];
  let test: string | undefined;
  let file: FileCoverage | undefined;
  let last = "";
  let read = 0;

  for (const untrimmed of linesOf(chunks)) {
    if (++read % linesPerStep === 0) yield;
    const line = untrimmed.trim();
    if (line === "" || line.startsWith("#")) continue;
    last = line;

    if (line.startsWith("DA:")) {
      const [, number, hits] = /^DA:\s*(\d+),\s*([^,]+)/.exec(line) ?? [];
      if (!file || !number) throw malformed(`has a damaged line: ${line.slice(0, 60)}`);
      note(file, Number(number), Number(hits));
    } else if (line.startsWith("TN:")) {
      test = line.slice(3).trim() || undefined;
    } else if (line.startsWith("SF:")) {
      if (file) throw malformed(`is cut short in the record of ${file.path}`);
      file = { path: line.slice(3), hit: [], missed: [], test };
    } else if (line === "end_of_record" && file) {
      requireRoom(files.push(settle(file)));
      file = undefined;
    }
  }

  if (last !== "end_of_record") throw malformed("is cut short: it does not end with end_of_record");
  return { kind: "lcov", files };
}

export function coberturaFormat(): XmlFormat<CoverageReport> {
  const files = new Map<string, FileCoverage>();
  let file: FileCoverage | undefined;

  return {
    open(name, { filename, number, hits, clover }, parent) {
      if (clover || (name === "project" && parent === "coverage")) {
        throw new UnreadableReport("report_unknown", "this is Clover: write Cobertura or lcov");
      }
      if (name === "class" && filename) {
        file = files.get(filename) ?? { path: filename, hit: [], missed: [] };
        requireRoom(files.set(filename, file).size);
      } else if (name === "line" && file && Number.isInteger(Number(number))) {
        note(file, Number(number), Number(hits));
      }
      return false;
    },
    close(name) {
      if (name === "class") file = undefined;
    },
    end: () => ({ kind: "cobertura", files: [...files.values()].map(settle) }),
  };
}
