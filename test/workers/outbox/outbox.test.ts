import { expect, test } from "vitest";
import { connectForge } from "../../servers/forge/connect.ts";
import { people } from "../../servers/forge/repository.ts";
import { newWorkspace } from "../../support/workspace.ts";

const posts = /^POST .*comments$/;

async function newOutbox() {
  const api = await newWorkspace();
  const { repo, forge } = await connectForge(api, { files: { "README.md": "Shop\n" } });
  repo.silent = true;
  const issue = await repo.openIssue();
  const comment = { kind: "issue", number: issue.number, key: "hello", body: "**Hello**" };

  return {
    api,
    forge,
    issue,
    comment,
    publish: async (more) =>
      (await api.post("/projects/shop/comments", { ...comment, apply: true, ...more })).action,
    reaches: ({ id }, facts) => expect.poll(() => api.get(`/actions/${id}`)).toMatchObject(facts),
  };
}

test("publishing is a dry run unless applied, and a key publishes once", async () => {
  const { api, issue, comment, publish, reaches } = await newOutbox();
  expect(await api.post("/projects/shop/comments", comment)).toMatchObject({
    dryRun: true,
    action: null,
  });
  expect((await api.get("/actions")).data).toEqual([]);

  const [first, twin] = await Promise.all([publish(), publish()]);
  await reaches(first, { id: twin.id, status: "published", sends: 1 });
  expect(await publish()).toMatchObject({ id: first.id, status: "published" });
  expect(issue.comments).toMatchObject([
    { body: expect.stringMatching(/^\*\*Hello\*\*\n\n<!-- assay:/) },
  ]);

  const refusalOf = async (more) =>
    (await api.send("POST", "/projects/shop/comments", { ...comment, apply: true, ...more })).body;
  expect((await refusalOf({ body: "Other" })).code).toBe("publish_key_reused");
  expect((await refusalOf({ key: "a\nb" })).detail).toContain("key");
  expect((await refusalOf({ key: "new", body: "<!-- assay:x -->" })).detail).toContain("body");
});

test("a post whose reply is lost is found on page 3, and leaves one copy", async () => {
  const { forge, issue, publish, reaches } = await newOutbox();
  for (let count = 0; count < 220; count++) issue.add({ body: `Remark ${count}` });
  forge.fault(posts, { drop: "after" });

  await reaches(await publish(), { status: "reconciled", copies: [{}] });
  expect(forge.seen(posts)).toHaveLength(1);
  expect(forge.requests.map(({ query }) => query.page)).toContain("3");
});

test("a lost reply is read back even where the forge will not name our account", async () => {
  const { forge, publish, reaches } = await newOutbox();
  forge.fault(/^GET .*\/user$/, { status: 403, times: 100 });
  forge.fault(posts, { drop: "after" });

  await reaches(await publish(), { status: "reconciled", copies: [{}] });
  expect(forge.seen(/^GET .*\/user$/)).not.toEqual([]);
  expect(forge.seen(posts)).toHaveLength(1);
});

test("a stranger's copy of our marker proves nothing, and a late landing is not repeated", async () => {
  const { api, forge, issue, publish, reaches } = await newOutbox();
  const lost = forge.fault(posts, { drop: "before" });
  const action = await publish();
  const { body } = (await lost.reached).body;
  issue.add({ body, author: people.stranger });

  await reaches(action, { status: "unconfirmed", reason: "not_seen_yet" });
  const readback = forge.fault(/^GET .*comments$/, { hold: "after", times: Infinity });
  const late = issue.add({ body, author: people.assay });
  await api.post(`/actions/${action.id}/retry`);
  readback.clear();
  await reaches(action, { status: "reconciled", copies: [{ id: String(late.id) }] });
  expect(forge.seen(posts)).toHaveLength(1);
});

test("a forge's limit holds back the whole connection, and then all goes out", async () => {
  const { api, forge, issue, publish, reaches } = await newOutbox();
  const limit = forge.fault(posts, {
    hold: "before",
    status: 403,
    headers: { "retry-after": "2" },
    body: { message: "secondary rate limit" },
  });
  const first = await publish();
  await limit.reached;
  // The pause keeps the action as the limit left it, however late it is read.
  await api.patch("", { deliveryPaused: true });
  const limitedAt = Date.now();
  limit.release();
  await reaches(first, { status: "pending", reason: "rate_limited" });
  await api.patch("", { deliveryPaused: false });

  const second = await publish({ key: "second" });
  expect(second).toMatchObject({ status: "pending", sends: 0 });
  await reaches(second, { status: "published" });
  expect(Date.now() - limitedAt).toBeGreaterThanOrEqual(2000);
  await reaches(first, { status: "published", sends: 2 });
  expect(issue.comments).toHaveLength(2);
});

test("an admin lists what failed and retries it, but cannot repeat what landed", async () => {
  const { api, forge, issue, publish, reaches } = await newOutbox();
  forge.fault(posts, { status: 403 });
  const action = await publish();
  await reaches(action, { status: "failed", reason: "forbidden" });
  expect((await api.get("/actions?status=failed")).data).toMatchObject([{ id: action.id }]);

  await api.post(`/actions/${action.id}/retry`);
  await reaches(action, { status: "published" });
  expect((await api.send("POST", `/actions/${action.id}/retry`)).body.code).toBe(
    "action_not_retryable",
  );
  expect(issue.comments).toHaveLength(1);
});
