import { createRemoteJWKSet, errors, jwtVerify } from "jose";
import * as z from "zod";
import { type Refusal, refuse } from "../../core/platform/api/refusal.ts";

const runClaims = z.object({
  jti: z.string(),
  repository_id: z.string(),
  run_id: z.string(),
  workflow_ref: z.string(),
});
export type RunClaims = z.infer<typeof runClaims>;

/** Where the GitHub behind an API address issues its Actions tokens. */
function issuerOf(apiUrl: string): string {
  const { hostname, origin } = new URL(apiUrl);
  if (hostname === "api.github.com") return "https://token.actions.githubusercontent.com";
  const tenant = /^api\.([\w-]+\.ghe\.com)$/.exec(hostname)?.[1];
  return tenant ? `https://token.actions.${tenant}` : `${origin}/_services/token`;
}

/** The workflow run that a token proves. Keys come from the connection's forge, never from the token. */
export async function verifyRunToken(
  token: string,
  apiUrl: string,
  audience: string,
): Promise<RunClaims | Refusal> {
  const issuer = issuerOf(apiUrl);
  const keys = createRemoteJWKSet(new URL(`${issuer}/.well-known/jwks`));
  try {
    const options = {
      issuer,
      audience,
      algorithms: ["RS256"],
      requiredClaims: ["exp"],
      clockTolerance: 30,
    };
    const claims = runClaims.safeParse((await jwtVerify(token, keys, options)).payload);
    if (claims.success) return claims.data;
    return refuse("unauthenticated", "oidc_invalid", "The token is not a workflow run's.");
  } catch (error) {
    const outage =
      !(error instanceof errors.JOSEError) ||
      error.code === "ERR_JWKS_TIMEOUT" ||
      error.code === "ERR_JOSE_GENERIC";
    if (outage)
      return refuse("upstream", "oidc_unavailable", "The forge's keys could not be fetched.");
    return refuse(
      "unauthenticated",
      "oidc_invalid",
      `The token was not accepted: ${error.message}. Its audience must be ${audience}.`,
    );
  }
}
