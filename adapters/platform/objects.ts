import type { Receipt } from "../../core/platform/api/refusal.ts";
import {
  type CommandInput,
  type CommandReply,
  type Hold,
  type IncomingEvent,
  type ItemAddress,
  type ItemObject,
  itemIdOf,
} from "../../core/platform/item.ts";
import { type Notice, noticeLetter } from "../../core/platform/notice.ts";
import type { SandboxObject, Task } from "../../core/platform/task.ts";
import type { Env } from "./bindings.ts";
import { waitingOn } from "./room.ts";

/** Every stub is got here. The hint counts only on the call that makes an object, which never moves. */
export function stubOf<Stub>(
  env: Env,
  binding: "ITEMS" | "SANDBOXES" | "CALL_POOLS",
  name: string,
): Stub {
  return env[binding].getByName(name, { locationHint: env.ASSAY_LOCATION_HINT }) as Stub;
}

export function itemObject(env: Env, itemId: string): ItemObject {
  return stubOf(env, "ITEMS", itemId);
}

export function sandboxFor(env: Env, task: Task): SandboxObject {
  return stubOf(env, "SANDBOXES", `${task.workspaceId}/${task.sandbox}`);
}

/** Resolves once the events are stored durably in the item's inbox. */
export function deliver(
  env: Env,
  address: ItemAddress,
  events: IncomingEvent[],
  hold: Hold = { holdMs: 0 },
  itemId = itemIdOf(address),
): Promise<void> {
  const texts = events.map((event) => JSON.stringify(event));
  return itemObject(env, itemId).deliver(address, texts, hold);
}

export type CommandSender<Commands> = <Name extends keyof Commands & string>(
  name: Name,
  input: CommandInput<Commands[Name]>,
  receipt?: Receipt,
) => Promise<CommandReply<Commands[Name]>>;

/**
 * Sends commands to one item. With a receipt, the command's reply is stored in the command's own
 * batch and replayed to a repeated request, so the operation must return that reply unchanged.
 */
export function commandsOf<Commands>(env: Env, address: ItemAddress): CommandSender<Commands> {
  return (name, input, receipt) => {
    const reply = itemObject(env, itemIdOf(address)).command(address, name, input, receipt);
    // After a crash the item may be waiting for its turn among the suspects, behind this caller.
    return waitingOn(reply) as never;
  };
}

/** Raises a notice from a worker or a sandbox. Raising it again changes nothing. */
export function notify(env: Env, workspaceId: string, notice: Notice): Promise<void> {
  const [address, event] = noticeLetter(workspaceId, notice);
  return deliver(env, address, [event]);
}
