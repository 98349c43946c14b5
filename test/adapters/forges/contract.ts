import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import { unpackTar } from "modern-tar";
import { beforeAll, expect, test } from "vitest";
import { openForge, openHost } from "../../../adapters/forges/open.ts";

const numbered = (name, count) =>
  Array.from({ length: count }, (_, index) => `${name} line ${index + 1}\n`).join("");

export const startingFiles = {
  "README.md": "# Shop\n",
  "src/cart.js": numbered("cart", 60),
  "src/old name.js": numbered("old", 20),
  "src/moved.js": numbered("moved", 10),
  "src/gone.js": numbered("gone", 3),
};

const change = {
  "src/cart.js": numbered("cart", 60)
    .replace("cart line 2\n", "two\n")
    .replace("cart line 50\n", ""),
  "src/old name.js": null,
  "src/né w.js": `first\n${numbered("old", 20)}`,
  "src/moved.js": null,
  "lib/moved.js": numbered("moved", 10),
  "src/gone.js": null,
  "src/added.js": "-- one\n++ two",
  "logo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 0, 0, 1]),
};

/**
 * What every forge must do. `arrange` gives `{access, path, logins: {self, writer, stranger},
 * commit(branch, files, message), openIssue(title), approve(number), check(sha, name, state)}`
 * for a new repository that holds `startingFiles`. The tests follow one pull request, in order.
 */
