import type { Account } from "../../forges/record.ts";
import type { ItemAddress } from "../../platform/item.ts";
import type { TaskType } from "../../platform/task.ts";

/** Asks the forge whether someone whom a webhook showed as a stranger may write. */
export const vouchTask: TaskType<{ item: ItemAddress; account: Account; askedAt: number }> = {
  name: "vouch",
  queue: "RUNS",
};

/** The data of `vouched`. */
export interface Vouched {
  askedAt: number;
  canWrite: boolean;
}

export interface Vouching extends Vouched {
  tries: number;
  /** When to ask again. Null once it is answered, or given up. */
  dueAt: number | null;
}
