import { type Notice, noticeLetter } from "../../core/notices/notice.ts";
import type { Env } from "../platform/bindings.ts";
import { deliver } from "../platform/objects.ts";

/** Raises a notice from a worker or a sandbox. Raising it again changes nothing. */
export function notify(env: Env, workspaceId: string, notice: Notice): Promise<void> {
  const [address, event] = noticeLetter(workspaceId, notice);
  return deliver(env, address, [event]);
}
