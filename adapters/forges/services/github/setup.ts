import * as z from "zod";
import type { ForgeWebhook, RepositorySetup } from "../../../../core/forges/setup.ts";
import { type ForgeClient, segment } from "../../http/client.ts";
import { absentAsNull, failedAs, type Throwing } from "../../http/errors.ts";
import type { Part } from "../../service.ts";
import { id, optionalText, text } from "../../shapes.ts";
import type { Installation } from "./app.ts";
import { githubCode } from "./code.ts";
import type { Place } from "./place.ts";
import { githubEvents } from "./webhooks.ts";

export const hook = z
  .object({
    id,
    active: z.boolean(),
    config: z.object({ url: text }),
    last_response: z.object({ code: z.int().nullish(), message: optionalText }).nullish(),
  })
  .transform(({ id, active, config, last_response: last }): ForgeWebhook => {
    const failed = last?.code != null && (last.code < 200 || last.code >= 300);
    return { id, active, url: config.url, trouble: failed ? `${last.code} ${last.message}` : null };
  });

const secrets = z
  .object({ secrets: z.array(z.object({ name: z.string() })) })
  .transform((page) => page.secrets.map(({ name }) => name.toUpperCase()));

/** A repository that a person owns has no organisation to share secrets with it. */
function organisationSecrets(api: ForgeClient): Promise<string[]> {
  return api.all(secrets, "/actions/organization-secrets").catch((error: unknown) => {
    if (failedAs(error, "not_found", "refused")) return [];
    throw error;
  });
}

const workflowsAtMost = 50;
const workflowBytesAtMost = 512 * 1024;

export async function workflowsIn(
  api: ForgeClient,
  folder: string,
  ref: string,
  read: Part<"file">["file"],
): Promise<{ path: string; text: string }[]> {
  const listing = z.array(z.object({ path: z.string() }));
  const entries = await api.get(listing, `/contents/${folder}`, { ref }).catch(absentAsNull);
  const files = entries?.filter(({ path }) => /\.ya?ml$/.test(path)) ?? [];

  const workflows = [];
  for (const { path } of files.slice(0, workflowsAtMost)) {
    const bytes = await read(ref, path, workflowBytesAtMost);
    if (bytes) workflows.push({ path, text: new TextDecoder().decode(bytes) });
  }
  return workflows;
}

export function githubSetup(
  { api }: Place,
  installation: Installation | null,
): Throwing<RepositorySetup> {
  const webhooks = () => api.all(z.array(hook), "/hooks");
  return {
    webhooks,
    removeWebhook: (id) => api.tell("DELETE", `/hooks/${segment(id)}`),
    async setWebhook(url, secret) {
      const config = { url, secret, content_type: "json" };
      const order = { active: true, events: githubEvents, config };
      const ours = (await webhooks()).find((found) => found.url === url);
      // GitHub pings a new webhook by itself.
      if (!ours) return api.write(hook, "POST", "/hooks", order);

      await api.tell("PATCH", `/hooks/${segment(ours.id)}`, order);
      await api.tell("POST", `/hooks/${segment(ours.id)}/pings`);
      return ours;
    },
    workflows: (ref) => workflowsIn(api, ".github/workflows", ref, githubCode(api).file),
    async secretNames() {
      return [...(await api.all(secrets, "/actions/secrets")), ...(await organisationSecrets(api))];
    },
    async mayPost() {
      if (installation) return (await installation.grant()).permissions.pull_requests === "write";

      // Only a classic token lists its scopes.
      const { value, headers } = await api.page(z.object({ private: z.boolean() }), "");
      const scopes = headers.get("x-oauth-scopes")?.split(/,\s*/);
      if (!scopes) return null;
      return scopes.includes("repo") || (!value.private && scopes.includes("public_repo"));
    },
  };
}
