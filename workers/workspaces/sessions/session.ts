import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import {
  commitAll,
  insertRows,
  type Statement,
  violates,
} from "../../../adapters/platform/database.ts";
import { decrypt, encrypt } from "../../../adapters/platform/encryption.ts";
import { newSecret } from "../../../adapters/platform/ids.ts";
import { endSession, findSessions } from "../../../adapters/workspaces/sessions.ts";
import { sessions } from "../../../adapters/workspaces/tables.ts";
import { operatorPersonId, type SeatHolder, type SignIn } from "../../../core/platform/access.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { derivedId, sha256 } from "../../../core/platform/digest.ts";
import { consoleLimits } from "../../../core/platform/limits.ts";
import { daySeconds, minuteMs } from "../../../core/platform/time.ts";
import { holderOf, stillHolds } from "../../../core/workspaces/sessions.ts";
import { type BrowserVisit, cookieFor, type Seat } from "../../console/seats.ts";
import type { Visit } from "../../platform/operation.ts";

const sessionSeconds = consoleLimits.sessionDays * daySeconds;

function cookieHash(visit: BrowserVisit): string | undefined {
  const secret = getCookie(visit.http, cookieFor(visit, "session").name);
  return secret && sha256(secret);
}

/** `slug` is the workspace that the request is about, if any. */
export async function seatsOf(visit: BrowserVisit, slug?: string): Promise<Seat[]> {
  const hash = cookieHash(visit);
  if (!hash) return [];

  const rows = await findSessions(visit.db, hash, visit.now, slug);
  return rows
    .filter(({ session }) => stillHolds(session, visit.env.ASSAY_ADMIN_TOKEN_HASH))
    .map(({ session, member, workspace }) => ({
      holder: holderOf(session),
      signIn: session.signIn,
      personId: member?.personId ?? operatorPersonId,
      member,
      workspace,
    }));
}

/** An ended session stays until the sweep, so that its proof cannot open another meanwhile. */
function ending(visit: BrowserVisit): Statement[] {
  const hash = cookieHash(visit);
  if (!hash) return [];
  return [endSession(visit.db, hash, visit.now)];
}

function giveCookie(visit: BrowserVisit, secret: string): void {
  const { name, options } = cookieFor(visit, "session");
  setCookie(visit.http, name, secret, { ...options, maxAge: sessionSeconds });
}

const proofSpent = refuse("gone", "sign_in_spent", "That sign-in was used already.");

export interface Admission {
  holders: SeatHolder[];
  signIn: SignIn;
  /** What was shown to get in. Each opens one session, however many requests race with it. */
  proof: string;
  alongWith?: Statement[];
  /** The cookie's secret, where a repeat of the request must be able to come by it again. */
  secret?: string;
}

/** Replaces whatever the browser held with a new session. */
export async function openSession(
  visit: BrowserVisit,
  { holders, signIn, proof, alongWith = [], secret = newSecret("session") }: Admission,
): Promise<Refusal | null> {
  const shared = { hash: sha256(secret), signIn, expiresAt: visit.now + sessionSeconds * 1000 };
  const rows = holders.map((holder) => ({
    ...holderOf(holder),
    ...shared,
    id: derivedId("ses", proof, holder.memberId),
  }));

  try {
    const opened = insertRows(visit.db, sessions, rows);
    await commitAll(visit.db, [...ending(visit), ...opened, ...alongWith]);
  } catch (error) {
    if (violates(error, "sessions.id")) return proofSpent;
    throw error;
  }
  giveCookie(visit, secret);
  return null;
}

/**
 * A second click makes the browser drop the first reply, and its cookie. For a minute, the repeat is
 * given the session that the first opened.
 */
export async function resumeSession(visit: BrowserVisit, secret: string) {
  const [open] = await findSessions(visit.db, sha256(secret), visit.now);
  if (!open || open.session.expiresAt - sessionSeconds * 1000 < visit.now - minuteMs) return null;

  giveCookie(visit, secret);
  return open;
}

export async function closeSession(visit: BrowserVisit): Promise<void> {
  await commitAll(visit.db, ending(visit));
  const { name, options } = cookieFor(visit, "session");
  deleteCookie(visit.http, name, options);
}

/** A short-lived note to ourselves that a browser carries, so that a stranger costs no write. */
export function issueTicket({ env, now }: Visit, purpose: string, value: unknown): Promise<string> {
  const expiresAt = now + consoleLimits.ceremonyMinutes * minuteMs;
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
