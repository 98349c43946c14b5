import { describe, expect, onTestFinished, test } from "vitest";
import { sourceFrom, tryHere } from "../../../../cli/review/examine/host.ts";
import { localModel } from "../../../../cli/review/examine/model.ts";
import { patchOf, practiceOf } from "../../../core/review/examine/capture.ts";
import { startModelServer } from "../../../servers/model.ts";
import { isMending, isRefuting } from "../../../support/answers.ts";

const diff = patchOf({
  "src/deep/a.ts": "const ok = /\\d/;\n\neval(input);\nend('</think>');\n",
  "one/index.ts": "first();\n",
  "two/index.ts": "second();\n",
});

/** Reviews one practice through a provider that gives `answer`. */
async function reviewWith(answer, variables = {}, options = {}) {
  const provider = await startModelServer({
    answer: typeof answer === "function" ? answer : () => answer,
    apiKey: "",
    ...options,
  });
  onTestFinished(provider.stop);
  const env = { ASSAY_MODEL_BASE_URL: provider.url, ASSAY_MODEL_NAME: "m", ...variables };
  const trial = await tryHere(
    {
      record: { kind: "pull_request", title: "A change" },
      sources: { diff: sourceFrom("diff", diff) },
    },
    [{ practice: "p", definition: practiceOf({ severity: "critical" }) }],
    { model: await localModel(env) },
  );
  const requests = provider.requests.filter((request) => !isRefuting(request));
  const asked = requests.map(({ maxOutputTokens }) => maxOutputTokens);
  return { ...trial.practices[0], ...trial.observations[0], requests, asked };
}

const problem = (citation = {}, fields = {}) => ({
  severity: "major",
  message: "It runs its input.",
  citations: [
    { source: "diff", path: "src/deep/a.ts", startLine: 3, quote: "eval(input);", ...citation },
  ],
  ...fields,
});
const reply = (problems = [problem()], fields = {}) =>
  JSON.stringify({
    answers: [{ practice: "p", outcome: "not_met", summary: "Bad.", problems, ...fields }],
  });
const clean = reply([], { outcome: "met" });

const shapes = [
  ["NOT_MET", reply(undefined, { outcome: "NOT_MET" })],
  ["an outcome in words", reply(undefined, { outcome: "Not met" })],
  ["problems and no outcome", reply(undefined, { outcome: undefined })],
  ["a severity of high", reply([problem({}, { severity: "High" })])],
  ["numbers as strings", reply([problem({ startLine: "3", endLine: "3" })])],
  ["a range as one string", reply([problem({ startLine: "L3-L3", side: "RIGHT" })])],
  ["trailing commas", reply().replaceAll("}]", ",},\n]")],
  [
    "raw newlines in strings",
    reply([problem({}, { suggestion: "a,]\nb" })]).replace("\\n", "\n\t"),
  ],
  ["a lone </think> after a draft", `Perhaps ${clean} no, ${'{"x '.repeat(60)}</think>${reply()}`],
  ["</think> inside a quote", reply([problem({ quote: "eval(input);\nend('</think>');" })])],
  ["a native tool call", { toolCalls: [{ name: "answer", arguments: reply() }] }],
  ["a file's base name", reply([problem({ path: "a.ts" })])],
  ["one problem bare", reply(problem())],
  ["praise with no citation", reply(undefined, { examples: [{ message: "Nice." }, "Good."] })],
  ["praise from another source", reply(undefined, { examples: [problem({ source: "checks" })] })],
  ["empty optional fields", reply([problem({}, { duty: "", absence: {}, suggestion: null })])],
  ["a blank line dropped", reply([problem({ startLine: 1, quote: "/\\d/;\neval(input);" })]), 1],
  ["an unescaped backslash", reply([problem({ quote: "ok = /\\d/" })]).replace("\\\\", "\\"), 1],
];

test.each(shapes.map(([shape, answer, line = 3]) => [shape, answer, line]))(
  "an answer with %s is read, with no mending",
  async (_shape, answer, startLine) => {
    const { problems, coverage, requests } = await reviewWith(answer);
    expect(problems).toMatchObject([
      { severity: "major", citations: [{ path: "src/deep/a.ts", startLine }] },
    ]);
    expect([coverage.complete, requests.length]).toEqual([true, 1]);
  },
);

test("a base name that two files have names neither", async () => {
  const { reason } = await reviewWith(reply([problem({ path: "index.ts", quote: "first();" })]));
  expect(reason).toBe("quote_not_found");
});

describe("a bad problem beside a good one", () => {
  const mixed = reply([problem({ quote: 'invented("x")' }), problem()]);
  const other = problem({ path: "one/index.ts", quote: "first();" });

  test.each([
    ["repeats it", mixed, 1, false],
    ["is unreadable", "Sorry.", 1, false],
    ["fails", { refuse: 400 }, 1, false],
    ["drops everything", clean, 1, true],
    ["corrects it", reply([other]), 2, true],
    [
      "corrects it, and rewords the good one",
      reply([other, problem({}, { message: "Eval." })]),
      2,
      true,
    ],
  ])("loses nothing if the mend %s", async (_how, mend, count, complete) => {
    const { problems, coverage, requests } = await reviewWith((request) =>
      isMending(request) ? mend : mixed,
    );
    expect([problems.length, coverage.complete]).toEqual([count, complete]);
    expect(requests[1].messages.at(-1).text).toContain('It reads "invented(\\"x\\")".');
  });
});

describe("a model that reasons", () => {
  const thinking = (thinks) => ({ text: reply(), thinks });

  test.each([
    [10_000, {}, [25_000]],
    [40_000, {}, [25_000, 64_000]],
    [90_000, { ASSAY_MODEL_MAX_OUTPUT_TOKENS: "100000" }, [100_000]],
  ])("for %i tokens under %j is given %j", async (thinks, variables, asked) => {
    expect(await reviewWith(thinking(thinks), variables)).toMatchObject({
      outcome: "not_met",
      asked,
    });
  });

  test("past its setting is not given more, and the reason names the setting", async () => {
    const variables = { ASSAY_MODEL_MAX_OUTPUT_TOKENS: "4000", ASSAY_MODEL_EFFORT: "High" };
    const { reason, detail, asked, requests } = await reviewWith(thinking(10_000), variables);
    expect([reason, Math.max(...asked), requests[0].body.reasoning_effort]).toEqual([
      "answer_cut_off",
      4000,
      "high",
    ]);
    expect(detail).toContain("maxOutputTokens");
  });
});

test.each([
  [{ id: "m", max_model_len: 32_000 }, {}, 8000],
  [{ id: "m", context_length: 40_000 }, {}, 10_000],
  [{ id: "m", max_input_tokens: 60_000 }, { ASSAY_MODEL_PROTOCOL: "anthropic" }, 15_000],
  [{ id: "a.gguf", owned_by: "llamacpp", meta: { n_ctx: 4096, n_ctx_train: 8192 } }, {}, 1024],
  [{ id: "another", max_model_len: 32_000 }, {}, 25_000],
  [{ id: "m", context_length: 0 }, {}, 25_000],
  [{ id: "m", max_model_len: 32_000 }, { ASSAY_MODEL_CONTEXT_TOKENS: "8000" }, 2000],
])("a server that lists %j under %j is asked for %i tokens", async (entry, variables, room) => {
  expect((await reviewWith(clean, variables, { listed: [entry] })).asked).toEqual([room]);
});
