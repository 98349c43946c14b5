import { CodeChallengeMethod, OAuth2Client } from "arctic";
import * as z from "zod";
import type { Env } from "../platform/bindings.ts";

const timeoutMs = 10_000;
const user = z.object({ id: z.number(), login: z.string() });

export interface GitHubSignIn {
  /** The API of the GitHub that vouches. Only accounts of connections to it can sign in. */
  apiUrl: string;
  authorizationUrl(state: string, verifier: string): string;
  accountFor(code: string, verifier: string): Promise<{ accountId: string; login: string }>;
}

/** Signing in through GitHub, on a deployment that has an OAuth app. It asks for no scope. */
export function gitHubSignIn(env: Env, redirectUrl: string): GitHubSignIn | null {
  const { ASSAY_GITHUB_CLIENT_ID: id, ASSAY_GITHUB_CLIENT_SECRET: secret } = env;
  if (!id || !secret) return null;

  const site = new URL(env.ASSAY_GITHUB_URL || "https://github.com").origin;
  const apiUrl = site === "https://github.com" ? "https://api.github.com" : `${site}/api/v3`;
  const client = new OAuth2Client(id, secret, redirectUrl);

  return {
    apiUrl,
    authorizationUrl(state, verifier) {
      const endpoint = `${site}/login/oauth/authorize`;
      const method = CodeChallengeMethod.S256;
      return client.createAuthorizationURLWithPKCE(endpoint, state, method, verifier, []).href;
    },
    async accountFor(code, verifier) {
      const endpoint = `${site}/login/oauth/access_token`;
      const tokens = await client.validateAuthorizationCode(endpoint, code, verifier);
      const response = await fetch(`${apiUrl}/user`, {
        headers: { authorization: `Bearer ${tokens.accessToken()}`, "user-agent": "assay" },
        redirect: "manual",
        signal: AbortSignal.timeout(timeoutMs),
      });
      if (!response.ok) throw new Error(`GitHub answered ${response.status}`);

      const account = user.parse(await response.json());
      return { accountId: String(account.id), login: account.login };
    },
  };
}
