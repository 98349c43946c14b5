import { forgeFor } from "../../adapters/forges/connections.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { deliver } from "../../adapters/platform/objects.ts";
import type { Project } from "../../adapters/workspaces/tables.ts";
import { isForgeFailure } from "../../core/forges/failure.ts";
import { addressOfRecord, type WorkChange } from "../../core/forges/record.ts";
import type { Scope } from "../platform/operation.ts";

const pullRequestsGated = 300;

/**
 * A required check that is never written holds a pull request up, so those that are open are asked
 * now. Any that this misses gets its check when it next changes.
 */
export async function gateOpenPullRequests({ env, db }: Scope, project: Project): Promise<void> {
  const forge = await forgeFor(env, db, project.id);
  if (isForgeFailure(forge)) return;

  const place = { workspaceId: project.workspaceId, projectId: project.id };
  let asked = 0;
  for (let page: number | null = 1; page !== null && asked < pullRequestsGated; ) {
    const listed = await forge.listWork({ kind: "pull_request", state: "open", page });
    if (isForgeFailure(listed) || listed.records.length === 0) return;

    await Promise.all(
      listed.records.map((record) => {
        const data: WorkChange = { record };
        const event = { id: newId("chg"), name: "updated", data };
        return deliver(env, addressOfRecord(place, record), [event]);
      }),
    );
    asked += listed.records.length;
    page = listed.nextPage;
  }
}
