import { isForgeFailure, isPassing } from "../../../core/forges/failure.ts";
import type { AuthoringForge } from "../../../core/forges/forge.ts";
import { CliError } from "../../platform/terminal.ts";

export interface ProjectFacts {
  lanes: number;
  forge: string | null;
  apiUrl: string | null;
  repository: string | null;
  repositoryId: string | null;
}

/** The forge under the user's own token. No ambient token is used: the server names the address. */
export async function openUsersForge({
  forge,
  apiUrl,
  repository,
  repositoryId,
}: ProjectFacts): Promise<AuthoringForge | null> {
  if (!forge || !apiUrl) return null;
  const token = process.env.ASSAY_FORGE_TOKEN;
  if (!token)
    throw new CliError(
      `Set ASSAY_FORGE_TOKEN to a ${forge} token of yours that can open pull requests.`,
    );

  const { openForge } = await import("../../../adapters/forges/open.ts");
  const opened = openForge({ forge, apiUrl, token }, { id: repositoryId, path: repository });
  const found = await opened.repository();
  if (isForgeFailure(found) && !isPassing(found))
    throw new CliError(`ASSAY_FORGE_TOKEN: ${found.detail}`);
  return opened;
}
