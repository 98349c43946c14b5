import { expect, test } from "vitest";
import { githubToken, lines } from "../../../core/review/examine/capture.ts";
import { connectForge } from "../../../servers/forge/connect.ts";
import { answerReviews, isMending } from "../../../support/answers.ts";
import { archiveOf, oversizedArchive, uploadFiles } from "../../../support/archives.ts";
import { newWorkspace } from "../../../support/workspace.ts";
import { reviewing } from "./setup.ts";

const reads = { diff: "required", checkout: "optional" };
const change = { "src/a.ts": "render(input);\n" };
const repository = {
  ...change,
  "lib/b.ts": `// render is unsafe\nconst key = "${githubToken}";\n`,
};
const claim = (of, hitsAre) => [{ quote: "render(input);", absence: { of, hitsAre } }];

/** What each tool call was answered with, less its heading. */
const toolReplies = ({ prompt }) =>
  [...prompt.matchAll(/^## checkout .*\n([^#]*)\n/gm)].map(([, reply]) => reply);
const using = (...tools) => ({ json: { tools } });

/** Makes these tool calls first, wherever tools are offered, and then gives `answers`. */
const afterTools = (calls, answers) => (request) =>
  request.prompt.includes('{"tools":') && toolReplies(request).length === 0
    ? using(...calls)
    : answerReviews(answers)(request);
const search = (text) => ({ tool: "search", text });

test("an absence stands only on a search that the server ran", async () => {
  const answers = {
    proved: claim("escapeHtml"),
    unsearched: claim("sanitize"),
    unexplained: claim("render"),
    explained: claim("render", "A comment, and the call itself."),
  };
  const practices = Object.fromEntries(Object.keys(answers).map((slug) => [slug, { reads }]));
  const { api, review } = await reviewing(
    practices,
    afterTools([search("escapeHtml"), search("render")], answers),
  );
  const { of } = await review(change, {
    sources: { checkout: await uploadFiles(api, repository) },
  });

  expect([of.proved.outcome, of.explained.outcome]).toEqual(["not_met", "not_met"]);
  expect([of.unsearched.reason, of.unexplained.reason]).toEqual([
    "absence_not_searched",
    "absence_hits_unexplained",
  ]);
});

test("a claim can be mended by searching, but not where the archive left files out", async () => {
  const answer = (request) =>
    isMending(request) && toolReplies(request).length === 0
      ? using(search("escapeHtml"))
      : answerReviews({ p: claim("escapeHtml") })(request);
  const { api, review } = await reviewing({ p: { reads } }, answer);
  const judged = async (files) =>
    (await review(change, { sources: { checkout: await uploadFiles(api, files) } })).of.p;

  expect((await judged(repository)).outcome).toBe("not_met");
  const partial = { ...repository, ".gitattributes": "tests/ export-ignore\n" };
  expect((await judged(partial)).reason).toBe("absence_not_searched");
});

test("tools show no credential and no ignored file, and answer a wrong call in words", async () => {
  const calls = [
    { tool: "read_file", path: "lib/b.ts", startLine: 2 },
    search(githubToken.slice(0, 12)),
    { tool: "read_file", path: "private/plan.txt" },
    { tool: "list_files" },
    { tool: "search" },
  ];
  const { api, review, model } = await reviewing({ p: { reads } }, afterTools(calls, {}));
  await api.put("/review-scope", { ignorePaths: ["private/"] });
  const checkout = await uploadFiles(api, { ...repository, "private/plan.txt": "The plan." });
  await review(change, { sources: { checkout } });

  expect(toolReplies(model.requests.at(-1))).toEqual([
    '2 const key = "[masked:github_token]";',
    "0 hits.",
    "There is no such text file.",
    '2 files.\n"src/a.ts"\n"lib/b.ts"',
    expect.stringContaining("text: Invalid input"),
  ]);
});

test("a model that never stops using tools is withheld", async () => {
  const { api, review, model } = await reviewing({ p: { reads } }, () => using(search("more")));
  const { of } = await review(change, {
    sources: { checkout: await uploadFiles(api, repository) },
  });
  expect([of.p.reason, model.requests.length]).toEqual(["answer_unreadable", 8]);
});

test("calls that search at once share one download of the archive", async () => {
  const practices = { a: { reads }, b: { reads: { ...reads, commits: "required" } } };
  const answer = afterTools([search("escapeHtml")], {
    a: claim("escapeHtml"),
    b: claim("escapeHtml"),
  });
  const { api, reviewNumber } = await reviewing(practices, answer);
  const { forge, repo } = await connectForge(api, { files: { "lib/b.ts": "export {};\n" } });
  await repo.openPull({ files: change });
  const { of } = await reviewNumber(1);

  expect([of.a.outcome, of.b.outcome]).toEqual(["not_met", "not_met"]);
  expect(forge.seen(/GET .*\/repos.*\/tarball/)).toHaveLength(1);
});

test("a forge whose archive is no archive withholds a practice, and stalls no review", async () => {
  const needy = { reads: { ...reads, checkout: "required" } };
  const { api, reviewNumber } = await reviewing({ needy });
  const { forge, repo } = await connectForge(api, { files: { "lib/b.ts": "export {};\n" } });
  forge.fault(/GET .*\/tarball/, { status: 200, body: { message: "Sign in" }, times: 100 });
  await repo.openPull({ files: change });

  expect((await reviewNumber(1)).of.needy.reason).toBe("source_unavailable");
});

test("a review goes on with the changed files' context while the forge gives no archive", async () => {
  const { api, reviewNumber, model } = await reviewing(
    { p: { reads: { diff: "required", description: "required" } } },
    answerReviews({ p: [{ quote: "edited;" }, { path: "title", quote: "Edit a line" }] }),
  );
  const { forge, repo } = await connectForge(api, { files: { "a.js": lines(20) } });
  forge.fault(/GET .*\/tarball/, { status: 503, times: 100 });
  await repo.openPull({ files: { "a.js": `${lines(20)}edited;\n` }, title: "Edit a line" });

  expect((await reviewNumber(1)).of.p.problems).toHaveLength(2);
  expect(model.requests[0].prompt).toContain("\n1 line 1;\n");
});

test("without its checkout, only a practice that requires it is withheld", async () => {
  const { review } = await reviewing({
    p: { reads },
    needy: { reads: { ...reads, checkout: "required" } },
  });
  const { of } = await review(change, { sources: { checkout: "0".repeat(64) } });
  expect([of.p.outcome, of.needy.reason]).toEqual(["met", "source_unavailable"]);
});

test("an archive that is damaged, too large or has no top folder, is refused with the cause", async () => {
  const api = await newWorkspace();
  const refusal = async (bytes) => (await api.send("POST", "/checkouts", bytes)).body.detail;
  const whole = await archiveOf(repository);

  expect(await refusal(whole.subarray(0, whole.length - 30))).toMatch(/not a whole gzipped tar/);
  expect(await refusal(await oversizedArchive())).toMatch(/past 50000 files or/);
  expect(await refusal(Buffer.from("PK not a tar"))).toMatch(/not a whole gzipped tar/);
  expect(await refusal(await archiveOf(repository, ""))).toMatch(/one top folder/);
});
