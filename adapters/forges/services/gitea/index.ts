import * as z from "zod";
import { sortChecks } from "../../../../core/forges/checks.ts";
import type { Account } from "../../../../core/forges/record.ts";
import type { RepositorySetup } from "../../../../core/forges/setup.ts";
import { type ForgeClient, segment, tokenClient } from "../../http/client.ts";
import { absentAsNull, fail, failedAs, type Throwing } from "../../http/errors.ts";
import type { ForgeService, Part } from "../../service.ts";
import { actions, combinedStatus, postStatus } from "../github/checks.ts";
import { Place } from "../github/place.ts";
import { hook, workflowsIn } from "../github/setup.ts";
import { pull, pullRecord, repository, user } from "../github/shapes.ts";
import { commonWork, listWork } from "../github/work.ts";
import { fullPages, giteaCode } from "./code.ts";
import { giteaReviews } from "./reviews.ts";
import { giteaEvents, giteaWebhooks } from "./webhooks.ts";

function giteaSetup(api: ForgeClient): Throwing<RepositorySetup> {
  const webhooks = () => api.all(z.array(hook), "/hooks", fullPages);
  return {
    webhooks,
    removeWebhook: (id) => api.tell("DELETE", `/hooks/${segment(id)}`),
    async setWebhook(url, secret) {
      // Gitea cannot change a webhook's secret, so the new one is made and then the old one goes.
      const replaced = (await webhooks()).filter((found) => found.url === url);
      const config = { url, secret, content_type: "json" };
      const order = { type: "gitea", active: true, events: giteaEvents, config };
      const { id } = await api.write(hook, "POST", "/hooks", order);
      for (const old of replaced) await api.tell("DELETE", `/hooks/${segment(old.id)}`);

      await api.tell("POST", `/hooks/${segment(id)}/tests`);
      return { id };
    },
    async workflows(ref) {
      const { file } = giteaCode(api);
      const own = await workflowsIn(api, ".gitea/workflows", ref, file);
      return own.length > 0 ? own : workflowsIn(api, ".github/workflows", ref, file);
    },
    async secretNames() {
      const secrets = z.array(z.object({ name: z.string() }));
      return (await api.all(secrets, "/actions/secrets", fullPages)).map(({ name }) => name);
    },
    mayPost: async () => null,
  };
}

function giteaWork(
  place: Place,
): Part<"canWrite" | "listWork" | "findPullRequest" | "mergePullRequest"> {
  const { api } = place;
  const common = commonWork(place);
  const canWrite = (account: Account): Promise<boolean> =>
    common.canWrite(account).catch(async (error: unknown) => {
      if (!failedAs(error, "forbidden")) throw error;
      // Only an admin may ask about others, but anyone sees who can be assigned: the writers.
      return (await api.get(z.array(user), "/assignees")).some(({ id }) => id === account.id);
    });

  return {
    canWrite,
    listWork(query) {
      const order = query.kind === "issue" ? { type: "issues" } : { sort: "recentupdate" };
      return listWork(place, query, { ...fullPages, ...order });
    },
    async findPullRequest(headRef) {
      const open = await api.all(z.array(pull), "/pulls", { ...fullPages, state: "open" });
      return open.map(pullRecord).find((one) => !one.fork && one.headRef === headRef) ?? null;
    },
    async mergePullRequest({ number, head, method }) {
      await api.tell("POST", `/pulls/${number}/merge`, { Do: method, head_commit_id: head });
      return { mergeCommit: (await api.get(pull, `/pulls/${number}`)).merge_commit_sha };
    },
  };
}

function giteaActions(api: ForgeClient): Part<"runs" | "artifacts" | "download"> {
  const common = actions(api, fullPages);
  const ownerOnly =
    "Gitea lists Actions runs only to the repository's owner, so their artifacts are not read. Push reports with `assay report upload`.";
  return {
    ...common,
    runs: (commit) =>
      common.runs(commit).catch((error: unknown) => {
        if (failedAs(error, "forbidden")) fail("unsupported", ownerOnly);
        // Actions is turned off, or this Gitea is older than the route.
        return absentAsNull(error) ?? [];
      }),
  };
}

/** Gitea's API follows GitHub's, so this adapter holds only where the two differ. */
export const gitea: ForgeService = {
  name: "gitea",
  title: "Gitea",
  addresses: {
    site: "gitea.com",
    hostedApi: null,
    apiPath: "/api/v1",
    sign: { path: "/version", answer: /"version"|signed in user/ },
  },
  allowance: { perMinute: null, perHour: null },
  notesTogether: true,
  suggestions: null,
  announcesResolving: false,
  // Its jobs have GitHub's variables, so they need no `ciContext` of their own.
  suppliedSecrets: ["GITEA_TOKEN"],
  webhooks: giteaWebhooks,

  repository(access, name, options) {
    const place = new Place(tokenClient(access, options), { ...name });
    const { root, api } = place;
    const self = () => root.get(user, "/user");
    return {
      self,
      repository: () => place.repository(),
      async checks(commit) {
        const path = `/commits/${segment(commit)}/status`;
        return sortChecks(await api.all(combinedStatus, path, fullPages));
      },
      setCheck: (report) => postStatus(api, report),
      ...commonWork(place),
      ...giteaWork(place),
      ...giteaReviews(api, self),
      ...giteaCode(api),
      ...giteaActions(api),
      ...giteaSetup(api),
    };
  },

  host(access, options) {
    const root = tokenClient(access, options);
    const owned = (path: string) => root.list(z.array(repository), `${path}/repos`, fullPages);
    return {
      self: () => root.get(user, "/user"),
      findAccount: async (login) => root.get(user, `/users/${segment(login)}`),
      async repositories(owner) {
        const { rows, complete } =
          (await owned(`/orgs/${segment(owner)}`).catch(absentAsNull)) ??
          (await owned(`/users/${segment(owner)}`));
        return { repositories: rows, complete };
      },
    };
  },
};
