import { readFileSync } from "node:fs";
import type { CiContext } from "../../adapters/forges/service.ts";
import { forgeServices } from "../../adapters/forges/services/index.ts";
import { isRefusal } from "../../core/platform/api/refusal.ts";
import { ApiClient } from "../platform/client/client.ts";
import { type ClientOptions, clientFor } from "../platform/client/command.ts";
import { serverAddress } from "../platform/client/login.ts";
import { CliError } from "../platform/terminal.ts";

/** What this CI job says of the change under test. Of two forges that tell a fact, the first counts. */
export function ciContext(): CiContext & { title: string; body: string; round: number } {
  const readFile = (path: string): string => readFileSync(path, "utf8");
  const told = forgeServices
    .toReversed()
    .flatMap((service) => Object.entries(service.ciContext?.(process.env, readFile) ?? {}))
    .filter(([, value]) => value !== undefined);
  return { title: "", body: "", round: 0, ...Object.fromEntries(told) };
}

/** Whether this variable would let a job prove its identity. */
export function provesJob(variable: string): boolean {
  return forgeServices.some(({ jobIdentity }) => jobIdentity?.variables.test(variable));
}

/** A token if one is set, and otherwise the job's own identity, where its forge offers one. */
export async function reporterClient(
  options: ClientOptions & { project: string },
): Promise<ApiClient> {
  const { env } = process;
  const workspace = options.workspace ?? env.ASSAY_WORKSPACE;
  const forge = forgeServices.find(({ jobIdentity }) => jobIdentity?.isOffered(env));
  if (env.ASSAY_TOKEN || !forge?.jobIdentity || !env.ASSAY_URL || !workspace) {
    return clientFor(options);
  }

  const server = serverAddress(env.ASSAY_URL);
  const proof = await forge.jobIdentity.request(env, server);
  if (isRefusal(proof)) throw new CliError(proof.detail);

  const stranger = new ApiClient({ server, workspace, token: "none" });
  const { token } = await stranger.post<{ token: string }>(`/v1/oidc/${forge.name}`, {
    workspace,
    project: options.project,
    token: proof,
  });
  return new ApiClient({ server, workspace, token });
}
