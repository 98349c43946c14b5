import { randomBytes } from "node:crypto";
import { buffer } from "node:stream/consumers";
import { afterAll, describe, expect, test } from "vitest";
import { openForge, webhookReader } from "../../../adapters/forges/open.ts";
import { people } from "../../servers/forge/repository.ts";
import { signWebhook, startGitLab, webhookOf } from "../../servers/gitlab.ts";

const gitlab = await startGitLab();
afterAll(gitlab.stop);
const lines = "a\nb\nc\nd\ne\nf\n";
const repo = gitlab.createRepository("acme/web/shop", { "old.js": lines });
const pull = await repo.openPull({ files: { "old.js": null, "new.js": `first\n${lines}` } });
const { apiUrl, token } = gitlab;
const forge = openForge({ forge: "gitlab", apiUrl, token }, { id: String(repo.id), path: null });
const note = (line) => ({ path: "new.js", side: "new", line, body: `On ${line}` });

describe("the API", () => {
  test("a note on an unchanged line of a renamed file has both paths and both numbers", async () => {
    expect(await forge.postNotes(pull.number, pull.head, [note(3)])).toBeNull();
    const position = { old_path: "old.js", new_path: "new.js", old_line: 2, new_line: 3 };
    expect(pull.notes).toMatchObject([{ position }]);
  });

  test("a refusal after one note has landed is not told as definite", async () => {
    const first = gitlab.fault(/POST .*discussions/, { hold: "after" });
    const posting = forge.postNotes(pull.number, pull.head, [note(1), note(2)]);
    await first.reached;
    gitlab.fault(/POST .*discussions/, { status: 429, headers: { "retry-after": "9" } });
    first.release();
    expect(await posting).toMatchObject({ failed: "unknown", retryAfterMs: 9000 });
  });

  test("a diff that is still being prepared never reads as an empty one", async () => {
    pull.preparing = true;
    expect(await forge.changedFiles(pull.number)).toMatchObject({ failed: "unknown" });
    pull.preparing = false;
  });

  test("a pipeline's artifacts are its jobs' archives, fetched without credentials", async () => {
    await repo.run(pull.head, { conclusion: "failure", artifacts: { test: "zip bytes" } });
    const [run] = await forge.runs(pull.head);
    expect(run).toMatchObject({ state: "failed", commit: pull.head });
    const artifacts = await forge.artifacts(run.id);
    expect(artifacts).toMatchObject([{ name: "test", sizeBytes: 9 }]);
    expect(String(await buffer((await forge.download(artifacts[0].id)).body))).toBe("zip bytes");
  });

  test("confidential issues are neither listed nor read, and a member's issue is trusted", async () => {
    const { number } = await repo.openIssue({ confidential: true });
    expect(await forge.work({ kind: "issue", number })).toMatchObject({ failed: "forbidden" });
    expect((await forge.listWork({ kind: "issue", state: "all" })).records).toEqual([]);

    for (const [author, trusted] of [
      [people.author, true],
      [people.stranger, false],
    ]) {
      const issue = await repo.openIssue({ author });
      expect(await forge.work({ kind: "issue", number: issue.number })).toMatchObject({ trusted });
    }
  });

  test("what GitLab cannot do is refused as unsupported, with no request", async () => {
    const before = gitlab.requests.length;
    expect(await forge.secretNames()).toMatchObject({ failed: "unsupported" });
    const order = { number: pull.number, head: pull.head, method: "rebase" };
    expect(await forge.mergePullRequest(order)).toMatchObject({ failed: "unsupported" });
    expect(gitlab.requests).toHaveLength(before);
  });
});

