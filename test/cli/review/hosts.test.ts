import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { readCommits } from "../../../cli/review/examine/change.ts";
import { modelFromEnvironment } from "../../../cli/review/examine/model.ts";
import { reviewRepository } from "../../../cli/review/examine/review.ts";
import { workOf } from "../../../cli/review/examine/submit.ts";
import { uploadCheckout } from "../../../cli/review/examine/upload.ts";
import { writePracticeFile } from "../../../core/review/practices/markdown.ts";
import { writtenDefinition } from "../../../core/review/practices/written.ts";
import { githubToken } from "../../core/review/examine/capture.ts";
import { startModelServer } from "../../servers/model.ts";
import { answerReviews, isMending, practicesAsked } from "../../support/answers.ts";
import { createRepository } from "../../support/git.ts";
import { endedReview } from "../../support/until.ts";
import { newWorkspace } from "../../support/workspace.ts";

/** Each reviews a repository's latest commit, and gives the review and its SARIF. */
const hosts = {
  async sandbox({ folder }, { practices, setting, ignore }) {
    const api = await newWorkspace({ feedbackMode: "off" });
    for (const [slug, definition] of practices) await api.put(`/practices/${slug}`, { definition });
    if (setting) await api.post("/models", setting);
    await api.put("/review-scope", { ignorePaths: ignore });

    const change = await readCommits(folder, "HEAD");
    const { base, head, author } = change;
    const work = await workOf(change);
    const sources = { ...work.sources, checkout: await uploadCheckout(api, folder, head) };
    const item = {
      ...work,
      sources,
      key: head,
      base,
      head,
      author: { login: author },
      silent: true,
    };
    const { reviewId } = await api.post("/items", item);
    const report = await endedReview(api, reviewId);
    return { report, sarif: await api.get(`/reviews/${reviewId}/sarif`) };
  },

  async "command line"({ folder, write }, { practices, setting, ignore }) {
    for (const [slug, definition] of practices) {
      write({ [`.assay/practices/${slug}.md`]: writePracticeFile(definition, true) });
    }
    const model = modelFromEnvironment({
      ASSAY_MODEL_BASE_URL: setting?.baseUrl,
      ASSAY_MODEL_NAME: setting?.model,
      ASSAY_MODEL_API_KEY: setting?.apiKey,
      ASSAY_MODEL_PROTOCOL: setting?.protocol,
      ASSAY_MODEL_CONTEXT_TOKENS: setting?.contextTokens?.toString(),
    });
    const { report, sarif } = await reviewRepository(folder, "HEAD", { model, ignore });
    const { overruled: _, ...review } = report;
    return { report: review, sarif: sarif() };
  },
};

function changed(files = { "src/a.ts": "render(input);\n" }) {
  const repository = createRepository();
  symlinkSync("lib/b.ts", join(repository.folder, "link.ts"));
  repository.commit("Begin", {
    "lib/b.ts": `// render is unsafe\nconst key = "${githubToken}";\n`,
    "lib/empty.ts": "",
    "logo.png": Buffer.from([137, 80, 0, 1]),
    "private/plan.txt": "The plan.\n",
  });
  repository.commit("Render the input", files);
  return repository;
}

async function examined(host, repository, { own = {}, answer, settings = {}, ignore = [] }) {
  const model = answer && (await startModelServer({ answer }));
  if (model) onTestFinished(model.stop);
  const practices = Object.entries(own).map(([slug, fields]) => [
    slug,
    writtenDefinition.parse({
      title: `Practice ${slug}`,
      criteria: "Judge it.",
      severity: "major",
      ...fields,
    }),
  ]);
  const { report, sarif } = await host(repository, {
    practices,
    setting: model?.setting(settings),
    ignore,
  });
  const of = (slug) => ({
    ...report.observations.find(({ practice }) => practice === slug),
    ...report.practices.find(({ practice }) => practice === slug),
  });
  return { report, sarif, of, model };
}

const withCheckout = { diff: "required", checkout: "required" };
const scripted = (body, reads = { diff: "required" }) => ({
  reads,
  script: { source: `export default async ({ checkout }) => { ${body} };` },
});

