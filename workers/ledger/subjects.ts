import type { Subject } from "../platform/operation.ts";
import { claimRequirement } from "./attempts/claim.ts";
import { getAttempt, listAttempts, listCheckpoints, listFailures } from "./attempts/read.ts";
import { reconcileProject } from "./attempts/reconcile.ts";
import { reportOperations } from "./attempts/reports.ts";
import { attachContext, getContext, removeContext } from "./packets/context.ts";
import { createHandoff, listHandoffs } from "./packets/handoffs.ts";
import { getManifest, getPacket } from "./packets/packets.ts";
import { createRequirement } from "./requirements/create.ts";
import { exportLedger } from "./requirements/export.ts";
import { importRequirements } from "./requirements/imports.ts";
import {
  approveRequirement,
  raiseBudget,
  retryRequirement,
  reviseRequirement,
  withdrawRequirement,
} from "./requirements/moves.ts";
import { getRequirement, listRequirementEvents, listRequirements } from "./requirements/read.ts";
import { replayRequirement } from "./requirements/replay.ts";
import { getStatus } from "./requirements/status.ts";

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

export const packetsSubject: Subject = {
  title: "Packets",
  operations: [
    attachContext,
    getContext,
    removeContext,
    getPacket,
    getManifest,
    createHandoff,
    listHandoffs,
  ],
};

export const requirementsSubject: Subject = {
  title: "Requirements",
  operations: [
    createRequirement,
    importRequirements,
    listRequirements,
    getRequirement,
    reviseRequirement,
    approveRequirement,
    retryRequirement,
    withdrawRequirement,
    raiseBudget,
    listRequirementEvents,
    replayRequirement,
    getStatus,
    exportLedger,
  ],
};
