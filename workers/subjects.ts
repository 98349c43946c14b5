import type { Subject } from "./console/subject.ts";
import { forgeSubjects } from "./forges/subjects.ts";
import { ledgerSubjects } from "./ledger/subjects.ts";
import { modelSubjects } from "./models/subjects.ts";
import { operationSubjects } from "./operations/subjects.ts";
import { outboxSubjects } from "./outbox/subjects.ts";
import { reviewSubjects } from "./review/subjects.ts";
import { witnessSubjects } from "./witness/subjects.ts";
import { workspaceSubjects } from "./workspaces/subjects.ts";

const areas = [
  workspaceSubjects,
  forgeSubjects,
  modelSubjects,
  outboxSubjects,
  reviewSubjects,
  ledgerSubjects,
  witnessSubjects,
  operationSubjects,
];

/** In the order of their keys, which is that of the API reference. */
export const subjects: Subject[] = areas
  .flatMap((area) => Object.entries(area))
  .sort(([a], [b]) => (a < b ? -1 : 1))
  .map(([, subject]) => subject);
