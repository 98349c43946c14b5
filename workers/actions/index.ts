import type { Subject } from "../api/operation.ts";
import { getAction, listActions, retryAction } from "./actions.ts";
import { publishComment } from "./publish.ts";
import { sweepOutbox } from "./sweep.ts";

export const actionsSubject: Subject = {
  title: "Actions",
  operations: [listActions, getAction, retryAction, publishComment],
  sweep: sweepOutbox,
};
