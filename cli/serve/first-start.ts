import { existsSync } from "node:fs";
import { join, sep } from "node:path";
import { ApiClient, ApiError } from "../client/client.ts";
import { root } from "../launch/build.js";
import { printable } from "../terminal/output.ts";

const firstWorkspace = { slug: "getting-started", name: "Getting started" };

export async function makeFirstWorkspace(server: string, token: string): Promise<ApiClient> {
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
export async function showFirstReview(api: ApiClient, link: string): Promise<void> {
  const installed = root.split(sep).includes("node_modules");
  console.log();
  try {
    const { reviewLatestCommit } = await import("../review/latest.ts");
    await reviewLatestCommit(api, existsSync(join(root, ".git")) ? root : ".");
  } catch (error) {
    console.log(printable(`There is no first review. ${(error as Error).message}`));
  }
  console.log(`\n${nextSteps(api, installed ? "assay" : "npm run assay --", link)}`);
}
