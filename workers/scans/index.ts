import type { Subject } from "../api/operation.ts";
import { getScanReport, listScanFiles } from "./report.ts";
import { cancelScan, getScan, listScans, resumeScan, startScan } from "./scans.ts";

export const scansSubject: Subject = {
  title: "Scans",
  operations: [startScan, listScans, getScan, listScanFiles, getScanReport, cancelScan, resumeScan],
};
