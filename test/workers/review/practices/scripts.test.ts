import { expect, test } from "vitest";
import { ApiClient } from "../../../../cli/platform/client/client.ts";
import { uploadCheckout } from "../../../../cli/review/examine/upload.ts";
import { diffOfHunks } from "../../../../core/review/practices/eval/case.ts";
import { token } from "../../../core/review/practices/catalogue/examples.ts";
import { createRepository } from "../../../support/git.ts";
import { endedReview } from "../../../support/until.ts";
import { newWorkspace } from "../../../support/workspace.ts";

const api = await newWorkspace();
const repository = createRepository();
repository.commit("Start", { "docs/use.md": "Call wait(5).\n", ".env": `GH=${token}\n` });

const client = new ApiClient({ server: api.server.url, token: api.token, workspace: api.slug });
const sources = {
  diff: diffOfHunks({ "src/a.ts": " start();\n+wait(5);" }),
  checkout: await uploadCheckout(client, repository.folder, "HEAD"),
};
const work = { kind: "commit_range", title: "Wait", body: `With ${token}`, sources };

async function tryScript(source, reads = { diff: "required" }) {
  const definition = { title: "Own", criteria: "Own.", reads, script: { source } };
  const { practices, observations } = await api.post("/practice-trials", {
    practices: [{ practice: "own", definition }],
    work,
  });
  return { ...practices[0], ...observations[0] };
}

const withCheckout = { diff: "required", checkout: "required" };

test("a workspace's script reads its sources, searches, and has its candidate admitted", async () => {
  const source = `export default async ({ sources, checkout }) => {
    const line = sources.diff.files[0].hunks[0].lines.find(({ kind }) => kind === "added");
    const [found, files] = await Promise.all([checkout.search({ text: "wait(" }), checkout.listFiles("*.md")]);
    const message = [found.hits[0].path, files, await checkout.readFile("nowhere")].join();
    return { outcome: "not_met", problems: [{ message, citations: [{ quote: line.text }] }] };
  }`;
  expect((await tryScript(source, withCheckout)).problems).toMatchObject([
    { message: "docs/use.md,docs/use.md,", citations: [{ path: "src/a.ts", startLine: 2 }] },
  ]);
});

test("a script is given no undeclared source and no credential", async () => {
  const undeclared = await tryScript(
    `export default (work) => ({ outcome: "met", summary: JSON.stringify([Object.keys(work.sources), work.checkout, work.record.title]) })`,
  );
  expect(undeclared.summary).toBe('[["diff"],null,null]');

  const seen = await tryScript(
    `export default async (work) => {
      const text = JSON.stringify(work) + (await work.checkout.readFile(".env"));
      return { outcome: "met", summary: text.split("ghp_").length + " " + text.split("[masked:").length };
    }`,
    { ...withCheckout, description: "required" },
  );
  expect(seen.summary).toBe("1 3");
});

test.each([
  ["export default () => {\n  null.a;\n}", /TypeError.*line 2/],
  ["export default () => { throw { a: 1 }; }", /threw/],
  ["export default () => {}", /no candidate/],
  ["export default () => ({ outcome: 'fine' })", /outcome/],
  ["export default () => new Promise(() => {})", /never happen/],
  ["for (;;);", /limit on steps/],
  ["export default async () => { for (;;) await 0; }", /limit on (steps|work)/],
  ["const a = 'a'.repeat(2e6); for (;;) try { a.indexOf('b'); } catch {}", /limit on work/],
  ["Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1);", /limit on work/],
  ["export default () => 'a'.repeat(1e8)", /limit on memory/],
  ["export default () => ({ outcome: 'met', summary: 'a'.repeat(1e6) })", /limit on size/],
  ["export default () => { const a = {}; a.a = a; return a; }", /circular/],
  ["export default ({ checkout }) => checkout.search('wait')", /checkout argument/],
  ["export default async ({ checkout }) => { for (;;) await checkout.readFile('a'); }", /searches/],
])("a failing script is a non-result: %s", async (source, detail) => {
  const result = await tryScript(source, withCheckout);
  expect(result).toMatchObject({ status: "withheld", reason: "script_failed" });
  expect(result.detail).toMatch(detail);
});

test("leads need a model", async () => {
  const source = "export default () => ({ leads: [{ message: 'Look here.' }] })";
  expect(await tryScript(source)).toMatchObject({ status: "withheld", reason: "no_model" });
});

test("a trial on a past item records nothing", async () => {
  const { itemId, reviewId } = await api.post("/items", { ...work, key: "past" });
  await endedReview(api, reviewId);
  const records = () =>
    Promise.all(["/reviews", "/observations", "/practices"].map((path) => api.get(path)));
  const before = await records();

  const trial = { practices: [{ practice: "keep-tls-verification" }], item: itemId };
  expect((await api.post("/practice-trials", trial)).observations).toMatchObject([
    { outcome: "met" },
  ]);
  expect((await records()).slice(1)).toEqual(before.slice(1));
  expect((await records())[0].data).toHaveLength(1);

  const foreign = await (await newWorkspace()).send("POST", "/practice-trials", trial);
  expect(foreign.status).toBe(404);
});
