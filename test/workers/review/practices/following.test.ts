import { expect, test } from "vitest";
import { writePracticeFile } from "../../../../core/review/practices/markdown.ts";
import { writtenDefinition } from "../../../../core/review/practices/written.ts";
import { connectForge } from "../../../servers/forge/connect.ts";
import { startGitLab } from "../../../servers/gitlab.ts";
import { signedIn } from "../../console/visitor.ts";
import { reviewing, soon } from "../examine/setup.ts";
import { flaws, ownComments, sound } from "../feedback/team.ts";

const route = "/projects/shop/repository-practices";
const at = (name) => `.assay/practices/${name}.md`;
const fileOf = (fields) =>
  writePracticeFile(writtenDefinition.parse({ ...sound, ...fields }), true);
const off = "---\nenabled: false\n---\n";

async function following(files, options) {
  const setup = await reviewing({}, null);
  const connected = await connectForge(setup.api, { files, ...options });
  let count = 0;
  async function open(change) {
    const pull = await connected.repo.openPull({ files: change });
    return { pull, ...(await setup.reviewNumber(++count)) };
  }
  return { ...setup, ...connected, open };
}

test("once an admin turns it on, the default branch's practices judge a change, and the change's do not", async () => {
  const { api, repo, forge, open } = await following({ [at("sound")]: fileOf() });
  expect((await open(flaws("major leak"))).of.sound).toBeUndefined();

  expect(await api.put(route, { follow: true })).toMatchObject({
    commit: repo.bare.tip("main"),
    files: [{ path: at("sound"), practice: "sound", fault: null }],
  });
  const weakening = await open({
    ...flaws("major leak"),
    [at("sound")]: off,
    [at("new")]: fileOf(),
  });
  expect([weakening.of.sound.outcome, weakening.of.new]).toEqual(["not_met", undefined]);

  repo.commit("main", { [at("team/later")]: fileOf(), [at("describe-the-change")]: off });
  const { of } = await open(flaws("major drip"));
  expect([of.later.outcome, of["describe-the-change"]]).toEqual(["not_met", undefined]);
  const readsOfSound = forge.seen(/^GET .*contents.*sound\.md/);
  expect(readsOfSound.filter(({ query }) => query.ref !== weakening.pull.head)).toHaveLength(1);

  const patched = await api.patch("/practices/later?project=shop", { enabled: false });
  expect(patched).toMatchObject({ enabled: false, enabledBy: "project", definedBy: "repository" });
  await api.put(route, { follow: false });
  expect((await api.send("GET", "/practices/sound?project=shop")).status).toBe(404);
});

test("a bad file is named, leaves the review partial, and its practice runs as it last could", async () => {
  const server = await startGitLab();
  const { api, repo, open } = await following({ [at("sound")]: fileOf() }, { server });
  await api.patch("", { feedbackMode: "automatic" });
  await api.put(route, { follow: true });
  const bad = {
    [at("sound")]: "---\nseverity: huge\n",
    [at("z/sound")]: fileOf(),
    [at("syntax")]: fileOf({ script: { source: "export default (" } }),
    [at("unknown")]: off,
    [at("wide")]: Buffer.from(`\uFEFF${off}`, "utf16le"),
    [at("link")]: { content: "sound.md", mode: "120000" },
  };
  const greedy =
    "export default () => { const all = []; for (;;) all.push(new ArrayBuffer(1e7)); };";
  repo.commit("main", { ...bad, [at("greedy")]: fileOf({ script: { source: greedy } }) });

  const { of, status, pull, id } = await open(flaws("major leak"));
  expect([status, of.sound.outcome, of.greedy.reason]).toEqual([
    "partial",
    "not_met",
    "script_failed",
  ]);
  for (const path of Object.keys(bad)) {
    const detail = expect.stringContaining(`${path}: `);
    expect(of[path]).toMatchObject({ reason: "practice_file_unusable", detail });
  }
  await expect.poll(() => ownComments(pull)[0]?.body, soon).toContain(at("syntax"));
  expect(JSON.stringify(await api.get(`/reviews/${id}/sarif`))).toContain("no closing ---");
  const browser = await signedIn(api, (await api.member("admin")).id);
  for (const page of ["practices?project=shop", `reviews/${id}`]) {
    expect((await browser.get(`/w/${api.slug}/${page}`)).text).toContain("no closing ---");
  }

  const gone = Object.keys(bad).map((path) => [path, null]);
  repo.commit("main", { ...Object.fromEntries(gone), [at("greedy")]: null });
  const mended = await open(flaws("major drip"));
  expect([mended.status, mended.of.sound]).toEqual(["complete", undefined]);
});
