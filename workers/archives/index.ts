import type { Subject } from "../api/operation.ts";
import { getArchive, getArchiveBlob, getArchiveRows, listArchiveBlobs } from "./export.ts";
import { beginImport, finishImport, importBlob, importRows } from "./import.ts";

export const archivesSubject: Subject = {
  title: "Export and import",
  operations: [
    getArchive,
    getArchiveRows,
    listArchiveBlobs,
    getArchiveBlob,
    beginImport,
    importRows,
    importBlob,
    finishImport,
  ],
};
