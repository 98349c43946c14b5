import { forgeFor } from "../../adapters/forges/connections.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { deliver } from "../../adapters/platform/objects.ts";
import { loadWitnessedProject, storeWitnessSettings } from "../../adapters/witness/doors.ts";
import type { Project } from "../../adapters/workspaces/tables.ts";
import { isForgeFailure } from "../../core/forges/failure.ts";
import { addressOfRecord, type WorkChange } from "../../core/forges/record.ts";
import { admins, authors } from "../../core/platform/access.ts";
import { isRefusal, refuse } from "../../core/platform/api/refusal.ts";
import { type WitnessSettings, witnessSettings } from "../../core/witness/settings.ts";
import { audit, operation, type Scope } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";

const pullRequestsGated = 300;

/**
 * A required check that is never written holds a pull request up, so those that are open are asked
 * now. Any that this misses gets its check when it next changes.
 */
async function gateOpenPullRequests({ env, db }: Scope, project: Project): Promise<void> {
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

function settingsOf(project: WitnessSettings): WitnessSettings {
  return witnessSettings.strip().parse(project);
}

export const getWitnessSettings = operation({
  name: "getWitnessSettings",
  method: "GET",
  path: "/projects/{project}/witness",
  summary: "Read how a project's attempts are witnessed, judged and released",
  access: authors,
  reply: witnessSettings,
  async run(context) {
    const project = await reachProject(context, context.params.project);
    return isRefusal(project)
      ? project
      : settingsOf(await loadWitnessedProject(context.db, project.id));
  },
});

export const updateWitnessSettings = operation({
  name: "updateWitnessSettings",
  method: "PATCH",
  path: "/projects/{project}/witness",
  summary: "Change how a project's attempts are witnessed, judged and released",
  access: admins,
  body: witnessSettings.partial(),
  reply: witnessSettings,
  reach: (context) => reachProject(context, context.params.project),
  async run(context, project) {
    const { db, body, caller, commit } = context;
    const before = settingsOf(await loadWitnessedProject(db, project.id));
    const lifted = before.passkeyRequired && body.passkeyRequired === false;
    if (lifted && caller.kind === "member" && caller.signIn === "token") {
      const detail =
        "A token cannot lift the passkey requirement, or it could give verdicts after all. Sign in to the console.";
      return refuse("forbidden", "sign_in_required", detail);
    }

    const settings = { ...before, ...body };
    const stored = storeWitnessSettings(db, project, settings, body);
    const changed = { ...body, ...(body.liveUrl && { liveUrl: new URL(body.liveUrl).host }) };
    const reply = await commit(
      [...stored, audit(context, "witness.updated", project.id, changed)],
      settings,
    );
    const checkChanged = "reviewCheck" in body || "reviewFailsOn" in body;
    if (body.publish || checkChanged) await gateOpenPullRequests(context, project);
    return reply;
  },
});
