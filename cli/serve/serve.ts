import { makeFirstWorkspace, showFirstReview } from "./first-start.ts";
import { type ServeOptions, startLocalServer } from "./server.ts";

export async function serve(options: ServeOptions): Promise<void> {
  const server = await startLocalServer(options);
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
