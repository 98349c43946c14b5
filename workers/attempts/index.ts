import type { Subject } from "../api/operation.ts";
import { claimRequirement } from "./claim.ts";
import { getAttempt, listAttempts, listCheckpoints, listFailures } from "./read.ts";
import { reconcileProject } from "./reconcile.ts";
import { reportOperations } from "./reports.ts";

export const attemptsSubject: Subject = {
  title: "Attempts",
  operations: [
    claimRequirement,
    ...reportOperations,
    listAttempts,
    getAttempt,
    listCheckpoints,
    listFailures,
    reconcileProject,
  ],
};