export function forgeContract(arrange) {
  let { world, forge, repository, base, head, pull, name } = {};

  beforeAll(async () => {
    world = await arrange();
    repository = await openForge(world.access, { id: null, path: world.path }).repository();
    forge = openForge(world.access, { id: repository.id, path: world.path });
    base = (await forge.commit("main")).sha;
    await world.commit("topic/one", { "README.md": "# Shop\n\nOpen.\n" }, "Say that it is open");
    head = await world.commit("topic/one", change, "Change the cart\n\nWith a reason.");
    const order = { headRef: "topic/one", baseRef: "main", title: "Cart", body: "Why" };
    pull = await forge.createPullRequest(order);
    name = { kind: "pull_request", number: pull.number };
  });

  test("a repository is found by its path, by its id alone, and under its owner", async () => {
    expect(repository).toMatchObject({ path: world.path, defaultBranch: "main", archived: false });
    const owned = await openHost(world.access).repositories(world.path.split("/")[0]);
    expect(owned.repositories.map(({ id }) => id)).toContain(repository.id);

    const { id, installationId } = repository;
    const byId = openForge(world.access, { id, path: null, installationId });
    expect(await byId.work(name)).toMatchObject({ title: "Cart" });
    const missing = openForge(world.access, { id: null, path: `${world.path}-not` });
    expect(await missing.repository()).toMatchObject({ failed: "not_found" });
  });

  test("accounts are told apart by what they may write", async () => {
    const host = openHost(world.access);
    expect(await forge.self()).toMatchObject({ login: world.logins.self });
    expect(await forge.canWrite(await host.findAccount(world.logins.writer))).toBe(true);
    expect(await forge.canWrite(await host.findAccount(world.logins.stranger))).toBe(false);
    expect(await host.findAccount("nobody")).toMatchObject({ failed: "not_found" });
  });

  test("a pull request reads the same alone, in a list and by its branch", async () => {
    const expected = {
      ...name,
      title: "Cart",
      body: "Why",
      state: "open",
      draft: false,
      trusted: true,
      head,
      headRef: "topic/one",
      baseRef: "main",
      fork: false,
      mergeCommit: null,
    };
    expect(await forge.work(name)).toMatchObject({ ...expected, base });
    expect(await forge.findPullRequest("topic/one")).toMatchObject(expected);
    expect(await forge.findPullRequest("topic")).toBeNull();

    const query = { kind: "pull_request", state: "open" };
    expect(await forge.listWork(query)).toMatchObject({ records: [expected], nextPage: null });
    const later = { ...query, updatedSince: Date.now() + 3_600_000 };
    expect(await forge.listWork(later)).toEqual({ records: [], nextPage: null });
    expect(await forge.work({ ...name, number: 999 })).toMatchObject({ failed: "not_found" });
  });

  test("a second pull request from one branch is refused", async () => {
    const order = { headRef: "topic/one", baseRef: "main", title: "Again", body: "" };
    expect(await forge.createPullRequest(order)).toMatchObject({ failed: "refused" });
  });

  test("issues are listed apart from pull requests, and take comments", async () => {
    const issue = { kind: "issue", number: await world.openIssue("It breaks") };
    const { records } = await forge.listWork({ kind: "issue", state: "all" });
    expect(records).toMatchObject([{ ...issue, title: "It breaks", head: null }]);
    expect(await forge.work(issue)).toMatchObject({ ...issue, state: "open" });

    await forge.postComment(issue, "Seen");
    expect((await forge.comments(issue)).comments).toMatchObject([{ body: "Seen", place: "work" }]);
  });

  test("changed files carry both paths, their hunks, or why there are none", async () => {
    const { files, complete } = await forge.changedFiles(pull.number);
    const at = Object.fromEntries(files.map((file) => [file.path, file]));
    expect([complete, files.length]).toEqual([true, 7]);

    expect(at["src/cart.js"]).toMatchObject({ status: "modified", additions: 1, deletions: 2 });
    expect(at["src/cart.js"].patch).toMatch(
      /^@@ -1,5 \+1,5 @@\n cart line 1\n-cart line 2\n\+two\n/,
    );
    expect(at["src/né w.js"]).toMatchObject({ status: "renamed", previousPath: "src/old name.js" });
    expect(at["src/né w.js"].patch).toContain("\n+first\n");
    expect(at["lib/moved.js"]).toMatchObject({ previousPath: "src/moved.js", additions: 0 });
    expect(at["src/gone.js"]).toMatchObject({ status: "removed", deletions: 3, omitted: null });
    expect(at["src/added.js"]).toMatchObject({ status: "added", previousPath: null, additions: 2 });
    expect(at["logo.png"]).toMatchObject({ status: "added", patch: null });
    expect(["binary", "no_lines"]).toContain(at["logo.png"].omitted);
  });

  test("commits come oldest first, and ancestry follows them", async () => {
    const { commits, complete } = await forge.commits(pull.number);
    expect(complete).toBe(true);
    expect(commits).toMatchObject([
      { message: "Say that it is open", parents: [base] },
      { sha: head, message: "Change the cart\n\nWith a reason." },
    ]);
    expect(await forge.commit("topic/one")).toMatchObject({ sha: head });
    expect(await forge.isAncestor(base, head)).toBe(true);
    expect(await forge.isAncestor(head, head)).toBe(true);
    expect(await forge.isAncestor(head, base)).toBe(false);
  });

  test("a commit's files are its own, and not those of the commits before it", async () => {
    await world.commit("topic/own", { "first.txt": "one\n" }, "Begin");
    const second = await world.commit("topic/own", { "second.txt": "two\n" }, "Go on");

    const { files, complete } = await forge.commitFiles(second);
    expect(complete).toBe(true);
    expect(files).toMatchObject([{ path: "second.txt", status: "added" }]);
    expect(files[0].patch).toMatch(/^@@ .* @@\n\+two$/);
  });

  test("a comparison starts from the merge base, whatever the base has gained since", async () => {
    const other = await world.commit("topic/two", { "README.md": "# Store\n" }, "Rename the shop");
    const moved = await world.commit("main", { "later.txt": "later\n" }, "Go on");

    const { mergeBase, files, complete } = await forge.compare(moved, other);
    expect([mergeBase, complete]).toEqual([base, true]);
    expect(files).toMatchObject([{ path: "README.md", additions: 1, deletions: 1 }]);
    expect(files[0].patch).toMatch(/^@@ .* @@\n-# Shop\n\+# Store$/);
    expect(await forge.isAncestor(moved, other)).toBe(false);
  });

  test("a file is read byte for byte at a commit, within a limit", async () => {
    expect(Buffer.from(await forge.file(head, "logo.png", 100))).toEqual(change["logo.png"]);
    expect(Buffer.from(await forge.file(head, "src/né w.js", 999)).toString()).toMatch(/^first/);
    expect(await forge.file(base, "logo.png", 100)).toBeNull();
    expect(await forge.file(head, "src/cart.js", 100)).toMatchObject({ failed: "too_large" });
    expect(await forge.file("1".repeat(40), "README.md", 99)).toMatchObject({
      failed: "not_found",
    });
  });

  test("folders are listed alike in a small tree and in one too large for a reply", async () => {
    const listed = async (commit) => {
      const { entries, unlisted } = await forge.list(commit, ["", "lib", "no/such"]);
      return [unlisted, entries.map(({ path, kind }) => `${kind} ${path}`).sort()];
    };
    const expected = [
      "file README.md",
      "file lib/moved.js",
      "file logo.png",
      "folder lib",
      "folder src",
    ];
    expect(await listed(head)).toEqual([[], expected]);

    const many = Array.from({ length: 1001 }, (_, index) => [`src/many/${index}`, "x"]);
    const large = await world.commit("large", { ...change, ...Object.fromEntries(many) }, "Grow");
    expect(await listed(large)).toEqual([[], [...expected, "file later.txt"].sort()]);
    expect((await forge.list(large, ["src/many"])).unlisted).toEqual(["src/many"]);
  });

  test("an archive holds the commit's files in one top folder", async () => {
    const entries = await unpackTar(gunzipSync(await buffer((await forge.archive(head)).body)));
    const paths = entries.map(({ header }) => header.name.replace(/^[^/]+\//, ""));
    expect(paths).toEqual(expect.arrayContaining(["src/né w.js", "lib/moved.js", "README.md"]));
    expect(paths).not.toContain("src/gone.js");
  });

  test("a comment is posted, edited in place and read back with its author", async () => {
    const posted = await forge.postComment(name, "One <!-- assay:a -->");
    expect(await forge.editComment(name, posted, "Two <!-- assay:a -->")).toMatchObject({
      id: posted.id,
    });
    const author = { id: (await forge.self()).id };
    expect(await forge.comments(name, "work")).toMatchObject({
      comments: [{ id: posted.id, place: "work", body: "Two <!-- assay:a -->", author }],
      complete: true,
    });
  });

  const note = (path, side, line, more) => {
    return { path, side, line, body: `${path} ${side} ${line} <!-- assay:n -->`, ...more };
  };

  test("one note outside the diff refuses them all", async () => {
    const notes = [note("src/cart.js", "new", 2), note("src/cart.js", "new", 25)];
    expect(await forge.postNotes(pull.number, head, notes)).toMatchObject({ failed: "refused" });
    expect((await forge.comments(name, "line")).comments).toEqual([]);
  });

  test("notes sit on added, removed and unchanged lines, and can be edited", async () => {
    const notes = [
      note("src/cart.js", "new", 2),
      note("src/cart.js", "old", 50),
      note("src/né w.js", "new", 3, { startLine: 1 }),
    ];
    expect(await forge.postNotes(pull.number, head, notes)).toBeNull();

    const { comments } = await forge.comments(name, "line");
    const placed = ({ path, line, body }) => ({ path, line, body });
    expect(comments.map(placed)).toEqual(notes.map(placed));
    expect(new Set(comments.map(({ threadId }) => threadId)).size).toBe(3);

    await forge.editComment(name, comments[0], "Fixed <!-- assay:n -->");
    const all = (await forge.comments(name)).comments;
    expect(all).toHaveLength(4);
    expect(all.find(({ body }) => body.startsWith("Fixed"))).toMatchObject({ place: "line" });
  });

  test("a reply joins its note's thread, on either side of the diff", async () => {
    const { comments: notes } = await forge.comments(name, "line");
    const threads = notes.slice(0, 2).map(({ threadId }) => threadId);
    const body = "Because <!-- assay:reply:r -->";
    for (const threadId of threads) expect(await forge.reply(name, threadId, body)).toBeNull();

    const replies = (await forge.comments(name, "line")).comments.filter(
      (one) => one.body === body,
    );
    expect(replies.map(({ threadId }) => threadId)).toEqual(threads);
    expect(await forge.reply(name, "999999", body)).toMatchObject({ failed: "not_found" });
  });

  test("a person's approval is a review, and our notes are not", async () => {
    await world.approve(pull.number);
    const review = { verdict: "approved", reviewer: { login: world.logins.writer } };
    expect(await forge.reviews(await forge.work(name))).toMatchObject([
      { kind: "pull_request_review", number: pull.number, review },
    ]);
  });

  test("checks settle when none is pending, and ours is kept apart and replaced", async () => {
    expect(await forge.checks(head)).toEqual({ checks: [], own: [], settled: true });
    await world.check(head, "build", "pending");
    expect(await forge.checks(head)).toMatchObject({ settled: false });
    await world.check(head, "build", "failure");

    const report = { commit: head, name: "assay/witness", text: "More", url: "https://a.example/" };
    expect(await forge.setCheck({ ...report, conclusion: "failure", title: "One" })).toBeNull();
    for (const title of ["Waits", "Still waits"]) {
      expect(await forge.setCheck({ ...report, conclusion: "pending", title })).toBeNull();
      expect((await forge.checks(head)).own).toMatchObject([{ state: "pending" }]);
    }
    expect(await forge.setCheck({ ...report, conclusion: "success", title: "Two" })).toBeNull();
    expect(await forge.checks(head)).toMatchObject({
      checks: [{ name: "build", state: "failed" }],
      own: [{ name: "assay/witness", state: "passed", summary: "Two" }],
      settled: true,
    });
  });

  test("a commit that CI never ran on has no runs, and an unknown artifact is not found", async () => {
    expect(await forge.runs(base)).toEqual([]);
    expect(await forge.download("999999")).toMatchObject({ failed: "not_found" });
  });

  test("a merge names its head, and is refused for any other", async () => {
    const order = { number: pull.number, method: "squash" };
    expect(await forge.mergePullRequest({ ...order, head: base })).toMatchObject({
      failed: "refused",
    });

    const { mergeCommit } = await forge.mergePullRequest({ ...order, head });
    expect(await forge.work(name)).toMatchObject({ state: "merged", head, mergeCommit });
    expect(await forge.isAncestor(mergeCommit, (await forge.commit("main")).sha)).toBe(true);
    expect((await forge.listWork({ kind: "pull_request", state: "open" })).records).toEqual([]);
    expect((await forge.changedFiles(pull.number)).files).toHaveLength(7);
  });

  test("a token that the forge does not know is told as revoked", async () => {
    const access = { ...world.access, app: null, token: "0".repeat(40) };
    const failure = await openForge(access, { id: null, path: world.path }).repository();
    expect(failure).toMatchObject({ failed: "revoked", status: 401 });
    expect(failure.detail).not.toContain(access.token);
  });
}
