import { afterAll, describe, expect, test } from "vitest";
import { openForge, openHost } from "../../adapters/forges/open.ts";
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

describe("where Gitea differs", async () => {
  const { path, api, commit, clone } = await createGiteaRepository(gitea, "differs", startingFiles);
  const access = (login) => ({
    forge: "gitea",
    apiUrl: `${gitea.url}/api/v1`,
    token: gitea.tokens[login],
  });
  const id = String((await api.get("")).id);
  const forgeOf = (login) => openForge(access(login), { id, path });
  const forge = forgeOf("assay");
  const head = await commit("topic", {
    "README.md": "# Store\n",
    "src/moved.js": null,
    "moved.js": startingFiles["src/moved.js"],
  });
  const { number } = await api.post("/pulls", { head: "topic", base: "main", title: "Store" });
  const name = { kind: "pull_request", number };
  const line = { path: "README.md", new_position: 1 };
  const note = { path: "README.md", side: "new", line: 1, body: "Ours <!-- assay:n -->" };

  test("a token that is no admin's still learns who can write", async () => {
    const account = (login) => openHost(access("reviewer")).findAccount(login);
    expect(await forgeOf("reviewer").canWrite(await account("assay"))).toBe(true);
    expect(await forgeOf("reviewer").canWrite(await account("stranger"))).toBe(false);
  });

  test("notes never submit a person's pending review, nor double our own leftovers", async () => {
    const pending = (login, body) =>
      api.as(gitea.tokens[login]).post(`/pulls/${number}/reviews`, {
        event: "PENDING",
        body: "Later",
        comments: [{ ...line, body }],
      });
    await pending("owner", "Half a thought");
    expect(await forgeOf("owner").postNotes(number, head, [note])).toMatchObject({
      failed: "refused",
    });

    await pending("assay", note.body);
    expect(await forge.postNotes(number, head, [note])).toBeNull();
    expect((await forge.comments(name, "line")).comments).toMatchObject([{ body: note.body }]);
  });

  test("a comment on our note's line is in its thread, even past a page of reviews", async () => {
    const review = (order) => api.post(`/pulls/${number}/reviews`, { event: "COMMENT", ...order });
    for (let count = 0; count < 51; count++) await review({ body: `Thought ${count}` });
    await review({ comments: [{ ...line, body: "/assay wrong It is meant" }] });

    const [ours, reply, ...others] = (await forge.comments(name, "line")).comments;
    expect([reply.threadId, others]).toEqual([ours.id, []]);
  });

  test("a comparison finds the merge base after the base was merged in, and an exact rename", async () => {
    const base = await commit("main", { "later.txt": "later\n" });
    clone.git("switch", "--quiet", "topic");
    clone.git("merge", "--quiet", "--no-edit", "main");
    const merged = await commit("topic", {});

    expect(await forge.compare(base, merged)).toMatchObject({
      mergeBase: base,
      files: [
        { path: "README.md", additions: 1 },
        { path: "moved.js", previousPath: "src/moved.js", patch: "" },
      ],
    });
  });

  test("a renamed repository is still read and written", async () => {
    await api.as(gitea.tokens.owner).patch("", { name: "renamed" });
    expect(await forgeOf("assay").postComment(name, "Still here")).toMatchObject({
      body: "Still here",
    });
    expect(await forgeOf("assay").repository()).toMatchObject({ id, path: "acme/renamed" });
  });
});
