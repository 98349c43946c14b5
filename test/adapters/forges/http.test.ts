import { buffer } from "node:stream/consumers";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { openForge } from "../../../adapters/forges/open.ts";
import { people, startGitHub } from "../../servers/github.ts";

const github = await startGitHub();
afterAll(github.stop);
const repo = github.createRepository();
const pull = await repo.openPull({ files: { "a.js": "one\n" } });
const name = { kind: "pull_request", number: pull.number };

const access = { forge: "github", apiUrl: github.url, token: github.token };
const open = (place = repo) => openForge(access, { id: String(place.id), path: place.path });

describe("failures", () => {
  const inTenMinutes = String(Math.ceil(Date.now() / 1000) + 600);
  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": inTenMinutes };

  test.each([
    [403, { "retry-after": "7", ...spent }, "", 7000, 7000],
    [429, { "retry-after": "0" }, "", 1000, 1000],
    [403, spent, "", 300_000, 601_000],
    [403, {}, "You have exceeded a secondary rate limit", 60_000, 60_000],
    [422, {}, "was submitted too quickly", 60_000, 60_000],
    [429, { "retry-after": "soon" }, "", 60_000, 60_000],
    [429, { "retry-after": "9999999" }, "", 3_600_000, 3_600_000],
  ])("%i with %j %j is a rate limit", async (status, headers, message, least, most) => {
    github.fault(/pulls/, { status, headers, body: { message } });
    const { failed, retryAfterMs } = await open().work(name);
    expect(failed).toBe("rate_limited");
    expect(retryAfterMs).toBeGreaterThanOrEqual(least);
    expect(retryAfterMs).toBeLessThanOrEqual(most);
  });

  test.each([
    [401, "revoked"],
    [403, "forbidden"],
    [404, "not_found"],
    [422, "refused"],
    [500, "unknown"],
    [502, "unknown"],
  ])("a write answered %i is %s, and is not sent again", async (status, failed) => {
    const before = github.requests.length;
    github.fault(/^POST/, { status });
    expect(await open().postComment(name, "Hello")).toMatchObject({ failed, status });
    expect(github.requests).toHaveLength(before + 1);
  });

  test("a lost reply, a silence and a reply of another shape all leave the outcome unknown", async () => {
    github.fault(/^POST/, { drop: "after" });
    expect(await open().postComment(name, "Landed")).toMatchObject({ failed: "unknown" });
    expect(pull.comments).toMatchObject([{ body: "Landed" }]);

    // A request that times out may arrive late or never, so it must not share the server's faults.
    const mute = await startGitHub();
    onTestFinished(mute.stop);
    mute.fault(/./, { hold: "before" });
    const place = { id: String(repo.id), path: repo.path };
    const impatient = openForge({ ...access, apiUrl: mute.url }, place, { requestMs: 30 });
    const silence = await impatient.work(name);
    expect(silence).toMatchObject({ failed: "unknown", detail: expect.stringContaining("30 ms") });

    github.fault(/pulls/, { status: 200, body: { number: "one" } });
    const odd = await open().work(name);
    expect(odd).toMatchObject({ failed: "unknown", detail: expect.stringContaining("number") });
  });

  test("a forge that quotes the token back does not get it into a failure", async () => {
    github.fault(/pulls/, { status: 400, body: { message: `Bad ${github.token}` } });
    expect((await open().work(name)).detail).toMatch(/Bad \[token\]$/);
  });

  test("a path cannot step out of its repository", async () => {
    const before = github.requests.length;
    expect(await open().file(pull.head, "../../../user", 99)).toMatchObject({ failed: "refused" });
    expect(await open().commit("..")).toMatchObject({ failed: "refused" });
    expect(github.requests).toHaveLength(before);
  });
});