describe.each(Object.entries(hosts))("with the %s as host", (_, host) => {
  test("scripts run with no model, a failing one is withheld, and so is what needs a model", async () => {
    const own = { judged: {}, throws: scripted('throw new Error("no");') };
    const { of, report } = await examined(host, changed({ "a.js": "debugger;\n" }), { own });

    expect(of("no-debugger-statements").problems).toMatchObject([
      { citations: [{ path: "a.js", startLine: 1 }] },
    ]);
    expect([of("judged").reason, of("throws").reason]).toEqual(["no_model", "script_failed"]);
    expect(report.status).toBe("partial");
  });

  test("a checkout is masked, hides ignored files, and reads the same before and after a search", async () => {
    const looks = `
      const read = () => Promise.all(["lib/b.ts", "lib/empty.ts", "logo.png", "link.ts", "private/plan.txt"].map((path) => checkout.readFile(path)));
      const before = await read();
      const { total } = await checkout.search({ text: "render" });
      const same = JSON.stringify(await read()) === JSON.stringify(before);
      const listed = [(await checkout.listFiles()).length, await checkout.listFiles("lib/")];
      return { outcome: "met", summary: JSON.stringify([before, total, same, listed]) };`;
    const own = { looks: scripted(looks, withCheckout) };
    const { of } = await examined(host, changed(), { own, ignore: ["private/"] });

    expect(JSON.parse(of("looks").summary)).toEqual([
      ['// render is unsafe\nconst key = "[masked:github_token]";\n', "", null, null, null],
      2,
      true,
      [5, ["lib/b.ts", "lib/empty.ts"]],
    ]);
  });

  test.each(["openai", "anthropic"])(
    "over %s, a quote is admitted, mended or refused",
    async (protocol) => {
      const invented = {
        outcome: "not_met",
        summary: "No.",
        problems: [{ message: "Bad.", citations: [{ quote: "never(written);" }] }],
      };
      const real = [{ quote: "render(input);" }];
      const answer = answerReviews((request) => ({
        real,
        invented,
        mended: isMending(request) ? real : invented,
      }));
      const own = { real: {}, mended: {}, invented: {} };
      const { of } = await examined(host, changed(), { own, answer, settings: { protocol } });

      expect([of("real").outcome, of("mended").outcome, of("invented").status]).toEqual([
        "not_met",
        "not_met",
        "withheld",
      ]);
    },
  );

  test("a prompt has the code that a change uses and its callers, which can be quoted", async () => {
    const repository = createRepository();
    const price = (value) => `from rates import rate\n\ndef total():\n  return ${value}\n`;
    const caller = "from price import total\nprint(total() + 1)\n";
    repository.commit("Begin", {
      "price.py": price("0"),
      "rates.py": `def rate():\n  log("${githubToken}")\n`,
      "cart.py": caller,
      "private/cart.py": caller,
      "made/cart.py": caller,
      ".gitattributes": "made/** linguist-generated\n",
    });
    repository.commit("Use the rate", { "price.py": price("rate()") });
    const citations = [
      { path: "price.py", quote: "return rate()" },
      { source: "checkout", path: "cart.py", quote: "print(total() + 1)" },
    ];
    const answer = answerReviews({
      p: { outcome: "not_met", problems: [{ message: "The total is None.", citations }] },
    });
    const { of, model } = await examined(host, repository, {
      own: { p: {} },
      answer,
      ignore: ["private/"],
    });

    const { prompt } = model.requests.find((request) => practicesAsked(request).includes("p"));
    expect(prompt.match(/^## checkout .*(?:\n\d+ .*)+/gm)).toEqual([
      '## checkout {"path":"cart.py","uses":["total"]}\n1 from price import total\n2 print(total() + 1)',
      '## checkout {"path":"rates.py","defines":["rate"]}\n1 def rate():\n2   log("[masked:github_token]")',
    ]);
    expect(of("p").problems[0].citations[1]).toMatchObject({ source: "checkout", startLine: 2 });
  });

  test("an absence stands only on a search that the host ran", async () => {
    const claim = (of) => [{ quote: "render(input);", absence: { of } }];
    const judge = answerReviews({ proved: claim("escapeHtml"), unsearched: claim("sanitize") });
    const answer = (request) =>
      request.prompt.includes('{"tools":') && !request.prompt.includes("## checkout ")
        ? { json: { tools: [{ tool: "search", text: "escapeHtml" }] } }
        : judge(request);
    const own = { proved: { reads: withCheckout }, unsearched: { reads: withCheckout } };
    const { of } = await examined(host, changed(), { own, answer });

    expect([of("proved").outcome, of("unsearched").reason]).toEqual([
      "not_met",
      "absence_not_searched",
    ]);
  });

  test("a call that the provider refuses waits in the pool, and is then answered", async () => {
    let refusals = 2;
    const judge = answerReviews({ p: [{ quote: "render(input);" }] });
    const answer = (request) =>
      refusals-- > 0
        ? { refuse: { status: 429, headers: { "retry-after-ms": "20" } } }
        : judge(request);
    const { of, report, model } = await examined(host, changed(), { own: { p: {} }, answer });

    expect(model.requests.filter(({ status }) => status === 429)).toHaveLength(2);
    expect([report.status, of("p").outcome]).toEqual(["complete", "not_met"]);
  });

  test("a change past the model's context is split, and every line is shown", async () => {
    const lines = Array.from(
      { length: 900 },
      (_, index) => `handle(request, "route number ${index}");`,
    );
    const { of, model } = await examined(host, changed({ "src/a.ts": `${lines.join("\n")}\n` }), {
      own: { p: {} },
      answer: answerReviews(),
      settings: { contextTokens: 16_000 },
    });

    const prompts = model.requests.filter((request) => practicesAsked(request).includes("p"));
    expect(prompts.length).toBeGreaterThan(1);
    expect(lines.filter((line) => !prompts.some(({ prompt }) => prompt.includes(line)))).toEqual(
      [],
    );
    expect(of("p").coverage.complete).toBe(true);
  });
});

test("both hosts give the same review and the same SARIF, but for ids and times", async () => {
  const repository = changed({
    "src/a.ts": `render(input);\ndebugger;\nuse("${githubToken}");\n`,
    "package-lock.json": "{}\n",
  });
  const own = { p: {}, people: { reviewedBy: "people", reviewedByReason: "It takes taste." } };
  const answer = answerReviews({ p: [{ quote: "render(input);" }] });
  const outputOf = async (host) => {
    const { report, sarif } = await examined(host, repository, { own, answer });
    const observations = report.observations.toSorted((a, b) =>
      a.practice.localeCompare(b.practice),
    );
    const text = JSON.stringify({ ...report, observations, sarif });
    return JSON.parse(text.replaceAll(/\b(rev|obs|itm|pv)_\w+|\d{4}-\d\d-\d\dT[\d:.]+Z/g, "$1"));
  };

  const [served, local] = [await outputOf(hosts.sandbox), await outputOf(hosts["command line"])];
  expect(served.sarif.runs[0].results).toHaveLength(3);
  expect(local).toEqual(served);
});
