import { ApiClient, ApiError } from "../client/client.ts";
import { printable } from "../terminal/output.ts";
import { type ServeOptions, startLocalServer } from "./server.ts";

const firstWorkspace = { slug: "getting-started", name: "Getting started" };

async function makeFirstWorkspace(server: string, token: string): Promise<ApiClient> {
  const api = new ApiClient({ server, token, workspace: firstWorkspace.slug });
  await api.post("/v1/workspaces", firstWorkspace).catch((error: unknown) => {
    if (!(error instanceof ApiError && error.problem.code === "slug_taken")) throw error;
  });
  return api;
}

export async function serve(options: ServeOptions): Promise<void> {
  const server = await startLocalServer(options, (line) => console.error(printable(line)));
  const { url, admin, firstStart } = server;
  if (firstStart && admin) await makeFirstWorkspace(url, admin.token);

  const link = await server.signInLink();
  if (admin) server.keepAdminToken();
  const lines = [
    `Assay is serving at ${url}`,
    ...(admin?.made ? [`Admin token (shown only now): ${admin.token}`] : []),
    `Sign in (the link works once): ${link}`,
  ];
  console.log(lines.join("\n"));
}
