import { decrypt, encrypt } from "../../adapters/platform/encryption.ts";
import { consoleLimits } from "../../core/limits/console.ts";
import type { Visit } from "../api/operation.ts";

/** A short-lived note to ourselves that a browser carries, so that a stranger costs no write. */
export function issueTicket({ env, now }: Visit, purpose: string, value: unknown): Promise<string> {
  const expiresAt = now + consoleLimits.ceremonyMinutes * 60_000;
  return encrypt(env, JSON.stringify({ purpose, value, expiresAt }));
}

export async function readTicket<Value>(
  { env, now }: Visit,
  purpose: string,
  ticket: string,
): Promise<Value | undefined> {
  const note = await decrypt(env, ticket)
    .then(JSON.parse)
    .catch(() => undefined);
  return note?.purpose === purpose && note.expiresAt > now ? note.value : undefined;
}
