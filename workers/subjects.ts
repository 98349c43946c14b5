import { consoleSubject } from "./console/index.ts";
import { deliveriesSubject } from "./forges/deliveries.ts";
import { pollingSubject } from "./forges/polling.ts";
import { connectionsSubject, projectsSubject } from "./forges/subjects.ts";
import { runnersSubject } from "./ledger/runners/runners.ts";
import { attemptsSubject, packetsSubject, requirementsSubject } from "./ledger/subjects.ts";
import { modelsSubject, poolSubject, usageSubject } from "./models/subjects.ts";
import { metricsSubject } from "./operations/metrics.ts";
import { archivesSubject, storageSubject } from "./operations/subjects.ts";
import { actionsSubject, noticesSubject } from "./outbox/subjects.ts";
import type { Subject } from "./platform/operation.ts";
import { checkoutsSubject } from "./review/examine/checkouts.ts";
import { backfillsSubject } from "./review/intake/backfills.ts";
import { sarifSubject } from "./review/scans/sarif.ts";
import { schedulesSubject } from "./review/scans/schedules.ts";
import {
  conversationsSubject,
  feedbackSubject,
  intakeSubject,
  itemsSubject,
  practicesSubject,
  reviewsSubject,
  scansSubject,
  standingSubject,
} from "./review/subjects.ts";
import {
  constatsSubject,
  doorSubject,
  evidenceSubject,
  releasesSubject,
  reportsSubject,
  verdictsSubject,
  witnessSubject,
} from "./witness/subjects.ts";
import { sessionsSubject, workspacesSubject } from "./workspaces/subjects.ts";

export const subjects: Subject[] = [
  actionsSubject,
  archivesSubject,
  attemptsSubject,
  backfillsSubject,
  checkoutsSubject,
  connectionsSubject,
  consoleSubject,
  constatsSubject,
  conversationsSubject,
  deliveriesSubject,
  doorSubject,
  evidenceSubject,
  feedbackSubject,
  intakeSubject,
  itemsSubject,
  metricsSubject,
  modelsSubject,
  noticesSubject,
  packetsSubject,
  pollingSubject,
  poolSubject,
  practicesSubject,
  projectsSubject,
  releasesSubject,
  reportsSubject,
  requirementsSubject,
  reviewsSubject,
  runnersSubject,
  sarifSubject,
  scansSubject,
  schedulesSubject,
  sessionsSubject,
  standingSubject,
  storageSubject,
  usageSubject,
  verdictsSubject,
  witnessSubject,
  workspacesSubject,
];
