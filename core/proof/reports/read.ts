import { isRefusal, parseJson, type Refusal, refuse } from "../../platform/api/refusal.ts";
import { witnessLimits } from "../../platform/limits.ts";
import { atOnce, type Steps } from "../../platform/steps.ts";
import { coberturaFormat, jacocoFormat, readGoCover, readLcov } from "./coverage.ts";
import { readCtrf } from "./ctrf.ts";
import { junitFormat } from "./junit.ts";
import { pitFormat, readMutationTestingReport } from "./mutation.ts";
import { type Probe, probe } from "./probe.ts";
import {
  type CoverageReport,
  conform,
  type MutationReport,
  type TestReport,
  UnreadableReport,
} from "./report.ts";
import { restatedReport } from "./restated.ts";
import { trxFormat } from "./trx.ts";
import { chunksOf, readXml, requireValues, textOf, type XmlFormat } from "./xml.ts";

export type Report = TestReport | CoverageReport | MutationReport | Probe;

const known =
  "Assay reads JUnit, CTRF, TRX, lcov, Cobertura, JaCoCo, Go's cover profile, mutation-testing-report JSON and PIT";

const xmlFormats = new Map<string, () => XmlFormat<Report>>([
  ["testsuites", junitFormat],
  ["testsuite", junitFormat],
  ["testrun", junitFormat],
  ["testcase", junitFormat],
  ["coverage", coberturaFormat],
  ["report", jacocoFormat],
  ["TestRun", trxFormat],
  ["mutations", pitFormat],
]);

interface JsonReport {
  kind?: unknown;
  restatedByAssay?: unknown;
  results?: { tests?: unknown } | null;
  files?: unknown;
  testFiles?: unknown;
  schemaVersion?: unknown;
  thresholds?: unknown;
}

const [quote, backslash, comma, brace, bracket] = new TextEncoder().encode('"\\,{[');

/** `{},` is three bytes of JSON and sixty of memory, so values are counted before they are made. */
function valuesIn(bytes: Uint8Array): number {
  const width = bytes[0] === 0xff || bytes[0] === 0xfe ? 2 : 1;
  let values = 0;
  let quoted = false;
  for (let at = bytes[0] === 0xfe ? 1 : 0; at < bytes.length; at += width) {
    const byte = bytes[at];
    if (byte === quote) quoted = !quoted;
    else if (byte === backslash) at += width;
    else if (!quoted && byte === comma) values += 1;
    else if (!quoted && (byte === brace || byte === bracket)) values += 2;
  }
  return values;
}

/** A script may print after a whole report. What could be the start of another one stays. */
export function withoutStrayLines(text: string): string {
  const end = text.lastIndexOf("}") + 1;
  return end === 0 || text.includes("{", end) ? text : text.slice(0, end);
}

function* readJson(bytes: Uint8Array): Steps<Report> {
  requireValues(valuesIn(bytes));
  yield;
  const json = parseJson(withoutStrayLines(textOf(bytes)), "the report");
  if (isRefusal(json)) {
    throw new UnreadableReport(
      "report_malformed",
      `${json.detail.replace(":", "")}: it is damaged or cut short`,
    );
  }

  yield;
  const { kind, restatedByAssay, results, files, testFiles, schemaVersion, thresholds } =
    json.value as JsonReport;
  if (restatedByAssay) return conform(restatedReport, json.value, "report");
  if (kind === "assay_probe") return conform(probe, json.value, "probe");
  if (Array.isArray(results?.tests)) return yield* readCtrf(results.tests);
  if ((schemaVersion ?? thresholds) && files && typeof files === "object") {
    return yield* readMutationTestingReport(files, testFiles);
  }
  throw new UnreadableReport("report_unknown", "this JSON is not a known report");
}

function opensAsLcov(opening: string): boolean {
  const lines = opening
    .slice(0, 4096)
    .split(/[\r\n]/)
    .map((line) => line.trimStart());
  return /^(?:TN|SF):/.test(lines.find((line) => line !== "" && !line.startsWith("#")) ?? "");
}

function* readAny(bytes: Uint8Array): Steps<Report> {
  if (bytes.length > witnessLimits.reportBytes) {
    const detail = `the report is larger than ${witnessLimits.reportBytes} bytes`;
    throw new UnreadableReport("report_too_large", detail);
  }

  const [opening = ""] = chunksOf(bytes);
  if (opening === "") throw new UnreadableReport("report_malformed", "the file is empty");
  if (opening.startsWith("<"))
    return yield* readXml(chunksOf(bytes), (root) => xmlFormats.get(root)?.());
  if (opening.startsWith("{")) return yield* readJson(bytes);
  if (/^mode: (?:set|count|atomic)\b/.test(opening)) return yield* readGoCover(chunksOf(bytes));
  if (opensAsLcov(opening)) return yield* readLcov(chunksOf(bytes));
  throw new UnreadableReport("report_unknown", "this is not a known report");
}

/** Reads a CI report, whose format is told from its content. */
export function readReport(bytes: Uint8Array): Report | Refusal {
  return atOnce(readingReport(bytes));
}

export function* readingReport(bytes: Uint8Array): Steps<Report | Refusal> {
  try {
    return yield* readAny(bytes);
  } catch (error) {
    return refusalOf(error);
  }
}

/** Throws again whatever is no fault of the report's. */
export function refusalOf(error: unknown): Refusal {
  if (!(error instanceof UnreadableReport)) throw error;
  const { code, message } = error;
  const detail = code === "report_unknown" ? `${message}. ${known}` : message;
  return refuse(code === "report_too_large" ? "too_large" : "unprocessable", code, detail);
}
