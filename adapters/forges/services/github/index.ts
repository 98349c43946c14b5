import * as z from "zod";
import type { ForgeAccess } from "../../../../core/forges/access.ts";
import type { Account } from "../../../../core/forges/record.ts";
import { type ClientOptions, ForgeClient, segment, segments } from "../../http/client.ts";
import { absentAsNull } from "../../http/errors.ts";
import type { ForgeService } from "../../service.ts";
import { actionsContext, actionsIdentity } from "./actions.ts";
import { appClient, Installation, pkcs8Of } from "./app.ts";
import { actions, githubChecks } from "./checks.ts";
import { githubCode } from "./code.ts";
import { Place } from "./place.ts";
import { githubSetup } from "./setup.ts";
import { repository, user } from "./shapes.ts";
import { githubWebhooks } from "./webhooks.ts";
import { commonWork, githubWork } from "./work.ts";

const dialect = {
  headers: { accept: "application/vnd.github+json", "x-github-api-version": "2022-11-28" },
  permissionsHeader: "x-accepted-github-permissions",
};

interface Session {
  root: ForgeClient;
  installation: Installation | null;
  self(): Promise<Account>;
}

function connect(
  { apiUrl, token, app }: ForgeAccess,
  options: ClientOptions,
  installationId: string | null = null,
  owners: () => string[] = () => [],
): Session {
  const setup = { ...options, apiUrl, ...dialect };
  if (!app) {
    const root = new ForgeClient({ ...setup, token: async () => token });
    return { root, installation: null, self: () => root.get(user, "/user") };
  }

  const installation = new Installation(setup, app, installationId, owners);
  const root = new ForgeClient({
    ...setup,
    token: async () => (await installation.grant()).token,
    renew: () => installation.forget(),
  });
  async function self(asApp: ForgeClient): Promise<Account> {
    const { slug } = await asApp.get(z.object({ slug: z.string() }), "/app");
    return root.get(user, `/users/${segment(`${slug}[bot]`)}`);
  }
  return { root, installation, self: () => self(appClient(setup, app)) };
}

const repositories = z.array(repository);

export const github: ForgeService = {
  name: "github",
  title: "GitHub",
  addresses: {
    site: "github.com",
    hostedApi: "https://api.github.com",
    apiPath: "/api/v3",
    apiApart: (hostname) => (hostname.endsWith(".ghe.com") ? `https://api.${hostname}` : null),
    // The API is at the root of some hosts and below `/api/v3` on others.
    apiAsGiven: true,
    sign: { path: "/meta", answer: /verifiable_password_authentication|documentation_url/ },
  },
  allowance: { perMinute: 80, perHour: 500 },
  notesTogether: true,
  suggestions: "note_range",
  announcesResolving: true,
  suppliedSecrets: ["GITHUB_TOKEN"],
  ciContext: actionsContext,
  jobIdentity: actionsIdentity,
  faultInApp: ({ privateKey }) =>
    pkcs8Of(privateKey) ? null : "app.privateKey: give the whole .pem file from GitHub.",
  webhooks: githubWebhooks,

  repository(access, given, options) {
    const name = { ...given };
    const owners = () => (name.path ? [`/repos/${segments(name.path)}`] : []);
    const { root, installation, self } = connect(access, options, name.installationId, owners);
    const place = new Place(root, name);
    return {
      self,
      async repository() {
        return { ...(await place.repository()), installationId: installation?.id ?? null };
      },
      ...commonWork(place),
      ...githubWork(place, access.apiUrl),
      ...githubCode(place.api),
      ...githubChecks(place.api, access.app?.id ?? null),
      ...actions(place.api, {}),
      ...githubSetup(place, installation),
    };
  },

  host(access, options) {
    // An app reads even a public profile through one of its installations.
    async function anywhere(): Promise<Session> {
      if (!access.app) return connect(access, options);
      const setup = { ...options, apiUrl: access.apiUrl, ...dialect };
      const installations = z.array(z.object({ id: z.number() }));
      const [first] = await appClient(setup, access.app).get(installations, "/app/installations");
      return connect(access, options, first ? String(first.id) : null);
    }

    return {
      self: async () => (await anywhere()).self(),
      findAccount: async (login) => (await anywhere()).root.get(user, `/users/${segment(login)}`),
      async repositories(owner) {
        const [organisation, person] = [`/orgs/${segment(owner)}`, `/users/${segment(owner)}`];
        const { root, installation } = connect(access, options, null, () => [organisation, person]);
        const installed = z.object({ repositories }).transform((page) => page.repositories);
        const { rows, complete } = installation
          ? await root.list(installed, "/installation/repositories")
          : ((await root.list(repositories, `${organisation}/repos`).catch(absentAsNull)) ??
            (await root.list(repositories, "/user/repos")));

        const installationId = installation?.id ?? null;
        const owned = rows.filter(({ path }) =>
          path.toLowerCase().startsWith(`${owner.toLowerCase()}/`),
        );
        return { repositories: owned.map((found) => ({ ...found, installationId })), complete };
      },
    };
  },
};
