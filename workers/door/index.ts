import type { Subject } from "../api/operation.ts";
import { getDoor, getDoorDiff, lookAgain, recordManualReview } from "./door.ts";
import { listDoors } from "./queue.ts";

export const doorSubject: Subject = {
  title: "The door",
  operations: [listDoors, getDoor, getDoorDiff, lookAgain, recordManualReview],
};
