import * as z from "zod";
import { repositoryOn } from "../../../adapters/forges/connections.ts";
import { readDeliveries } from "../../../adapters/forges/deliveries.ts";
import { findPoll } from "../../../adapters/forges/polling/schedule.ts";
import { forgeServices } from "../../../adapters/forges/services/index.ts";
import {
  type Diagnosis,
  diagnoseFailure,
  diagnoseWebhook,
  diagnosis,
  runnerSecrets,
} from "../../../core/forges/diagnosis.ts";
import { type Answer, isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import type { RepositorySetup } from "../../../core/forges/setup.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { iso } from "../../../core/platform/api/shapes.ts";
import { forgeLimits } from "../../../core/platform/limits.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { webhookUrlOf } from "../connections/view.ts";
import { type Connected, reachConnected } from "./repository.ts";

const ok = (check: string, detail: string): Diagnosis => ({ check, state: "ok", detail });

/** Each permission is proved by using it. */
async function diagnoseReading(forge: Forge, branch: string): Promise<Diagnosis[]> {
  async function read(
    what: string,
    answer: Answer<unknown>,
    state?: "warning",
  ): Promise<Diagnosis> {
    const value = await answer;
    if (!isForgeFailure(value)) return ok(what, "Can be read.");
    return diagnoseFailure(what, value, `permission to read ${what}`, state);
  }

  const commit = await forge.commit(branch);
  const onCommit = isForgeFailure(commit)
    ? []
    : [
        read("checks", forge.checks(commit.sha)),
        read("CI runs", forge.runs(commit.sha), "warning"),
      ];
  return Promise.all([
    read("contents", Promise.resolve(commit)),
    read("pull requests", forge.listWork({ kind: "pull_request", state: "open" })),
    read("issues", forge.listWork({ kind: "issue", state: "open" }), "warning"),
    ...onCommit,
  ]);
}

async function diagnosePosting({ workspace }: Scope, forge: RepositorySetup): Promise<Diagnosis> {
  const check = "posting";
  if (workspace.feedbackMode === "off") return ok(check, "Feedback is off, so it is not needed.");
  if (workspace.deliveryPaused) {
    const detail = 'Nothing is posted until "Pause posting" is turned off in Settings.';
    return { check, state: "warning", detail };
  }

  const may = await forge.mayPost();
  if (isForgeFailure(may)) return diagnoseFailure(check, may, "a permission", "warning");
  if (may === null) {
    return { check, state: "unknown", detail: "The forge does not say what this token may write." };
  }
  if (may) return ok(check, "The credential may comment.");
  const detail =
    "The credential lacks permission to write to pull requests, so nothing can be posted.";
  return { check, state: workspace.feedbackMode === "automatic" ? "problem" : "warning", detail };
}

async function diagnoseArrivals(
  { db, origin }: Scope,
  { project, connection }: Connected,
  forge: RepositorySetup,
): Promise<Diagnosis[]> {
  const [poll, arrived, hooks] = await Promise.all([
    findPoll(db, project.id),
    readDeliveries(db, connection.id, { limit: forgeLimits.recentDeliveries }),
    connection.appId ? null : forge.webhooks(),
  ]);
  const ours = webhookUrlOf(origin, connection.id);
  const hook = Array.isArray(hooks) ? hooks.find(({ url }) => url === ours) : null;
  const last = arrived.data.find(
    ({ repository }) => hook !== undefined || repository === project.repository,
  );

  const polled = Boolean(poll?.dueAt && (connection.appId ?? connection.encryptedToken));
  const webhook = diagnoseWebhook({
    hook,
    lastArrivedAt: last?.receivedAt ?? null,
    secretReplacedAt: connection.secretReplacedAt,
    missedAt: poll?.missedAt ?? null,
    polled,
  });
  if (!poll?.polledAt || !polled) return [webhook];

  const when = iso(poll.polledAt);
  const failed = `The poll at ${when} failed. ${poll.failure}`;
  return [
    webhook,
    poll.failure
      ? { check: "polling", state: "warning", detail: failed }
      : ok("polling", `Last polled at ${when}.`),
  ];
}

/** Every forge's, since one may run another's workflows, and then supplies its secrets too. */
const suppliedByForge = new Set(forgeServices.flatMap(({ suppliedSecrets }) => suppliedSecrets));

async function diagnoseSecrets(forge: RepositorySetup, branch: string): Promise<Diagnosis[]> {
  const check = "runner's secrets";
  const workflows = await forge.workflows(branch);
  if (isForgeFailure(workflows)) {
    return [diagnoseFailure(check, workflows, "permission to read contents", "unknown")];
  }
  const needs = workflows.flatMap(({ path, text }) =>
    runnerSecrets(text, suppliedByForge).map((name) => ({ path, name })),
  );
  if (needs.length === 0) return [];

  const names = await forge.secretNames();
  if (isForgeFailure(names)) {
    return [diagnoseFailure(check, names, "permission to list the names of secrets", "unknown")];
  }
  const missing = needs.filter(({ name }) => !names.includes(name));
  if (missing.length === 0)
    return [ok(check, "The repository has each one that the workflow uses.")];
  return missing.map(({ path, name }) => {
    const detail = `${path} uses ${name}, which the repository does not have as a secret.`;
    return { check, state: "warning", detail };
  });
}

const noCredential: Diagnosis = {
  check: "credential",
  state: "warning",
  detail:
    "The connection has none, so Assay reads only what is public, and neither polls nor posts. Run `assay connect` with a token.",
};

export const diagnoseProject = operation({
  name: "diagnoseProject",
  method: "GET",
  path: "/projects/{project}/diagnosis",
  summary: "Try a project's forge, by reading alone, and name whatever is missing",
  access: admins,
  reply: z.object({ checks: z.array(diagnosis) }),
  async run(context) {
    const reached = await reachConnected(context, context.params.project);
    if (isRefusal(reached)) return reached;

    const { project, connection } = reached;
    const lacking = connection.encryptedToken || connection.encryptedAppKey ? [] : [noCredential];
    const forge = await repositoryOn(context.env, context.db, connection, project);
    const repository = await forge.repository();
    if (isForgeFailure(repository)) {
      const failure = diagnoseFailure("repository", repository, "access to the repository");
      return { checks: [...lacking, failure] };
    }

    const self = await forge.self();
    const checks = [
      ...lacking,
      ok("repository", `${repository.path} answers.`),
      isForgeFailure(self)
        ? diagnoseFailure("account", self, "permission to read its own account")
        : ok("account", `Assay acts as ${self.login}.`),
      ...(await diagnoseReading(forge, repository.defaultBranch)),
      await diagnosePosting(context, forge),
      ...(await diagnoseArrivals(context, reached, forge)),
      ...(await diagnoseSecrets(forge, repository.defaultBranch)),
    ];
    return { checks };
  },
});
