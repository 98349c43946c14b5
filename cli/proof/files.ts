import { readFileSync, statSync } from "node:fs";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { type Report, readReport } from "../../core/proof/reports/read.ts";
import { CliError } from "../platform/terminal.ts";

/** A file's bytes, or standard input's for `-`. */
export function readBytes(path: string, maxBytes = Infinity): Uint8Array {
  try {
    if (path !== "-" && statSync(path).size > maxBytes)
      throw new Error(`it is larger than ${maxBytes} bytes`);
    return readFileSync(path === "-" ? 0 : path);
  } catch (error) {
    throw new CliError(`${path} cannot be read: ${(error as Error).message}`);
  }
}

export function reportIn(name: string, bytes: Uint8Array): Report {
  const report = readReport(bytes);
  if (isRefusal(report)) throw new CliError(`${name}: ${report.detail} (${report.code})`);
  return report;
}
