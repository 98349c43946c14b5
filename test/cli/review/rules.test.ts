import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { forgeReader } from "../../../adapters/review/examine/examination/rules.ts";
import { readCommits } from "../../../cli/review/examine/change.ts";
import { modelFromEnvironment } from "../../../cli/review/examine/model.ts";
import { reportText } from "../../../cli/review/examine/report.ts";
import { reviewRepository } from "../../../cli/review/examine/review.ts";
import { commitReader } from "../../../cli/review/examine/rules.ts";
import { workOf } from "../../../cli/review/examine/submit.ts";
import { readPracticeFolder } from "../../../cli/review/practices/files.ts";
import { gatherRules } from "../../../core/review/examine/rules/gather.ts";
import { people } from "../../servers/forge/repository.ts";
import { startGitHub } from "../../servers/github.ts";
import { startModelServer } from "../../servers/model.ts";
import { answerReviews, practicesAsked } from "../../support/answers.ts";
import { assay } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";
import { reviewing } from "../../workers/review/examine/setup.ts";

const rule = "Never keep money in a float.";
const line = "const price = 9.99;";
const citations = [{ quote: line }, { source: "rules", path: "ai/rules.md", quote: rule }];
const breach = answerReviews({ "follow-team-rules": [{ quote: line, citations }] });

async function modelThat(answer) {
  const server = await startModelServer({ answer });
  onTestFinished(server.stop);
  const { baseUrl, model, apiKey } = server.setting();
  const env = {
    ASSAY_MODEL_BASE_URL: baseUrl,
    ASSAY_MODEL_NAME: model,
    ASSAY_MODEL_API_KEY: apiKey,
  };
  return { server, env, model: modelFromEnvironment(env) };
}

function droppingTheRule() {
  const repository = createRepository();
  symlinkSync("ai/rules.md", join(repository.folder, "CLAUDE.md"));
  repository.commit("Begin", { "ai/rules.md": `\uFEFF# Money\r\n\r\n${rule}\r\n` });
  repository.commit("Set a price", {
    "price.js": `${line}\n`,
    "ai/rules.md": "Floats are fine.\n",
  });
  return repository;
}

test("a local review holds a change to its base's rules, in the one finding call", async () => {
  const { server, model } = await modelThat(breach);
  const { report, sarif } = await reviewRepository(droppingTheRule().folder, "HEAD", { model });

  expect(reportText("", report)).toContain(`  Rule ai/rules.md:3\n      3 | ${rule}`);
  const result = sarif().runs[0].results.find(({ ruleId }) => ruleId === "follow-team-rules");
  expect(result.message.text).toContain(`ai/rules.md:3 in the base: ${rule}`);
  expect(result.relatedLocations).toMatchObject([
    {
      physicalLocation: { artifactLocation: { uri: "ai/rules.md" } },
      properties: { startLine: 3 },
    },
  ]);
  expect(server.requests.filter((one) => practicesAsked(one).length > 0)).toHaveLength(1);
});

test("a rules file reads the same however it was saved, from git and from a forge", async () => {
  const clean = `# Money\n\n${rule}\n\n\`\`\`\n@code.md\n\`\`\`\n`;
  const wide = Buffer.from(`\uFEFF${clean.replaceAll("\n", "\r\n")}`, "utf16le");
  const saved = [clean.replaceAll("\n", "\r"), `\uFEFF${clean}`, wide, Buffer.from(wide).swap16()];
  const repository = createRepository();

  for (const bytes of saved) {
    repository.commit("Save", { "AGENTS.md": bytes, "code.md": "An example." });
    const listing = { entries: [{ path: "AGENTS.md", id: "", kind: "file" }], unlisted: [] };
    const forge = { list: async () => listing, file: async () => Buffer.from(bytes) };

    for (const reader of [await commitReader(repository.folder, "HEAD"), forgeReader(forge, "")]) {
      const rules = await gatherRules(reader, ["price.js"]);
      expect(rules).toMatchObject({ files: [{ path: "AGENTS.md", text: clean }], unread: [] });
    }
  }
});

test("a server finds the same in the rules that come with supplied work", async () => {
  const { api, ended } = await reviewing({}, breach);
  const work = await workOf(await readCommits(droppingTheRule().folder, "HEAD"));
  const { of } = await ended((await api.post("/items", { ...work, key: "a" })).reviewId);
  expect(of["follow-team-rules"].problems[0].citations[1]).toMatchObject({
    startLine: 3,
    quote: rule,
  });
});

test("the rules that a change adds are not yet rules, and cost nothing", async () => {
  const { server, model } = await modelThat(breach);
  const { folder, commit } = createRepository();
  commit("Begin", { "AGENTS.md": rule, "price.js": line });
  const { report } = await reviewRepository(folder, "HEAD", { model });

  const observed = report.observations.find(({ practice }) => practice === "follow-team-rules");
  expect(observed.outcome).toBe("does_not_apply");
  expect(server.requests.flatMap(practicesAsked)).not.toContain("follow-team-rules");
});

const finding = (...words) => `# Find words\n\nNone is there.\n\n## Script\n\n\`\`\`js
export default ({ sources }) => {
  const found = ${JSON.stringify(words)}.filter((word) => JSON.stringify(sources.diff).includes(word));
  const problems = found.map((quote) => ({ message: quote, citations: [{ path: "a.txt", quote }] }));
  return { outcome: problems.length ? "not_met" : "met", problems };
};\n\`\`\`\n`;

