import { afterAll, expect, test } from "vitest";
import { openForge, webhookReader } from "../../../adapters/forges/open.ts";
import { startGitHub } from "../../servers/github.ts";

const github = await startGitHub();
afterAll(github.stop);

const reader = webhookReader("github", "s", { accountId: null, appId: null });
const repository = { id: 1 };
const read = (event, payload) =>
  reader.read(
    new Headers({ "x-github-event": event }),
    Buffer.from(JSON.stringify({ repository, ...payload })),
  );

test("a deleted account's comment and an emptied thread are taken, and start nothing", () => {
  const comment = { action: "created", issue: { number: 1 }, comment: { id: 2, user: null } };
  const thread = { action: "resolved", pull_request: { number: 1 }, thread: { comments: [] } };
  expect(read("issue_comment", comment).outcome).toBe("unused");
  expect(read("pull_request_review_thread", thread).outcome).toBe("unused");
});

test("a repository's id is enough to route a delivery", () => {
  const status = { sha: "a".repeat(40), context: "ci", state: "success" };
  expect(read("status", status).repository).toEqual({ id: "1", path: null });
});

test("the issue of a writer whose membership is private is trusted", async () => {
  const repo = github.createRepository();
  const user = { id: 7, login: "quiet" };
  const issue = { number: 1, title: "A", user, updated_at: "2026-01-01T00:00:00Z" };
  github.fault(/issues\/1$/, { status: 200, body: { ...issue, author_association: "NONE" } });
  github.fault(/quiet\/permission$/, { status: 200, body: { permission: "write" } });

  const access = { forge: "github", apiUrl: github.url, token: github.token };
  const forge = openForge(access, { id: String(repo.id), path: repo.path });
  expect(await forge.work({ kind: "issue", number: 1 })).toMatchObject({ trusted: true });
});
