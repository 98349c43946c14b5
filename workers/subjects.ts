import type { Subject } from "./api/operation.ts";
import { attemptsSubject } from "./attempts/index.ts";
import { checkoutsSubject } from "./checkouts/index.ts";
import { connectionsSubject } from "./connections/index.ts";
import { consoleSubject } from "./console/index.ts";
import { deliveriesSubject } from "./deliveries/index.ts";
import { intakeSubject } from "./intake/index.ts";
import { itemsSubject } from "./items/index.ts";
import { modelsSubject } from "./models/index.ts";
import { packetsSubject } from "./packets/index.ts";
import { pollingSubject } from "./polling/index.ts";
import { poolSubject } from "./pool/index.ts";
import { practicesSubject } from "./practices/index.ts";
import { projectsSubject } from "./projects/index.ts";
import { requirementsSubject } from "./requirements/index.ts";
import { reviewsSubject } from "./reviews/index.ts";
import { runnersSubject } from "./runners/index.ts";
import { scansSubject } from "./scans/index.ts";
import { sessionsSubject } from "./sessions/index.ts";
import { usageSubject } from "./usage/index.ts";
import { workspacesSubject } from "./workspaces/index.ts";

export const subjects: Subject[] = [
  attemptsSubject,
  checkoutsSubject,
  connectionsSubject,
  consoleSubject,
  deliveriesSubject,
  intakeSubject,
  itemsSubject,
  modelsSubject,
  packetsSubject,
  pollingSubject,
  poolSubject,
  practicesSubject,
  projectsSubject,
  requirementsSubject,
  reviewsSubject,
  runnersSubject,
  scansSubject,
  sessionsSubject,
  usageSubject,
  workspacesSubject,
];
