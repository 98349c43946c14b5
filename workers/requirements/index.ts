import type { Subject } from "../api/operation.ts";
import { createRequirement } from "./create.ts";
import { exportLedger } from "./export.ts";
import { importRequirements } from "./imports.ts";
import {
  approveRequirement,
  raiseBudget,
  retryRequirement,
  reviseRequirement,
  withdrawRequirement,
} from "./moves.ts";
import { getRequirement, listRequirementEvents, listRequirements } from "./read.ts";
import { replayRequirement } from "./replay.ts";
import { getStatus } from "./status.ts";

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
