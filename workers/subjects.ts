import { actionsSubject } from "./actions/index.ts";
import type { Subject } from "./api/operation.ts";
import { archivesSubject } from "./archives/index.ts";
import { attemptsSubject } from "./attempts/index.ts";
import { backfillsSubject } from "./backfills/index.ts";
import { checkoutsSubject } from "./checkouts/index.ts";
import { connectionsSubject } from "./connections/index.ts";
import { consoleSubject } from "./console/index.ts";
import { constatsSubject } from "./constats/index.ts";
import { conversationsSubject } from "./conversations/index.ts";
import { deliveriesSubject } from "./deliveries/index.ts";
import { doorSubject } from "./door/index.ts";
import { evidenceSubject } from "./evidence/index.ts";
import { feedbackSubject } from "./feedback/index.ts";
import { intakeSubject } from "./intake/index.ts";
import { itemsSubject } from "./items/index.ts";
import { metricsSubject } from "./metrics/index.ts";
import { modelsSubject } from "./models/index.ts";
import { noticesSubject } from "./notices/index.ts";
import { packetsSubject } from "./packets/index.ts";
import { pollingSubject } from "./polling/index.ts";
import { poolSubject } from "./pool/index.ts";
import { practicesSubject } from "./practices/index.ts";
import { projectsSubject } from "./projects/index.ts";
import { releasesSubject } from "./releases/index.ts";
import { reportsSubject } from "./reports/index.ts";
import { requirementsSubject } from "./requirements/index.ts";
import { reviewsSubject } from "./reviews/index.ts";
import { runnersSubject } from "./runners/index.ts";
import { sarifSubject } from "./sarif/index.ts";
import { scansSubject } from "./scans/index.ts";
import { schedulesSubject } from "./schedules/index.ts";
import { sessionsSubject } from "./sessions/index.ts";
import { standingSubject } from "./standing/index.ts";
import { storageSubject } from "./storage/index.ts";
import { usageSubject } from "./usage/index.ts";
import { verdictsSubject } from "./verdicts/index.ts";
import { witnessSubject } from "./witness/index.ts";
import { workspacesSubject } from "./workspaces/index.ts";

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
