import type { Subject } from "../api/operation.ts";
import { getVerdict, giveVerdict, listVerdicts } from "./verdicts.ts";

export const verdictsSubject: Subject = {
  title: "Verdicts",
  operations: [giveVerdict, listVerdicts, getVerdict],
};