describe("webhooks", () => {
  const own = { accountId: String(people.assay.id), appId: null };
  const verify = (secret, { headers, body }) =>
    webhookReader("gitlab", secret, own).verify(new Headers(headers), Buffer.from(body));
  const read = (payload) =>
    webhookReader("gitlab", "s", own).read(new Headers(), Buffer.from(JSON.stringify(payload)));

  test.each([
    ["a secret token", () => randomBytes(8).toString("hex")],
    ["a signing token", () => `whsec_${randomBytes(32).toString("base64")}`],
  ])("%s is checked", async (_kind, newSecret) => {
    const secret = newSecret();
    expect(await verify(secret, signWebhook(secret, {}))).toBe(true);
    expect(await verify(secret, signWebhook(newSecret(), {}))).toBe(false);
    expect(await verify(secret, { headers: {}, body: "{}" })).toBe(false);
  });

  test("a signature covers the body and the time, and may be one of several", async () => {
    const secret = `whsec_${randomBytes(32).toString("base64")}`;
    const { headers, body } = signWebhook(secret, {});
    const both = { ...headers, "webhook-signature": `v1,AAAA ${headers["webhook-signature"]}` };
    expect(await verify(secret, { headers: both, body })).toBe(true);
    expect(await verify(secret, { headers, body: "{ }" })).toBe(false);
    expect(await verify(secret, { headers: { ...headers, "webhook-timestamp": "1" }, body })).toBe(
      false,
    );
  });

  const update = (changes, attributes) => {
    const payload = webhookOf(repo, "edited", { work: pull });
    return {
      ...payload,
      changes,
      object_attributes: { ...payload.object_attributes, ...attributes },
    };
  };

  test.each([
    ["pushed", {}, { oldrev: "a".repeat(40) }],
    ["edited", {}, {}],
    ["edited", { title: { previous: "Old" } }, {}],
    ["updated", { labels: { previous: [] } }, {}],
    ["ready", { draft: { previous: true, current: false } }, {}],
    ["ready", { title: { previous: "WIP: Old" } }, { draft: undefined, work_in_progress: false }],
    ["edited", { title: { previous: "Draft: Old" } }, { draft: true }],
  ])("an update is %s with changes %j and %j", (name, changes, attributes) => {
    expect(read(update(changes, attributes)).events).toMatchObject([{ event: { name } }]);
  });

  test.each(["2026-07-28T22:09:25.750Z", "2026-07-28 22:09:25 UTC", "2026-07-28 15:09:25 -0700"])(
    "the date %s is read",
    (updated_at) => {
      const { record } = read(update({}, { updated_at })).events[0].event.data;
      expect(record.updatedAt).toBe(Date.UTC(2026, 6, 28, 22, 9, 25));
    },
  );

  test("an approval is the review that the API lists", async () => {
    await pull.review("approved");
    const [{ name, event }] = read(
      webhookOf(repo, "reviewed", { work: pull, review: pull.reviews[0] }),
    ).events;
    const [listed] = await forge.reviews(
      await forge.work({ kind: "pull_request", number: pull.number }),
    );
    expect([event.name, name]).toEqual(["submitted", listed.review.id]);
  });

  test("a reply names the thread that the API gives for our note, and only our own marker is an echo", async () => {
    const noted = (facts) =>
      read(webhookOf(repo, "commented", { work: pull, comment: pull.add(facts) }));
    const [ours] = (await forge.comments({ kind: "pull_request", number: pull.number }, "line"))
      .comments;
    const { path, line, thread } = pull.notes[0];
    expect(noted({ path, line, thread, body: "No" }).events[0].event.data.inReplyTo).toBe(
      ours.threadId,
    );

    const body = "<!-- assay:summary -->";
    expect(noted({ body, author: people.assay })).toMatchObject({ reason: "own_echo" });
    expect(noted({ body, author: people.stranger })).toMatchObject({ outcome: "events" });
    expect(noted({ body: "/assay review", author: people.assay })).toMatchObject({
      outcome: "events",
    });
  });

  test("a confidential note is known by its event's type or its header alone", () => {
    const payload = webhookOf(repo, "commented", { work: pull, comment: pull.add({ body: "x" }) });
    const headers = new Headers({ "x-gitlab-event": "Confidential Note Hook" });
    const body = Buffer.from(JSON.stringify(payload));
    expect(read({ ...payload, event_type: "confidential_note" }).reason).toBe("confidential");
    expect(webhookReader("gitlab", "s", own).read(headers, body).reason).toBe("confidential");
  });

  test("a payload with no action, user or project refreshes the record", () => {
    const payload = { ...update({}, { action: undefined }), user: null, project: undefined };
    expect(read(payload)).toMatchObject({
      repository: { id: String(repo.id), path: null },
      events: [{ event: { name: "updated" } }],
    });
  });

  test("approvals that a push reset are not taken for the pusher's own", () => {
    expect(read(update({}, { action: "unapproved", system: true })).outcome).toBe("unused");
  });

  test("a malformed payload is refused with the field named", () => {
    expect(read(update({}, { iid: "one" })).detail).toContain("object_attributes.iid");
    expect(read({}).detail).toContain("object_kind");
    expect(read([]).detail).toContain("body");
  });
});
