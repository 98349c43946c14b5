import { describe, expect, test } from "vitest";
import { lines } from "../../../core/review/examine/capture.ts";
import { connectForge } from "../../../servers/forge/connect.ts";
import { people } from "../../../servers/forge/repository.ts";
import { startGitLab } from "../../../servers/gitlab.ts";
import { answerReviews } from "../../../support/answers.ts";
import { signedIn } from "../../console/visitor.ts";
import { reviewing } from "./setup.ts";

const insecure = "requests.get(url, verify=False)\n";
const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"4d7a".repeat(16)}\nsize 12345\n`;
const bytes = (last) => Buffer.from(`\0${lines(200)}${last}`);
const debuggers = { script: { bundled: "debugger-statements" } };

describe.each([
  ["GitHub", async () => undefined],
  ["GitLab", startGitLab],
])("on %s", (_name, start) => {
  async function reviewOf(base, change, answer = answerReviews()) {
    const { api, reviewNumber } = await reviewing({ p: {} }, answer);
    const { repo } = await connectForge(api, { files: base, server: await start() });
    await repo.openPull({ files: change });
    return reviewNumber(1);
  }

  test("a name alone hides no code, and what the base marks is still checked for safety", async () => {
    const { of, unexamined } = await reviewOf(
      { ".gitattributes": "lib/** linguist-vendored\n" },
      { "app/vendor/orders.py": insecure, "lib/http.py": `other = ${insecure}` },
      answerReviews({ p: [{ quote: "requests.get" }] }),
    );
    const paths = ({ problems }) => problems.map(({ citations }) => citations[0].path);
    expect(unexamined).toEqual([{ path: "lib/http.py", reason: "generated" }]);
    expect(paths(of.p)).toEqual(["app/vendor/orders.py"]);
    expect(paths(of["keep-tls-verification"])).toEqual(["app/vendor/orders.py", "lib/http.py"]);
  });

  test("a pointer, a link and a changed, renamed binary are named as unread", async () => {
    const { of, unexamined } = await reviewOf(
      {
        "old.dat": bytes("a"),
        tool: Buffer.from(`\0${lines(200, "tool")}`),
        "kept.txt": lines(9, "kept"),
      },
      {
        "old.dat": null,
        "new.dat": bytes("b"),
        tool: null,
        "bin/tool": Buffer.from(`\0${lines(201, "tool")}`),
        "kept.txt": null,
        "moved.txt": lines(9, "kept"),
        "link.py": { content: "../secret", mode: "120000" },
        "model.onnx": pointer,
        "seed.sql": pointer.replace("12345", "9"),
        VERSION: "1.2",
      },
    );
    expect(Object.fromEntries(unexamined.map(({ path, reason }) => [path, reason]))).toEqual({
      "bin/tool": "binary",
      "link.py": "link",
      "model.onnx": "lfs",
      "new.dat": "binary",
      "seed.sql": "lfs_text",
    });
    expect(of.p).toMatchObject({ outcome: "could_not_determine", coverage: { filesRead: 2 } });
  });
});

test("the marks that a change adds are listed, and count for neither a stranger nor an attempt", async () => {
  const { api, review, reviewNumber } = await reviewing({ d: debuggers }, null);
  const files = { "a.js": "start();\ndebugger; // assay: intended\n" };
  const listed = (honoured) => ({
    exemptions: [{ path: "a.js", line: 2, claim: "intended", honoured }],
  });
  const refused = { outcome: "not_met", coverage: listed(false) };

  const { repo } = await connectForge(api);
  await repo.openPull({ files });
  expect((await reviewNumber(1)).of.d).toMatchObject({
    outcome: "met",
    summary: "Marked as intended: 1 problem, at a.js:2.",
    coverage: listed(true),
  });
  await repo.openPull({ files, author: people.stranger, fork: true });
  expect((await reviewNumber(2)).of.d).toMatchObject(refused);
  expect((await review(files, { sources: { requirement: "Start." } })).of.d).toMatchObject(refused);
});

test("exemptions are in the SARIF log and on the review's page", async () => {
  const { api, reviewNumber } = await reviewing({ d: debuggers }, null);
  const { repo } = await connectForge(api);
  await repo.openPull({ files: { "a.js": "start();\ndebugger; // assay: intended\n" } });
  const { reviewId } = (await reviewNumber(1)).of.d;

  const { runs } = await api.get(`/reviews/${reviewId}/sarif`);
  expect(runs[0].invocations[0].toolExecutionNotifications).toContainEqual(
    expect.objectContaining({ properties: { claim: "intended", honoured: true } }),
  );
  const browser = await signedIn(api, (await api.member("admin")).id);
  const { text } = await browser.get(`/w/${api.slug}/reviews/${reviewId}`);
  expect(text).toMatch(/Exemptions that the change claims.*a\.js:2/s);
});
