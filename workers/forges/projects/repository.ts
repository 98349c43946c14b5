import * as z from "zod";
import { repositoryOn } from "../../../adapters/forges/connections.ts";
import { pollProject } from "../../../adapters/forges/polling/poll.ts";
import { slugsByRepository } from "../../../adapters/forges/project-records.ts";
import { decrypt } from "../../../adapters/platform/encryption.ts";
import type { Connection, Project } from "../../../adapters/workspaces/tables.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import { pollResult } from "../../../core/forges/polling.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { forgeLimits } from "../../../core/platform/limits.ts";
import { audit, operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { reachConnection, webhookUrlOf } from "../connections/view.ts";
import { forgetRoute } from "../webhooks.ts";

type Binding = Pick<Project, "connectionId" | "repository" | "repositoryId" | "installationId">;

/** Ties a project to a repository. The forge is asked only when the repository's id is not given. */
export async function bindRepository(
  scope: Scope,
  { connectionId = null, repository = null, repositoryId = null }: Partial<Binding>,
  ownSlug?: string,
): Promise<Binding | Refusal> {
  const binding = { connectionId, repository, repositoryId, installationId: null };
  if (connectionId === null) return binding;

  const connection = await reachConnection(scope, connectionId);
  if (isRefusal(connection)) return connection;
  const unlessTaken = async (bound: Binding): Promise<Binding | Refusal> => {
    const slugs = await slugsByRepository(scope.db, scope.workspace.id, connection.apiUrl);
    const slug = slugs.get(bound.repositoryId);
    if (slug === undefined || slug === ownSlug) return bound;
    return refuse("conflict", "repository_taken", `repository: It is the project ${slug} already.`);
  };
  if (repositoryId !== null) return unlessTaken(binding);
  if (repository === null) {
    return refuse("invalid", "invalid_request", "repository: a connected project needs one.");
  }

  const forge = await repositoryOn(scope.env, scope.db, connection, { repository });
  const found = await forge.repository();
  if (isForgeFailure(found)) return forgeRefusal(found);
  const { id, path, installationId } = found;
  return unlessTaken({ connectionId, repository: path, repositoryId: id, installationId });
}

export interface Connected {
  project: Project;
  connection: Connection;
}

export async function reachConnected(scope: Scope, name: string): Promise<Connected | Refusal> {
  const project = await reachProject(scope, name);
  if (isRefusal(project)) return project;
  if (project.connectionId === null) {
    return refuse("unprocessable", "forge_unsupported", "The project is not connected to a forge.");
  }

  const connection = await reachConnection(scope, project.connectionId);
  return isRefusal(connection) ? connection : { project, connection };
}

export const webhookFate = z
  .enum(["removed", "none", "left"])
  .describe(
    "What became of the repository's webhook. `left`: the forge would not list or remove it.",
  );
export type WebhookFate = z.infer<typeof webhookFate>;

/** For a project that has left this connection, which it does whether or not the forge is up. */
export async function leaveConnection(scope: Scope, project: Project): Promise<WebhookFate> {
  const { env, db, origin } = scope;
  forgetRoute(project.connectionId);
  const connection = project.connectionId && (await reachConnection(scope, project.connectionId));
  if (!connection || isRefusal(connection) || connection.appId) return "none";

  const forge = await repositoryOn(env, db, connection, project, forgeLimits.attendedMs);
  const hooks = await forge.webhooks();
  if (isForgeFailure(hooks)) return "left";

  const ours = hooks.filter(({ url }) => url === webhookUrlOf(origin, connection.id));
  const answers = await Promise.all(ours.map(({ id }) => forge.removeWebhook(id)));
  if (answers.some(isForgeFailure)) return "left";
  return ours.length > 0 ? "removed" : "none";
}

export const setWebhook = operation({
  name: "setWebhook",
  method: "PUT",
  path: "/projects/{project}/webhook",
  summary: "Make or mend the repository's webhook, and have the forge send a test",
  access: admins,
  reply: z.object({ id: z.string(), url: z.string() }),
  async run(context) {
    const { env, db, origin, params, commit } = context;
    const reached = await reachConnected(context, params.project);
    if (isRefusal(reached)) return reached;
    const { project, connection } = reached;
    if (connection.appId) {
      return refuse(
        "conflict",
        "app_has_webhook",
        "An app has one webhook for all its repositories.",
      );
    }

    const url = webhookUrlOf(origin, connection.id);
    const forge = await repositoryOn(env, db, connection, project);
    const hook = await forge.setWebhook(url, await decrypt(env, connection.encryptedWebhookSecret));
    if (isForgeFailure(hook)) return forgeRefusal(hook);
    return commit([audit(context, "project.webhook_set", project.id, { url })], {
      id: hook.id,
      url,
    });
  },
});

export const runPoll = operation({
  name: "runPoll",
  method: "POST",
  path: "/projects/{project}/poll",
  summary: "Compare a project with its forge now, and act on what it missed or only preview that",
  access: admins,
  body: z.strictObject({ preview: z.boolean().default(false) }),
  reply: pollResult,
  async run(context) {
    const project = await reachProject(context, context.params.project);
    if (isRefusal(project)) return project;

    const result = await pollProject(context.env, context.db, project.id, context.body);
    return isForgeFailure(result) ? forgeRefusal(result) : result;
  },
});
