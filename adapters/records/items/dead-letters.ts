import type { ItemAddress, ReceivedEvent } from "../../../core/items/item.ts";
import { newId } from "../../platform/ids.ts";
import { describeError, logFailure } from "../../platform/log.ts";
import type { Database } from "../database.ts";
import { deadLetters } from "./tables.ts";

export async function storeDeadLetter(
  db: Database,
  address: ItemAddress,
  event: ReceivedEvent,
  cause: unknown,
): Promise<void> {
  const { workspaceId, kind } = address;
  await db.insert(deadLetters).values({
    id: newId("dlt"),
    workspaceId,
    address,
    event,
    error: describeError(cause),
    createdAt: Date.now(),
  });
  logFailure("item.dead_letter", cause, { workspaceId, kind });
}
