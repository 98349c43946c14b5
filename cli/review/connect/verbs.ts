import { setTimeout } from "node:timers/promises";
import { type Command, Option } from "commander";
import pLimit from "p-limit";
import { isLoopback } from "../../../adapters/forges/addresses.ts";
import { forgeNames } from "../../../adapters/forges/services/index.ts";
import type { PollResult } from "../../../core/forges/polling.ts";
import type { Page } from "../../../core/platform/api/shapes.ts";
import {
  checkProject,
  type Finding,
  findings,
  hasProblem,
  printFindings,
} from "../../forges/checks.ts";
import { remoteUrls } from "../../forges/project.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { type ClientOptions, clientCommand, clientFor } from "../../platform/client/command.ts";
import { CliError, printable, printJson } from "../../platform/terminal.ts";
import {
  type Connected,
  type Connection,
  type ConnectionOptions,
  chooseRepositories,
  makeProjects,
  mendConnection,
  reach,
  undoConnection,
} from "./connection.ts";
import { offerPreview } from "./preview.ts";
import { newestPull, type OpenPull, type StartOptions, startReviewing } from "./start.ts";

interface ConnectOptions extends ClientOptions, ConnectionOptions, StartOptions {
  include?: string[];
  webhook: boolean;
}

const testDeliveryWaitMs = 15_000;

/** An app brings its own webhook, and a forge elsewhere cannot reach a server on loopback. */
function takesWebhook({ credential, webhookUrl, apiUrl }: Connection): boolean {
  return credential !== "app" && (!isLoopback(webhookUrl) || isLoopback(apiUrl));
}

/** Polling stands in for a webhook that cannot be made, so that is only a warning. */
async function makeWebhook(api: ApiClient, slug: string): Promise<Finding[]> {
  const failed = await findings(`project ${slug}`, "webhook", async () => {
    await api.call("PUT", `/projects/${slug}/webhook`);
    return [];
  });
  return failed.map((one) => ({
    ...one,
    state: "warning",
    detail: `It could not be made. ${one.detail}`,
  }));
}

async function awaitDelivery(api: ApiClient, connectionId: string): Promise<void> {
  const path = `/connections/${connectionId}/deliveries?limit=1`;
  for (const until = Date.now() + testDeliveryWaitMs; Date.now() < until; await setTimeout(300)) {
    if ((await api.get<Page<unknown>>(path)).data.length > 0) return;
  }
}

/** Makes the webhooks, records each baseline, and then tests the lot. */
async function setUp(
  api: ApiClient,
  projects: Connected[],
  webhook: boolean,
  newToken: string | null,
): Promise<{ checks: Finding[]; pull: OpenPull | null }> {
  let pull: OpenPull | null = null;
  const hooked = new Set<string>();
  const troubles: Finding[] = [];
  // One at a time: a forge limits how fast things may be created.
  for (const { slug, connectionId, made } of projects) {
    const connection = await mendConnection(api, connectionId, newToken);
    if (webhook && takesWebhook(connection)) {
      const failed = await makeWebhook(api, slug);
      troubles.push(...failed);
      if (failed.length === 0) hooked.add(connectionId);
    }
    // The checks below tell of a poll that failed.
    const poll = () => api.post<PollResult>(`/projects/${slug}/poll`).catch(() => null);
    const baseline = made ? await poll() : null;
    pull ??= newestPull(slug, baseline);
  }

  await Promise.all([...hooked].map((connectionId) => awaitDelivery(api, connectionId)));
  const checked = await pLimit(4).map(projects, ({ slug }) => checkProject(api, slug));
  return { checks: [...troubles, ...checked.flat()], pull };
}

function printOutcome(projects: Connected[], checks: Finding[]): void {
  for (const { slug, repository, made } of projects) {
    console.log(printable(`${repository} ${made ? "is now" : "was already"} the project ${slug}.`));
  }
  const worthTelling =
    projects.length === 1 ? checks : checks.filter(({ state }) => state !== "ok");
  printFindings(worthTelling);
  if (!hasProblem(checks)) console.log("Work is reviewed from its next change on.");
}

async function ownAddress(): Promise<string> {
  const [own] = await remoteUrls(".");
  if (own) return own;
  throw new CliError("Give the repository's address, or run this in a clone of it.");
}

async function connect(url: string | undefined, options: ConnectOptions): Promise<void> {
  const api = clientFor(options);
  const reached = await reach(api, url ?? (await ownAddress()), options);
  const chosen = chooseRepositories(reached, options.include);
  if (chosen.every(({ project }) => project !== null)) await undoConnection(api, reached);
  if (chosen.length === 0) {
    const count = reached.repositories.length;
    throw new CliError(
      `The credential sees ${count} repositories of ${reached.path}, and none is to be included.`,
    );
  }

  const projects = await makeProjects(api, reached.connection.id, chosen);
  const { checks, pull } = await setUp(api, projects, options.webhook, reached.newToken);
  if (!reached.complete) {
    const detail =
      "The forge has more repositories than one run lists. Connect the rest by address.";
    checks.push({ subject: reached.path, check: "repositories", state: "warning", detail });
  }

  if (!options.json) printOutcome(projects, checks);
  const slugs = projects.map(({ slug }) => slug);
  const offered = options.preview !== false && !hasProblem(checks);
  const preview = offered ? await offerPreview(api, slugs, options) : null;
  const started = hasProblem(checks) ? null : await startReviewing(api, slugs, pull, options);
  if (options.json) printJson({ projects, checks, preview, ...started });
  if (hasProblem(checks)) process.exitCode = 1;
}

const tokenHelp = `
The forge's token is read from ASSAY_FORGE_TOKEN or standard input. With none, the workspace's
connection to that forge is used. Running it again adds what is missing, and mends what is broken.`;

export function connectVerbs(program: Command): void {
  clientCommand(
    program,
    "connect [url]",
    "connect this clone's repository, another, or all of an organisation's",
  )
    .addOption(new Option("--forge <name>", "when it cannot be told").choices(forgeNames))
    .option("--api-url <url>", "the forge's API, when it is not at the usual place")
    .option("--connection <id>", "use this connection, such as a GitHub App's")
    .option("--include <glob...>", "of an organisation, only repositories whose name matches")
    .option("--no-webhook", "make no webhook, and rely on polling")
    .option("--preview", "review ten recent pull requests in private, without asking")
    .option("--no-preview", "do not offer that")
    .option("--post", "post reviews on pull requests from now on, without asking")
    .option("--no-post", "keep feedback for an admin to approve, without asking")
    .option("--no-review", "do not review an open pull request at once")
    .addHelpText("after", tokenHelp)
    .action(connect);
}
