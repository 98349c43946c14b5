import type { Subject } from "../api/operation.ts";
import { getDoorDiff } from "./diff.ts";
import { getDoor, lookAgain, recordManualReview } from "./door.ts";
import { listDoors } from "./queue.ts";

export const doorSubject: Subject = {
  title: "The door",
  operations: [listDoors, getDoor, getDoorDiff, lookAgain, recordManualReview],
};
