import { startGitHub } from "../github.ts";
import { nextId } from "./repository.ts";

/**
 * Gives a workspace a connection and a project on a test forge (a new GitHub, unless `server` is
 * given), whose repository starts with `files` and sends its webhooks there. Other options go to
 * `POST /projects`. The server keeps no process alive, so a test need not stop it.
 */
export async function connectForge(api, { server, files, path, slug = "shop", ...settings } = {}) {
  const forge = server ?? (await startGitHub());
  const repo = forge.createRepository(path ?? `acme/${slug}`, files);
  const { apiUrl, token } = forge;
  const connection = await api.post("/connections", { forge: forge.forge, apiUrl, token });
  const project = await api.post("/projects", {
    slug,
    connectionId: connection.id,
    repository: repo.path,
    repositoryId: String(repo.id),
    ...settings,
  });

  const { webhookUrl: url, webhookSecret: secret } = connection;
  repo.hooks.push({ id: nextId(), url, secret, active: true });
  return { forge, repo, connection, project };
}
