import * as z from "zod";
import type { ForgeAccess } from "../../../../core/forges/access.ts";
import type { Answer } from "../../../../core/forges/failure.ts";
import { apiUrlOfSite } from "../../addresses.ts";
import { segment, tokenClient } from "../../http/client.ts";
import { answering } from "../../http/errors.ts";
import { id, optionalText } from "../../shapes.ts";
import { githubEvents } from "./webhooks.ts";

interface AppOrder {
  name: string;
  site: string;
  /** The organisation that will own the app, if not the person who confirms it. */
  organization?: string | undefined;
  posting: boolean;
  homeUrl: string;
  /** Null for a server that GitHub cannot reach. It refuses a manifest that names one. */
  webhookUrl: string | null;
  redirectUrl: string;
  setupUrl: string;
}

/** The form that a browser posts to GitHub to register an app. `state` comes back with the code. */
export function manifestForm(order: AppOrder, state: string): { url: string; manifest: string } {
  const talk = order.posting ? "write" : "read";
  const manifest = {
    name: order.name,
    url: order.homeUrl,
    redirect_url: order.redirectUrl,
    setup_url: order.setupUrl,
    public: false,
    default_permissions: {
      metadata: "read",
      contents: "read",
      actions: "read",
      statuses: "read",
      // GitHub never gives a secret's value to anyone, so this reads names alone.
      secrets: "read",
      pull_requests: talk,
      issues: talk,
      checks: talk,
    },
    ...(order.webhookUrl && {
      hook_attributes: { url: order.webhookUrl },
      default_events: githubEvents,
    }),
  };

  const owner = order.organization
    ? `/organizations/${encodeURIComponent(order.organization)}`
    : "";
  const url = `${new URL(order.site).origin}${owner}/settings/apps/new?state=${state}`;
  return { url, manifest: JSON.stringify(manifest) };
}

interface RegisteredApp {
  access: ForgeAccess;
  webhookSecret: string | null;
  installUrl: string;
}

const converted = z.object({
  id,
  pem: z.string(),
  webhook_secret: optionalText,
  html_url: z.url({ protocol: /^https?$/ }),
});

/** Trades the code that a person came back with for the new app's credentials. It works once. */
export function registerApp(site: string, code: string): Answer<RegisteredApp> {
  const place = { forge: "github", apiUrl: apiUrlOfSite("github", site) } as const;
  async function convert(): Promise<RegisteredApp> {
    const path = `/app-manifests/${segment(code)}/conversions`;
    const app = await tokenClient(place, {}).write(converted, "POST", path);
    return {
      access: { ...place, app: { id: app.id, privateKey: app.pem } },
      webhookSecret: app.webhook_secret,
      installUrl: `${app.html_url}/installations/new`,
    };
  }
  return answering<{ convert(): Answer<RegisteredApp> }>({ convert }).convert();
}
