import type { Subject } from "../platform/operation.ts";
import { getArchive, getArchiveBlob, getArchiveRows, listArchiveBlobs } from "./archives/export.ts";
import { beginImport, finishImport, importBlob, importRows } from "./archives/import.ts";
import { continueDeletions, deleteWorkspace, listDeletions } from "./storage/deletions.ts";
import { continueErasures, erasePerson, listErasures } from "./storage/erasures.ts";
import { applyRetention } from "./storage/retention.ts";
import { getRetention, updateRetention } from "./storage/settings.ts";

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

export const storageSubject: Subject = {
  title: "Stored data",
  operations: [
    getRetention,
    updateRetention,
    erasePerson,
    listErasures,
    deleteWorkspace,
    listDeletions,
  ],

  async sweep(env, db, now) {
    await Promise.all([
      continueDeletions(env, db, now),
      continueErasures(env, db),
      applyRetention(env, db, now),
    ]);
  },
};
