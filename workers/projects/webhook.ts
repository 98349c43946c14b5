import * as z from "zod";
import { repositoryNameOf, repositoryOn } from "../../adapters/connections/open.ts";
import { decrypt } from "../../adapters/platform/encryption.ts";
import { isRefusal, refuse } from "../../core/api/refusal.ts";
import { forgeRefusal, isForgeFailure } from "../../core/forges/failure.ts";
import { admins } from "../../core/workspaces/access.ts";
import { audit } from "../api/audit.ts";
import { operation } from "../api/operation.ts";
import { webhookUrlOf } from "../connections/view.ts";
import { reachConnected } from "./repository.ts";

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
    const forge = await repositoryOn(env, db, connection, repositoryNameOf(project));
    const hook = await forge.setWebhook(url, await decrypt(env, connection.encryptedWebhookSecret));
    if (isForgeFailure(hook)) return forgeRefusal(hook);
    return commit([audit(context, "project.webhook_set", project.id, { url })], {
      id: hook.id,
      url,
    });
  },
});