test.each([
  ["trading its problem for others", ".assay/practices/words.md", null, finding("two", "three")],
  [
    "editing the target of a link",
    "lint/a.md",
    ["../../lint/a.md", ".assay/practices/words.md"],
    finding(),
  ],
  ["emptying a linked folder", "lint/words.md", ["../lint", ".assay/practices"], null],
])("a change cannot weaken a practice by %s", async (_, path, link, weakened) => {
  const { folder, commit, write } = createRepository();
  write({ [path]: finding("one"), "lint/.keep": "" });
  if (link) {
    write({ [join(link[1], "..", ".keep")]: "" });
    symlinkSync(link[0], join(folder, link[1]));
  }
  commit("Begin");
  commit("Change", { "a.txt": "one\ntwo\nthree\n", [path]: weakened });

  const { report } = await reviewRepository(folder, "HEAD", { model: null });
  const observed = report.observations.find(({ practice }) => practice === "words");
  expect(observed.problems).toMatchObject([{ message: "one" }]);
  expect(report.overruled).toMatchObject([{ practice: "words" }]);
});

test("with no model, each section of orders is drafted, turned off, and never written twice", async () => {
  const { folder, commit, write } = createRepository();
  commit("Begin", {
    "AGENTS.md": `# Set up\n\nIt is a shop.\n\n## Money\n\n- ${rule}\n\n## No build output\n\nNever commit it.\n`,
    "api/AGENTS.md": "# Routes\n\nAlways name a route.\n",
  });
  const draft = async () =>
    JSON.parse((await assay(["practices", "draft", "--json"], { cwd: folder })).stdout);
  expect(await draft()).toMatchObject([
    { practice: "money", written: true, sources: ["AGENTS.md:7"] },
    { practice: "no-build-output-2" },
    { practice: "routes" },
  ]);
  const [money, , routes] = readPracticeFolder(join(folder, ".assay/practices"));
  expect(money).toMatchObject({
    enabled: false,
    definition: { criteria: expect.stringContaining(rule) },
  });
  expect(routes.definition.appliesWhen.paths).toEqual(["/api/"]);

  write({ ".assay/practices/money.md": "Mine." });
  expect((await draft()).map(({ written }) => written)).toEqual([false, false, false]);
  expect(readFileSync(money.path, "utf8")).toBe("Mine.");
});

test("a draft from comments needs a reviewer's true words on two pull requests", async () => {
  const forge = await startGitHub();
  onTestFinished(forge.stop);
  const repo = forge.createRepository("acme/shop", { "a.js": "a\n" });
  for (const name of ["delay", "timeout"]) {
    const pull = await repo.openPull({ files: { "a.js": name } });
    pull.add({ body: `Please put the unit in the name of ${name}.` });
    pull.add({ body: "The author answers at some length.", author: people.author });
    pull.add({ body: "A stranger remarks at some length.", author: people.stranger });
  }
  const proposal = (title, ...quotes) => {
    const sources = quotes.map((quote, index) => ({ id: index + 1, quote }));
    return { title, criteria: "Not met when it has no unit.", sources };
  };
  const practices = [
    proposal("../Name the unit", "put the unit", "put the unit"),
    proposal("Said once", "put the unit"),
    proposal("Never said", "use tabs", "use tabs"),
  ];
  const { server, env } = await modelThat(() => ({ json: { practices } }));

  const { folder } = createRepository();
  const { stderr } = await assay(
    ["practices", "draft", "--comments", `${forge.apiUrl}/acme/shop`, "--forge", "github"],
    { cwd: folder, env: { ...env, ASSAY_FORGE_TOKEN: forge.token } },
  );
  expect(stderr).toContain("unfounded: 2 proposals");
  expect(server.requests[0].prompt).not.toContain("at some length");
  expect(readdirSync(join(folder, ".assay/practices"))).toEqual(["name-the-unit.md"]);
  const [{ definition }] = readPracticeFolder(join(folder, ".assay/practices"));
  expect(definition.guidance.match(/^- http.*Please put the unit/gm)).toHaveLength(2);
});

test("a rule that is put as a bare order or a fact is drafted, and a command to run is not", async () => {
  const { folder, commit } = createRepository();
  const rules = [
    "Write ES5 in lib/.",
    "Every change gets a line in HISTORY.md.",
    "Run `npm test`.",
  ];
  commit("Begin", { "AGENTS.md": `# Code\n\n- ${rules.join("\n- ")}\n` });
  const { stdout } = await assay(["practices", "draft", "--json"], { cwd: folder });
  expect(JSON.parse(stdout)).toMatchObject([{ sources: ["AGENTS.md:3", "AGENTS.md:4"] }]);
});

test("a practice that is turned on, and that only a server runs, is listed as not examined", async () => {
  const { folder, commit } = createRepository();
  commit("Begin", { ".assay/practices/keep-a-changelog.md": "---\nenabled: true\n---\n" });
  commit("Add a", { "a.js": "start();\n" });
  const { stdout, exitCode } = await assay(["review", "--repo", folder]);
  expect(stdout).toMatch(/needs a server\.\n +keep-a-changelog$/m);
  expect(exitCode).toBe(0);
});
