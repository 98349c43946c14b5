import type { Subject } from "../console/subject.ts";
import { getArchive, getArchiveBlob, getArchiveRows, listArchiveBlobs } from "./archives/export.ts";
import { beginImport, finishImport, importBlob, importRows } from "./archives/import.ts";
import { metricsSubject } from "./metrics.ts";
import { glossaryPage } from "./pages/glossary.tsx";
import { overviewPage } from "./pages/overview.tsx";
import { operationPage, referencePage } from "./pages/reference.tsx";
import { continueDeletions, deleteWorkspace, listDeletions } from "./storage/deletions.ts";
import { continueErasures, erasePerson, listErasures } from "./storage/erasures.ts";
import { applyRetention } from "./storage/retention.ts";
import { getRetention, updateRetention } from "./storage/settings.ts";

export const operationSubjects: Record<string, Subject> = {
  archives: {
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
  },
  guides: {
    title: "Overview and reference",
    operations: [],
    pages: [overviewPage, glossaryPage, referencePage, operationPage],
  },
  metrics: metricsSubject,
  storage: {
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
  },
};
