import * as z from "zod";
import type { RepositorySetup } from "../../../../core/forges/setup.ts";
import { feedbackLimits } from "../../../../core/platform/limits.ts";
import { type ForgeClient, segment, tokenClient } from "../../http/client.ts";
import { absentAsNull, fail, failedAs, type Throwing } from "../../http/errors.ts";
import type { CiContext, Environment, ForgeService } from "../../service.ts";
import { id, optionalText } from "../../shapes.ts";
import { gitlabChecks } from "./checks.ts";
import { gitlabCode } from "./code.ts";
import { gitlabNotes } from "./notes.ts";
import { project, user } from "./shapes.ts";
import { gitlabWebhooks } from "./webhooks.ts";
import { gitlabWork } from "./work.ts";

const hook = z
  .object({ id, url: z.string(), alert_status: optionalText })
  .transform(({ id, url, alert_status: status }) => {
    const active = status === null || status === "executable";
    return { id, url, active, trouble: active ? null : `GitLab has it ${status} after failures` };
  });

const subscriptions = {
  merge_requests_events: true,
  issues_events: true,
  note_events: true,
  pipeline_events: true,
  // A pipeline that holds our pending status does not end when its jobs do.
  job_events: true,
  push_events: false,
};

function gitlabSetup(root: ForgeClient, api: ForgeClient): Throwing<RepositorySetup> {
  const webhooks = () => api.all(z.array(hook), "/hooks");
  return {
    webhooks,
    removeWebhook: (id) => api.tell("DELETE", `/hooks/${segment(id)}`),
    async setWebhook(url, secret) {
      const proof = secret.startsWith("whsec_") ? { signing_token: secret } : { token: secret };
      const order = { url, ...proof, ...subscriptions };
      const ours = (await webhooks()).find((found) => found.url === url);
      const { id } = ours
        ? await api.write(hook, "PUT", `/hooks/${segment(ours.id)}`, order)
        : await api.write(hook, "POST", "/hooks", order);

      // A push starts nothing here. Whether the test arrived is judged by our own log.
      await api.tell("POST", `/hooks/${segment(id)}/test/push_events`).catch((error: unknown) => {
        if (!failedAs(error, "refused", "not_found", "rate_limited")) throw error;
      });
      return { id };
    },
    workflows: async () => [],
    secretNames: async () => fail("unsupported", "GitLab lists variables only with their values."),
    async mayPost() {
      const token = z.object({ scopes: z.array(z.string()) });
      const found = await root
        .get(token, "/personal_access_tokens/self")
        .catch((error: unknown) => {
          if (failedAs(error, "refused", "not_found")) return null;
          throw error;
        });
      return found?.scopes.includes("api") ?? null;
    },
  };
}

function pipelineContext(env: Environment): CiContext {
  return {
    head: env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA,
    base: env.CI_MERGE_REQUEST_DIFF_BASE_SHA,
    title: env.CI_MERGE_REQUEST_TITLE,
    body: env.CI_MERGE_REQUEST_DESCRIPTION,
    branch: env.CI_COMMIT_BRANCH,
    job: env.CI_JOB_NAME,
    round: Number(env.CI_JOB_ID) || undefined,
  };
}

export const gitlab: ForgeService = {
  name: "gitlab",
  title: "GitLab",
  addresses: {
    site: "gitlab.com",
    hostedApi: "https://gitlab.com/api/v4",
    apiPath: "/api/v4",
    nestedGroups: true,
    sign: { path: "/version", answer: /"version"|401 Unauthorized/ },
  },
  // Each note is a request of its own, so room is left for the last action's.
  allowance: { perMinute: 60 - feedbackLimits.notes, perHour: null },
  notesTogether: false,
  suggestions: "lines_above",
  announcesResolving: false,
  suppliedSecrets: [],
  ciContext: pipelineContext,
  webhooks: gitlabWebhooks,

  repository(access, name, options) {
    const root = tokenClient(access, options);
    const api = root.below(async () => `/projects/${segment(name.id ?? name.path ?? "")}`);
    return {
      repository: () => api.get(project, ""),
      self: () => root.get(user, "/user"),
      ...gitlabWork(api),
      ...gitlabNotes(api),
      ...gitlabCode(api),
      ...gitlabChecks(api),
      ...gitlabSetup(root, api),
    };
  },

  host(access, options) {
    const root = tokenClient(access, options);
    const projects = z.array(project);
    return {
      self: () => root.get(user, "/user"),
      async findAccount(username) {
        const [found] = await root.get(z.array(user), "/users", { username });
        return found ?? fail("not_found", `GitLab has no user "${username}".`);
      },
      async repositories(owner) {
        const query = { include_subgroups: true, with_shared: false };
        const { rows, complete } =
          (await root
            .list(projects, `/groups/${segment(owner)}/projects`, query)
            .catch(absentAsNull)) ??
          (await root.list(projects, `/users/${segment(owner)}/projects`));
        return { repositories: rows, complete };
      },
    };
  },
};
