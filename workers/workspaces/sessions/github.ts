import { generateCodeVerifier, generateState } from "arctic";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { commitAll } from "../../../adapters/platform/database.ts";
import { logFailure } from "../../../adapters/platform/log.ts";
import { type GitHubSignIn, gitHubSignIn } from "../../../adapters/workspaces/github-sign-in.ts";
import {
  connectionsTo,
  seatsOfAccount,
  storeProvedAccount,
} from "../../../adapters/workspaces/sessions.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { consoleLimits } from "../../../core/platform/limits.ts";
import { seatHolder } from "../../../core/workspaces/sessions.ts";
import { type BrowserVisit, cookieFor, seatScope } from "../../console/seats.ts";
import { checkAccess } from "../../platform/invoke.ts";
import { audit, type Visit } from "../../platform/operation.ts";
import { issueTicket, openSession, readTicket, seatsOf } from "./session.ts";

export const callbackPath = "/sign-in/github/callback";

/** Why the person went to GitHub: to sign in, or to prove an account for their seat in `linkIn`. */
interface Errand {
  next: string;
  linkIn?: string;
}
type Departure = Errand & { state: string; verifier: string };

interface ProvedAccount {
  apiUrl: string;
  accountId: string;
  login: string;
}

const notSetUp = refuse("not_found", "github_not_set_up", "Signing in with GitHub is not set up.");

export function gitHubOf({ env, origin }: Visit): GitHubSignIn | null {
  return gitHubSignIn(env, origin + callbackPath);
}

/** Gives the address at GitHub to send the browser to. */
export async function leaveForGitHub(
  visit: BrowserVisit,
  errand: Errand,
): Promise<string | Refusal> {
  const github = gitHubOf(visit);
  if (!github) return notSetUp;

  const departure = { ...errand, state: generateState(), verifier: generateCodeVerifier() };
  const { name, options } = cookieFor(visit, "github");
  const maxAge = consoleLimits.ceremonyMinutes * 60;
  setCookie(visit.http, name, await issueTicket(visit, "github", departure), {
    ...options,
    maxAge,
  });
  return github.authorizationUrl(departure.state, departure.verifier);
}

async function signIn(visit: BrowserVisit, account: ProvedAccount, proof: string) {
  const seats = await seatsOfAccount(visit.db, account.apiUrl, account.accountId);
  if (seats.length === 0) {
    const detail = `The GitHub account ${account.login} is linked to no member. Ask for an invitation.`;
    return refuse("forbidden", "account_not_linked", detail);
  }

  const holders = seats.map(({ workspaceId, memberId }) => seatHolder(workspaceId, memberId));
  return openSession(visit, { holders, signIn: "github", proof });
}

/** Proof outranks an earlier link, which may have been an admin's slip. */
async function link(visit: BrowserVisit, { apiUrl, ...account }: ProvedAccount, slug: string) {
  const scope = seatScope(visit, await seatsOf(visit, slug), slug);
  if (isRefusal(scope)) return scope;
  const refusal = checkAccess({ access: authors }, scope);
  if (refusal) return refusal;

  const { db, workspace, caller } = scope;
  const found = await connectionsTo(db, workspace.id, apiUrl);
  if (found.length === 0) {
    return refuse("conflict", "no_connection", `This workspace has no connection to ${apiUrl}.`);
  }

  const owned = { ...account, workspaceId: workspace.id, memberId: caller.id };
  const statements = found.flatMap(({ id: connectionId }) => [
    storeProvedAccount(db, { ...owned, connectionId }),
    audit(scope, "forge_account.proved", caller.id, { connectionId }),
  ]);
  await commitAll(db, statements);
  return null;
}

/** Finishes the errand, and gives the path to go on to. */
export async function returnFromGitHub(
  visit: BrowserVisit,
  { state, code }: { state?: string; code?: string },
): Promise<string | Refusal> {
  const github = gitHubOf(visit);
  if (!github) return notSetUp;

  const { name, options } = cookieFor(visit, "github");
  const departure = await readTicket<Departure>(visit, "github", getCookie(visit.http, name) ?? "");
  if (!departure || departure.state !== state) {
    return refuse("forbidden", "sign_in_stale", "This browser did not start that sign-in lately.");
  }
  deleteCookie(visit.http, name, options);
  if (!code) return refuse("forbidden", "sign_in_declined", "GitHub did not allow the sign-in.");

  const account = await github.accountFor(code, departure.verifier).catch((error: unknown) => {
    logFailure("sign_in.github_failed", error);
    return refuse("upstream", "github_failed", "GitHub did not confirm who you are. Try again.");
  });
  if (isRefusal(account)) return account;

  const proved = { ...account, apiUrl: github.apiUrl };
  const refusal = departure.linkIn
    ? await link(visit, proved, departure.linkIn)
    : await signIn(visit, proved, departure.state);
  return refusal ?? departure.next;
}
