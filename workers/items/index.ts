import type { Subject } from "../api/operation.ts";
import { listDeadLetters, retryDeadLetter } from "./dead-letters.ts";
import { listEvents } from "./events.ts";
import { getItem, listItems } from "./items.ts";
import { wakeOverdueItems } from "./sweep.ts";
import { explainItem } from "./why.ts";

export const itemsSubject: Subject = {
  title: "Items",
  operations: [listItems, getItem, explainItem, listEvents, listDeadLetters, retryDeadLetter],
  sweep: wakeOverdueItems,
};
