import type { Subject } from "../api/operation.ts";
import { proveScriptIsolation } from "./isolation.ts";
import { getPractice, getPracticeVersion, listPractices, listPracticeVersions } from "./reading.ts";
import { getReviewScope, putReviewScope } from "./scope.ts";
import { tryPractices } from "./trials.ts";
import { putPractice, resetPractice, switchPractice } from "./writing.ts";

export const practicesSubject: Subject = {
  title: "Practices",
  operations: [
    listPractices,
    getPractice,
    putPractice,
    switchPractice,
    resetPractice,
    listPracticeVersions,
    getPracticeVersion,
    getReviewScope,
    putReviewScope,
    tryPractices,
    proveScriptIsolation,
  ],
};
