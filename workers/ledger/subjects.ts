import type { Subject } from "../console/subject.ts";
import type { AnyOperation } from "../platform/operation.ts";
import { attemptsSubject } from "./attempts.ts";
import {
  attachContext,
  createHandoff,
  getContext,
  getManifest,
  getPacket,
  listHandoffs,
  removeContext,
} from "./packets.ts";
import { boardPage } from "./pages/board.tsx";
import { packetPage, requirementPage } from "./pages/requirement.tsx";
import { editAskPage, newAskPage } from "./pages/writing.tsx";
import { draftRequirement } from "./requirements/drafts.ts";
import { exportLedger, listRequirementEvents, replayRequirement } from "./requirements/history.ts";
import { importRequirements } from "./requirements/imports.ts";
import { getStatus, listRequirements } from "./requirements/read.ts";
import {
  approveRequirement,
  createRequirement,
  raiseBudget,
  retryRequirement,
  reviseRequirement,
  withdrawRequirement,
} from "./requirements/write.ts";
import { runnersSubject } from "./runners.ts";

/** The reply of `getRequirement` holds the door, which the ledger does not know. */
export const ledgerSubjects = (getRequirement: AnyOperation): Record<string, Subject> => ({
  attempts: attemptsSubject,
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
      draftRequirement,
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
