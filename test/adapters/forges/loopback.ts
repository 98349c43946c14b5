import { people } from "../../servers/forge/repository.ts";
import { startingFiles } from "./contract.ts";

/** What `forgeContract` needs, on one of the loopback forges. */
export function loopbackWorld(server, { path = "acme/shop", asApp = false } = {}) {
  const repo = server.createRepository(path, startingFiles);
  const { forge, apiUrl, token, githubApp } = server;
  const app = asApp && { id: String(githubApp.id), privateKey: githubApp.privateKey };
  // The contract merges, which the app that Assay registers may not do.
  if (app) githubApp.permissions.contents = "write";
  return {
    repo,
    path,
    access: { forge, apiUrl, ...(app ? { app } : { token }) },
    logins: {
      self: (app ? people.app : people.assay).login,
      writer: "reviewer",
      stranger: "stranger",
    },
    commit: (branch, files, message) => repo.commit(branch, files, { message }),
    openIssue: async (title) => (await repo.openIssue({ title })).number,
    approve: (number) => repo.pull(number).review("approved"),
    check: (sha, name, state) => repo.check(sha, name, state === "pending" ? null : state),
  };
}
