import type { Subject } from "../console/subject.ts";
import type { AnyOperation } from "../platform/operation.ts";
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
import { boardPage } from "./requirements/pages/board.tsx";
import { packetPage, requirementPage } from "./requirements/pages/requirement.tsx";
import { editAskPage, newAskPage } from "./requirements/pages/writing.tsx";
import { listRequirements } from "./requirements/read.ts";
import { listRequirementEvents, replayRequirement } from "./requirements/replay.ts";
import { getStatus } from "./requirements/status.ts";
import { runnersSubject } from "./runners/runners.ts";

/** The reply of `getRequirement` holds the door, which the ledger does not know. */
export const ledgerSubjects = (getRequirement: AnyOperation): Record<string, Subject> => ({
  attempts: {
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
  },
  packets: {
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
    pages: [packetPage],
  },
  requirements: {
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
    pages: [boardPage, newAskPage, requirementPage, editAskPage],
  },
  runners: runnersSubject,
});
