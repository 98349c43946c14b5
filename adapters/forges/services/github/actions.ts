import * as z from "zod";
import { type Refusal, refuse } from "../../../../core/platform/api/refusal.ts";
import type { CiContext, Environment, JobIdentity, ProvedRun } from "../../service.ts";

interface WorkflowEvent {
  pull_request?: {
    title?: string;
    body?: string | null;
    head: { sha: string };
    base: { sha: string };
  };
  workflow_run?: { head_sha: string };
}

export function actionsContext(env: Environment, readFile: (path: string) => string): CiContext {
  const path = env.GITHUB_EVENT_PATH;
  const event: WorkflowEvent = path ? JSON.parse(readFile(path)) : {};
  const { pull_request: pull, workflow_run: run } = event;
  return {
    head: pull?.head.sha ?? run?.head_sha ?? (env.GITHUB_SHA || undefined),
    base: pull?.base.sha,
    title: pull?.title,
    body: pull?.body ?? undefined,
    job: env.GITHUB_JOB,
    round: Number(env.GITHUB_RUN_ATTEMPT) || undefined,
  };
}

async function requestRunToken(env: Environment, audience: string): Promise<string | Refusal> {
  const request = new URL(env.ACTIONS_ID_TOKEN_REQUEST_URL ?? "");
  request.searchParams.set("audience", audience);
  const headers = { authorization: `Bearer ${env.ACTIONS_ID_TOKEN_REQUEST_TOKEN}` };
  const response = await fetch(request, { headers }).catch(() => null);
  if (response?.ok) return ((await response.json()) as { value: string }).value;

  const detail = "GitHub gave no OIDC token. The job needs the permission `id-token: write`.";
  return refuse("upstream", "oidc_unavailable", detail);
}

const runClaims = z
  .object({
    jti: z.string(),
    repository_id: z.string(),
    run_id: z.string(),
    workflow_ref: z.string(),
  })
  .transform(
    (claims): ProvedRun => ({
      tokenId: claims.jti,
      repositoryId: claims.repository_id,
      name: `run ${claims.run_id} of ${claims.workflow_ref}`,
    }),
  );

/** Where the GitHub behind an API address issues its Actions tokens. */
function issuerOf(apiUrl: string): string {
  const { hostname, origin } = new URL(apiUrl);
  if (hostname === "api.github.com") return "https://token.actions.githubusercontent.com";
  const tenant = /^api\.([\w-]+\.ghe\.com)$/.exec(hostname)?.[1];
  return tenant ? `https://token.actions.${tenant}` : `${origin}/_services/token`;
}

/** The workflow run that a token proves. Keys come from the connection's forge, never from the token. */
async function verifyRunToken(
  token: string,
  apiUrl: string,
  audience: string,
): Promise<ProvedRun | Refusal> {
  // Loaded late, since the CLI verifies no token.
  const { createRemoteJWKSet, errors, jwtVerify } = await import("jose");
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

export const actionsIdentity: JobIdentity = {
  ciTitle: "GitHub Actions",
  operationName: "exchangeRunToken",
  variables: /^ACTIONS_ID_TOKEN_REQUEST_\w+$/,
  isOffered: (env) => Boolean(env.ACTIONS_ID_TOKEN_REQUEST_URL),
  request: requestRunToken,
  verify: verifyRunToken,
};
