import type { Subject } from "./api/operation.ts";
import { checkoutsSubject } from "./checkouts/index.ts";
import { connectionsSubject } from "./connections/index.ts";
import { consoleSubject } from "./console/index.ts";
import { deliveriesSubject } from "./deliveries/index.ts";
import { practicesSubject } from "./practices/index.ts";
import { projectsSubject } from "./projects/index.ts";
import { sessionsSubject } from "./sessions/index.ts";
import { workspacesSubject } from "./workspaces/index.ts";

export const subjects: Subject[] = [
  checkoutsSubject,
  connectionsSubject,
  consoleSubject,
  deliveriesSubject,
  practicesSubject,
  projectsSubject,
  sessionsSubject,
  workspacesSubject,
];
