import type { Steps } from "../../platform/steps.ts";
import { type CoverageReport, type FileCoverage, UnreadableReport } from "./report.ts";
import { requireRoom, requireValues, type XmlFormat } from "./xml.ts";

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

  // Any other line after the last record is a stray one, such as a script prints.
  if (file || files.length === 0 || /^(?:TN:|(?:TN?|SF?)$)/.test(last))
    throw malformed("is cut short: it does not end with end_of_record");
  return { kind: "lcov", files };
}

const mostSources = 200;
const longestSource = 4096;

export function coberturaFormat(): XmlFormat<CoverageReport> {
  const files = new Map<string, FileCoverage>();
  const sources = new Set<string>();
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
      return name === "source";
    },
    close(name, text) {
      if (name === "class") file = undefined;
      if (name !== "source" || text.trim() === "") return;
      if (sources.add(text.trim()).size <= mostSources && text.length <= longestSource) return;
      const detail = `the report has more than ${mostSources} sources, or one that is too long`;
      throw new UnreadableReport("report_too_large", detail);
    },
    end() {
      const report = { kind: "cobertura" as const, files: [...files.values()].map(settle) };
      return sources.size > 0 ? { ...report, sources: [...sources] } : report;
    },
  };
}

const jacocoParts = new Set(["sessioninfo", "group", "package", "counter"]);

export function jacocoFormat(): XmlFormat<CoverageReport> {
  const files: FileCoverage[] = [];
  let folder = "";
  let file: FileCoverage | undefined;

  return {
    open(element, { name = "", nr, ci }, parent) {
      if (parent === "report" && !jacocoParts.has(element))
        throw new UnreadableReport("report_unknown", "this <report> is not JaCoCo's");

      if (element === "package") {
        folder = name && `${name.slice(-longestSource)}/`;
      } else if (element === "sourcefile") {
        file = { path: folder + name, hit: [], missed: [] };
        requireRoom(files.push(file));
      } else if (element === "line" && file && Number.isInteger(Number(nr))) {
        note(file, Number(nr), Number(ci));
      }
      return false;
    },
    close(element) {
      if (element === "sourcefile") file = undefined;
    },
    end: () => ({ kind: "jacoco", files: files.map(settle) }),
  };
}

const goBlock = /^(\d{1,9})\.\d+,(\d{1,9})\.\d+ (\d+) (\d+)$/;
const longestGoBlock = 20_000;

/** What `go test -coverprofile` writes: a line for each block, and again for each test binary. */
export function* readGoCover(chunks: Iterable<string>): Steps<CoverageReport> {
  const files = new Map<string, Map<number, boolean>>();
  let stray: string | undefined;
  let ended = false;
  let read = 0;
  let kept = 0;
  // A few bytes could otherwise stand for a billion lines.
  let room = longestGoBlock;

  const damaged = (detail: string): UnreadableReport =>
    new UnreadableReport("report_malformed", `the cover profile ${detail}`);

  for (const untrimmed of linesOf(chunks)) {
    if (++read % linesPerStep === 0) yield;
    const line = untrimmed.trim();
    ended = line === "";
    if (ended || line.startsWith("mode: ")) continue;

    const colon = line.lastIndexOf(":");
    const [, first, last, statements, count] = goBlock.exec(line.slice(colon + 1)) ?? [];
    if (!count) {
      stray ??= line;
      continue;
    }
    room += line.length - Math.abs(Number(last) - Number(first));
    if (stray || room < 0) throw damaged(`has a damaged line: ${(stray ?? line).slice(0, 60)}`);
    if (statements === "0") continue;

    const path = line.slice(0, colon);
    const lines = files.get(path) ?? new Map<number, boolean>();
    requireRoom(files.set(path, lines).size);
    for (let at = Number(first); at <= Number(last); at += 1) {
      if (!lines.has(at)) requireValues(++kept);
      lines.set(at, lines.get(at) || Number(count) > 0);
    }
  }
  // The format has no closing line, so only a cut within a line shows.
  if (stray && !ended) throw damaged(`is cut short at: ${stray.slice(0, 60)}`);

  return {
    kind: "go_cover",
    files: [...files].map(([path, lines]) => ({
      path,
      hit: [...lines.keys()].filter((line) => lines.get(line)),
      missed: [...lines.keys()].filter((line) => !lines.get(line)),
    })),
  };
}
