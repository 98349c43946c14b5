import type { Subject } from "../api/operation.ts";
import { downloadEvidence, listEvidence } from "./evidence.ts";

export const evidenceSubject: Subject = {
  title: "Evidence",
  operations: [listEvidence, downloadEvidence],
};