describe("redirects", () => {
  test("a download follows one to another host, and its credentials do not", async () => {
    const run = await repo.run(pull.head, { artifacts: { reports: "bytes" } });
    const [artifact] = await open().artifacts(String(run.id));
    expect(String(await buffer((await open().download(artifact.id)).body))).toBe("bytes");
    expect(github.storage.requests.at(-1).headers).not.toHaveProperty("authorization");

    github.storage.fault(/GET/, { status: 401 });
    expect(await open().download(artifact.id)).toMatchObject({ failed: "unknown" });
    run.artifacts[0].expired = true;
    expect(await open().download(artifact.id)).toMatchObject({ failed: "not_found" });
  });

  test("no other call leaves the forge's origin, or goes round in circles", async () => {
    const before = github.storage.requests.length;
    github.fault(/^POST/, { status: 307, headers: { location: `${github.storage.url}/x` } });
    expect(await open().postComment(name, "Secret")).toMatchObject({ failed: "refused" });
    expect(github.storage.requests).toHaveLength(before);

    const circle = github.fault(/loop|pulls/, {
      status: 301,
      headers: { location: "/loop" },
      times: 99,
    });
    expect((await open().work(name)).detail).toContain("more than 4 times");
    circle.clear();
  });

  test("a renamed repository is followed, even once another has taken its name", async () => {
    const moved = github.createRepository("acme/old");
    await moved.openPull({ files: { "a.js": "1\n" }, title: "Ours" });
    const known = { id: moved.id, path: moved.path };
    await moved.rename("other/new");
    await open(known).postComment(name, "Still here");
    expect(moved.pull(1).comments).toHaveLength(1);

    await github
      .createRepository("acme/old")
      .openPull({ files: { "a.js": "1\n" }, title: "Theirs" });
    expect(await open(known).work(name)).toMatchObject({ title: "Ours" });
    expect(await open(known).repository()).toMatchObject({ path: "other/new" });
  });
});

describe("paging", () => {
  test("301 files are paged through, and one with no patch says why", async () => {
    const many = Array.from({ length: 299 }, (_, index) => [`f/${index}.js`, `${index}\n`]);
    const files = { ...Object.fromEntries(many), "huge.js": "x\n".repeat(20_001), "empty.js": "" };
    const { number, base, head } = await repo.openPull({ files });

    const changed = await open().changedFiles(number);
    expect([changed.files.length, changed.complete]).toEqual([301, true]);
    expect(changed.files.filter(({ patch }) => !patch)).toMatchObject([
      { path: "empty.js", patch: "", omitted: null },
      { path: "huge.js", patch: null, omitted: "too_large", additions: 20_001 },
    ]);
    expect(await open().compare(base, head)).toMatchObject({ complete: false });
  });

  test("a comment on the third page is read, and a list past the limit says that it is cut", async () => {
    const issue = await repo.openIssue();
    const add = (count) => Array.from({ length: count }, () => issue.add({ body: "Me too" }));
    const read = () => open().comments({ kind: "issue", number: issue.number });
    add(220);
    issue.add({ body: "Ours", author: people.assay });
    expect((await read()).comments.at(-1)).toMatchObject({ body: "Ours", author: { id: "14" } });

    add(5780);
    expect((await read()).complete).toBe(false);
  });
});

describe("a GitHub App", () => {
  const { githubApp } = github;
  const minted = () => github.seen(/access_tokens/).filter(({ status }) => status === 201).length;
  const asApp = (installationId = null) => {
    const app = { id: String(githubApp.id), privateKey: githubApp.privateKey };
    const place = { id: String(repo.id), path: repo.path, installationId };
    return openForge({ forge: "github", apiUrl: github.url, app }, place);
  };

  test("one token serves until it nears its end or is revoked", async () => {
    const { installationId } = await asApp().repository();
    const before = github.requests.length;
    await asApp().work(name);
    expect([minted(), github.requests.length]).toEqual([1, before + 1]);

    github.revoke(github.requests.at(-1).headers.authorization.replace("Bearer ", ""));
    githubApp.tokenLifeMs = 60_000;
    expect(await asApp(installationId).work(name)).toMatchObject(name);
    await asApp(installationId).work(name);
    expect(minted()).toBe(3);
  });

  test("a new installation is found by itself, and none at all is told as revoked", async () => {
    const former = String(githubApp.installationId++);
    const { installationId } = await asApp(former).repository();
    expect(installationId).toBe(String(githubApp.installationId));

    githubApp.installationId = null;
    expect(await asApp(installationId).work(name)).toMatchObject({ failed: "revoked" });
  });
});
