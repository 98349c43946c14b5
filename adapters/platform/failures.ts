import { type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { type Disk, faultDetails, storageFaultIn } from "../../core/platform/storage-fault.ts";
import type { Env } from "./bindings.ts";
import { describeError, logFailure } from "./log.ts";

export async function readDisk({ LOCAL_DISK }: Env): Promise<Disk | undefined> {
  return (await LOCAL_DISK?.fetch("http://disk/"))?.json<Disk>();
}

interface Telling {
  event: string;
  fields?: Record<string, string>;
  /** What the caller is told when the cause is not known. */
  otherwise(failureId: string): string;
}

/**
 * Logs an exception, and gives what a caller is told of it: the cause, if that is storage.
 * It asks nothing more of D1, which may be overloaded.
 */
export async function failureOf(
  env: Env,
  error: unknown,
  { event, fields, otherwise }: Telling,
): Promise<Refusal> {
  const failureId = crypto.randomUUID();
  logFailure(event, error, { failureId, ...fields });

  const disk = await readDisk(env).catch(() => undefined);
  const fault = disk?.fault ?? storageFaultIn(describeError(error));
  const detail = fault ? faultDetails[fault] : otherwise(failureId);
  return refuse("unavailable", "request_failed", detail, { failureId });
}
