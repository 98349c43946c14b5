import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { ApiClient, ApiError } from "../../platform/client/client.ts";
import { root } from "../../platform/launch/build.js";
import { printable } from "../../platform/terminal.ts";
import { requireRoom } from "./disk.ts";
import { type LocalServer, type ServeOptions, startLocalServer } from "./server.ts";

const firstWorkspace = { slug: "getting-started", name: "Getting started" };

async function makeFirstWorkspace(server: string, token: string): Promise<ApiClient> {
  const api = new ApiClient({ server, token, workspace: firstWorkspace.slug });
  await api.post("/v1/workspaces", firstWorkspace).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.problem.code === "slug_taken")) throw error;
  });
  return api;
}

function nextSteps({ login }: ApiClient, assay: string, link: string): string {
  return [
    "Next steps",
    `  Open the console           ${link}`,
    `  See the whole loop         ${assay} demo`,
    `  Review your own commits    ${assay} review --repo FOLDER`,
    `  Log the command line in    ${assay} login ${login.server}`,
    `  Connect a repository       ${assay} connect URL`,
    "",
    `Still serving at ${login.server}. Ctrl-C stops it.`,
  ].join("\n");
}

/** Reviews Assay's own checkout or, when it came without its history, the current folder. */
async function showFirstReview(api: ApiClient, link: string): Promise<void> {
  const installed = root.split(sep).includes("node_modules");
  console.log();
  try {
    const { reviewLatestCommit } = await import("../../review/examine/submit.ts");
    await reviewLatestCommit(api, existsSync(join(root, ".git")) ? root : ".");
  } catch (error) {
    console.log(printable(`There is no first review. ${(error as Error).message}`));
  }
  console.log(`\n${nextSteps(api, installed ? "assay" : "npm run assay --", link)}`);
}

async function welcome(server: LocalServer): Promise<void> {
  const { url, admin, firstStart } = server;
  const api = firstStart && admin && (await makeFirstWorkspace(url, admin.token));
  const link = await server.signInLink();

  if (admin) server.keepAdminToken();
  const lines = [
    `Assay is serving at ${url}`,
    ...(admin?.made ? [`Admin token (shown only now): ${admin.token}`] : []),
    `Sign in (the link works once): ${link}`,
  ];
  console.log(lines.join("\n"));
  if (api) await showFirstReview(api, link);
}

export async function serve(options: ServeOptions): Promise<void> {
  const server = await startLocalServer(options);
  try {
    await welcome(server);
  } catch (error) {
    // Left running, workerd would keep this process alive.
    await server.stop();
    requireRoom(options.state, error);
    throw error;
  }
}
