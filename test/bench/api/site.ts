import { newAdminToken, newSecrets } from "../../../cli/operations/server/secrets.ts";
import { createWorkspace } from "../../support/api.ts";
import { scratchFolder } from "../../support/cli.ts";
import { fillWorkspace } from "../../support/filled.ts";
import { startServer } from "../../support/runtime.ts";
import { signedIn } from "../../workers/console/visitor.ts";
import { growWorkspace } from "./grow.ts";

/** A server of its own, with one workspace of the given size and an admin signed in to it. */
export async function openSite(copies) {
  const adminToken = newAdminToken();
  const options = { dataFolder: scratchFolder(), variables: newSecrets(adminToken) };
  const first = await startServer(options);
  const full = await fillWorkspace(await createWorkspace({ url: first.url, adminToken }));
  await first.stop();

  const size = growWorkspace(options.dataFolder, full, copies);
  const server = await startServer({ ...options, port: Number(new URL(first.url).port) });
  // As the author of the work, so that their own pages have something to show.
  await full.patch(`/members/${full.author.id}`, { role: "admin" });
  const browser = await signedIn(full, full.author.id);

  async function stop() {
    full.stop();
    await server.stop();
  }
  return { ...full, size, browser, url: server.url, adminToken, stop };
}
