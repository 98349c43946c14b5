import { afterAll, describe, expect } from "vitest";
import { forgeContract, startingFiles } from "../adapters/forges/contract.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

describe("a real Gitea", () => {
  forgeContract(async () => {
    const { path, api, commit } = await createGiteaRepository(gitea, "contract", startingFiles);
    return {
      path,
      // Only a repository's owner may list its CI runs.
      access: { forge: "gitea", apiUrl: `${gitea.url}/api/v1`, token: gitea.tokens.owner },
      logins: { self: "owner", writer: "reviewer", stranger: "stranger" },
      commit,
      openIssue: async (title) => (await api.post("/issues", { title })).number,
      async approve(number) {
        await api.post(`/pulls/${number}/reviews`, { event: "APPROVED" });
        await expect.poll(async () => (await api.get(`/pulls/${number}`)).mergeable).toBe(true);
      },
      check: (sha, context, state) => api.post(`/statuses/${sha}`, { context, state }),
    };
  });
});
