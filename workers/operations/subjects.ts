import type { Subject } from "../console/subject.ts";
import { archivesSubject } from "./archives.ts";
import { metricsSubject } from "./metrics.ts";
import { dataPage } from "./pages/data.tsx";
import { overviewPage } from "./pages/overview.tsx";
import { glossaryPage, operationPage, referencePage } from "./pages/reference.tsx";
import { projectRemovalSubject } from "./projects.tsx";
import { storageSubject } from "./storage.ts";

export const operationSubjects: Record<string, Subject> = {
  archives: archivesSubject,
  guides: {
    title: "Overview and reference",
    operations: [],
    pages: [overviewPage, glossaryPage, referencePage, operationPage],
  },
  metrics: metricsSubject,
  projectRemoval: projectRemovalSubject,
  storage: { ...storageSubject, pages: [dataPage] },
};
