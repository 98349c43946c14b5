import { expect, test } from "vitest";
import { answerReviews, isRefuting, refuteClaims } from "../../../support/answers.ts";
import { reviewing } from "./setup.ts";

const opened = {
  "src/price.ts": "export function priceOf(item) {\n  return item.cents;\n}\n",
  "src/cart.ts":
    'import { priceOf } from "./price.ts";\nexport const total = (item) => priceOf(item);\n',
  "src/bad.ts": "eval(input);\nconst harmless = 1;\n",
  "src/other.ts": "export const answer = 42;\n",
};

/** Each `push` gives the review, and the files whose patches its finding calls were shown. */
async function pushing(found, practices = { p: {} }) {
  const { review, model } = await reviewing(practices, answerReviews({ p: found }));
  const push = async (files, fields) => {
    model.requests.length = 0;
    const { of } = await review(files, fields);
    const prompts = model.requests.filter((each) => !isRefuting(each)).map(({ prompt }) => prompt);
    const shown = [...prompts.join("\n").matchAll(/^## diff \{"path":"(.*?)"/gm)];
    return { ...of.p, shown: shown.map(([, path]) => path).sort(), calls: model.requests.length };
  };
  return { model, push };
}

test("a push pays for the files that it changed and those that depend on them", async () => {
  const { model, push } = await pushing([
    { quote: "eval(input);" },
    { quote: "const harmless = 1;" },
  ]);
  const against = { reason: "It is a constant.", quote: "harmless = 1" };
  model.set({ refute: refuteClaims(({ message }) => message.includes("harmless") && against) });
  const first = await push(opened);

  const second = { ...opened, "src/price.ts": opened["src/price.ts"].replace("cents", "euros") };
  expect(await push(second)).toMatchObject({
    shown: ["src/cart.ts", "src/price.ts"],
    calls: 1,
    outcome: "not_met",
    problems: [{ identity: first.problems[0].identity, lineage: "unchanged" }],
    refuted: [{ reason: against.reason }],
    coverage: { complete: true, filesRead: 4 },
  });

  const { "src/other.ts": _dropped, ...third } = second;
  expect(await push(third)).toMatchObject({ calls: 0, outcome: "not_met" });

  expect(await push({ ...third, "src/bad.ts": "parse(input);\n" })).toMatchObject({
    shown: ["src/bad.ts"],
    outcome: "met",
    absentProblems: [{ identity: first.problems[0].identity }],
  });
});

test.each([
  ["calls something missing", [{ quote: "eval(input);", duty: "Add a test." }]],
  [
    "quotes the pushed file",
    {
      outcome: "not_met",
      problems: [
        {
          message: "They clash.",
          citations: [{ quote: "eval(input);" }, { quote: "const answer" }],
        },
      ],
    },
  ],
])("a problem that %s is asked about again", async (_how, found) => {
  const { push } = await pushing(found);
  await push(opened);
  const { shown } = await push({ ...opened, "src/other.ts": "export const answer = 43;\n" });
  expect(shown).toEqual(["src/bad.ts", "src/other.ts"]);
});

test("nothing is carried over from an answer that was not settled, or past an edit of another source", async () => {
  const reads = { diff: "required", description: "required" };
  const { model, push } = await pushing(
    [{ quote: "eval(input);" }, { quote: "const harmless = 1;" }],
    { p: { reads } },
  );
  const edited = (number) => ({ ...opened, "src/other.ts": `export const answer = ${number};\n` });
  model.set({ refute: () => ({ json: { answers: [{ claim: 1, verdict: "holds" }] } }) });
  await push(opened);

  model.set({ refute: refuteClaims() });
  expect((await push(edited(1))).shown).toHaveLength(4);
  expect((await push(edited(2))).shown).toHaveLength(1);
  expect((await push(edited(3), { title: "Another title" })).shown).toHaveLength(4);
});
