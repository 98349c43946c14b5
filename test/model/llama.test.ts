import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { send } from "../../adapters/models/send.ts";
import { wasCutToFit } from "../../core/models/size.ts";
import { reviewSchema } from "../../core/review/examine/prompts/answers.ts";
import { patchOf } from "../core/review/examine/capture.ts";
import { assay } from "../support/cli.ts";
import { converse } from "../workers/models/setup.ts";
import { reviewing } from "../workers/review/examine/setup.ts";
import { startLlama } from "./llama.ts";

// The model is too small to review. These tests hold whatever it says.

let llama = null;
beforeAll(async () => {
  llama = await startLlama({ contextTokens: 4096 });
}, 900_000);
afterAll(() => llama?.stop());

function sendText(fields, text, prompt = {}) {
  const whole = { system: "", messages: [{ role: "user", text }], maxOutputTokens: 8, ...prompt };
  return send({ ...llama, ...fields }, whole, { onFirstToken() {}, onText() {} });
}

describe.each(["openai", "anthropic"])("%s", (protocol) => {
  async function workspace() {
    const { stop: _stop, ...endpoint } = llama;
    const team = await reviewing({ p: { criteria: "No input is passed to eval." } }, null);
    const setting = { ...endpoint, slug: "small", protocol, maxOutputTokens: 96, effort: "low" };
    return { ...team, model: await team.api.post("/models", setting) };
  }

  test("its context is learned, and a try and a conversation are answered and metered", async () => {
    const { api, model } = await workspace();
    expect(model.contextTokens).toBe(4096);
    expect(await api.post("/models/small/try")).toMatchObject({ works: true });

    await api.patch("/models/small", { maxOutputTokens: 16 });
    const { answer, stopReason } = await converse(api);
    expect(answer).toMatch(/\w/);
    expect([null, "truncated"]).toContain(stopReason);
    expect((await api.get("/usage")).data).toMatchObject([{ calls: 2, unknownCalls: 0 }]);
  });

  test("a review ends in the source's own words, or says that the answer was no good", async () => {
    const { api, ended } = await workspace();
    const sources = { diff: patchOf({ "a.js": "eval(input);\n" }) };
    const change = { kind: "commit_range", key: "change", title: "A change", sources };
    const { reviewId } = await api.post("/items", { ...change, practices: ["p"] });
    await expect
      .poll(async () => (await api.get(`/reviews/${reviewId}?wait=20`)).endedAt)
      .toBeTruthy();
    const { of } = await ended(reviewId);

    const reasons = /^(answer_|candidate_|citation_|quote_|undeclared_|absence_)/;
    if (of.p.status === "withheld") expect(of.p.reason).toMatch(reasons);
    for (const { citations } of of.p.problems ?? [])
      expect(citations[0].quote).toBe("eval(input);");

    const { data } = await api.get("/usage/calls");
    expect(new Set(data.map(({ state }) => state))).toEqual(new Set(["metered"]));
    expect(Math.min(...data.map(({ inputTokens }) => inputTokens))).toBeGreaterThan(400);
  });

  test("`assay eval` accounts for every case", async () => {
    const env = {
      ASSAY_MODEL_BASE_URL: llama.baseUrl,
      ASSAY_MODEL_NAME: llama.model,
      ASSAY_MODEL_API_KEY: llama.apiKey,
      ASSAY_MODEL_PROTOCOL: protocol,
      ASSAY_MODEL_MAX_OUTPUT_TOKENS: "16",
    };
    const flags = ["--practice", "words-match-code", "--repeats", "1", "--json"];
    const { total } = JSON.parse((await assay(["eval", ...flags], { env, reject: true })).stdout);

    // No answer fits in 16 tokens, and none may be scored as clean.
    expect(total).toMatchObject({ cases: 4, unanswered: 4 });
    expect(total.inputTokens).toBeGreaterThan(4 * 400);
  });

  test.each([
    ["an answer past its room", {}, "Tell a long story.", "truncated"],
    ["a prompt past the context", {}, "One more word. ".repeat(2000), "context_too_long"],
    ["a wrong key", { apiKey: "wrong" }, "Hello.", "misconfigured"],
  ])("%s is told apart", async (_name, fields, text, status) => {
    expect(await sendText({ protocol, ...fields }, text)).toMatchObject({ status });
  });

  test("a prompt that the cache served is not taken for one that was cut", async () => {
    const text = "const total = price * count;\n".repeat(20);
    await sendText({ protocol }, text, { maxOutputTokens: 1 });
    const { tokens } = await sendText({ protocol }, text, { maxOutputTokens: 1 });

    expect(tokens.cachedTokens).toBeGreaterThan(100);
    expect(wasCutToFit({ system: "", messages: [{ text }] }, tokens.inputTokens)).toBe(false);
  });
});

test("the server decodes by a review's schema, whatever the prompt says", async () => {
  const prompt = { schema: reviewSchema(), maxOutputTokens: 12 };
  const { text } = await sendText({ protocol: "openai" }, "What is the capital of France?", prompt);
  expect(text).toMatch(/^\s*(?:```json\s*)?\{\s*(?:"analysis"|"answers"|"tools"|\})/);
});
