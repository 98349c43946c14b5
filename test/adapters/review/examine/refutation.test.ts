import { expect, onTestFinished, test } from "vitest";
import { sourceFrom, tryHere } from "../../../../cli/review/examine/host.ts";
import { localModel } from "../../../../cli/review/examine/model.ts";
import { catalogue } from "../../../../core/review/practices/catalogue/catalogue.ts";
import { patchOf } from "../../../core/review/examine/capture.ts";
import { startModelServer } from "../../../servers/model.ts";
import {
  answerReviews,
  claimsAsked,
  isRefuting,
  practicesAsked,
  refuteClaims,
} from "../../../support/answers.ts";

const defaults = catalogue()
  .filter(({ startsOn, version }) => startsOn && version.definition.kinds.includes("commit_range"))
  .map(({ version }) => version);

const source =
  "def connect(port, hosts):\n    if not hosts:\n        return None\n    first = hosts[0]\n    return dial(first, port + 1)\n";
const defect = { trigger: "A port of None", effect: "TypeError" };
const real = { ...defect, quote: "return dial(first, port + 1)", message: "It adds to None." };
const wrong = { ...defect, quote: "first = hosts[0]", message: "The list may be empty." };
const guard = { reason: "An empty list has returned already.", quote: "if not hosts:" };
const refutesWrong = refuteClaims(({ message }) => message === wrong.message && guard);

/** Reviews a change under the default practices. */
async function review(found, refute = refuteClaims(), files = { "net.py": source }) {
  const model = await startModelServer({ answer: answerReviews(found), refute, apiKey: "" });
  onTestFinished(model.stop);
  const trial = await tryHere(
    {
      record: { kind: "commit_range", title: "Dial the next port" },
      sources: {
        diff: sourceFrom("diff", patchOf(files)),
        description: sourceFrom("description", ""),
      },
    },
    defaults,
    { model: await localModel({ ASSAY_MODEL_BASE_URL: model.url, ASSAY_MODEL_NAME: "m" }) },
  );
  const of = (slug) => {
    const named = ({ practice }) => practice === slug;
    return { ...trial.practices.find(named), ...trial.observations.find(named) };
  };
  return { model, of, defects: of("no-defects") };
}

test("a refuted claim is recorded with its reason and evidence, and only the others are said", async () => {
  const { defects, model } = await review({ "no-defects": [wrong, real] }, refutesWrong);
  expect(defects).toMatchObject({
    outcome: "not_met",
    problems: [{ message: real.message, ...defect }],
    refuted: [
      {
        message: wrong.message,
        reason: guard.reason,
        evidence: [{ path: "net.py", startLine: 2 }],
      },
    ],
    coverage: { complete: true },
  });
  expect(model.requests.map(isRefuting)).toEqual([false, true]);
  expect(model.requests[1].prompt).toContain("2+    if not hosts:");
});

test("a practice whose only claim is refuted is met", async () => {
  const { defects } = await review({ "no-defects": [wrong] }, refutesWrong);
  expect(defects).toMatchObject({ outcome: "met", summary: "Refuted, and so not said: 1 claim." });
});

test("a model's fix for a file that the change adds is kept", async () => {
  const fix = "    return dial(first, (port or 0) + 1)";
  const { defects } = await review({ "no-defects": [{ ...real, fix }] });
  expect(defects.problems).toMatchObject([{ fix }]);
});

test("clean work takes one call", async () => {
  const { model } = await review({});
  expect(model.requests.map(practicesAsked)).toEqual([
    expect.arrayContaining([
      "no-defects",
      "no-vulnerabilities",
      "no-wasted-work",
      "no-leftover-debugging",
      "description-matches-change",
    ]),
  ]);
});

const saying =
  (...answers) =>
  () => ({ json: { answers } });

test.each([
  ["is refused", () => ({ refuse: 400 })],
  ["is cut off", () => ({ text: '{"answers":[', finish: "length" })],
  ["is prose", () => "It looks right."],
  ["names another claim", saying({ claim: 7, verdict: "holds" })],
  ["says both", saying({ claim: 1, verdict: "holds" }, { claim: 1, verdict: "refuted" })],
  ["invents its evidence", refuteClaims(() => ({ ...guard, quote: "assert port" }))],
  ["quotes punctuation", refuteClaims(() => ({ ...guard, quote: "):" }))],
])(
  "if the refutation %s, the claim is not said and the work is not clean",
  async (_how, refute) => {
    const { defects } = await review({ "no-defects": [real] }, refute);
    expect(defects).toMatchObject({ status: "withheld", reason: "refutation_failed" });
  },
);

test.each([
  [{ verdict: "Confirmed" }, "not_met"],
  [{ verdict: "REFUTED", reason: guard.reason, citation: guard.quote }, "could_not_determine"],
])("beside a claim with no verdict, %j ends as %s and incomplete", async (ruling, outcome) => {
  const { defects } = await review(
    { "no-defects": [wrong, real] },
    saying({ claim: "#1", ...ruling }),
  );
  expect(defects).toMatchObject({ outcome, coverage: { complete: false } });
  expect(defects.problems.map(({ message }) => message)).not.toContain(real.message);
});

test.each([{ trigger: undefined }, { effect: "x" }])(
  "a defect with %j is refused",
  async (spoilt) => {
    const { defects } = await review({ "no-defects": [{ ...real, ...spoilt }] });
    expect(defects.reason).toBe("trigger_missing");
  },
);

test("a practice may not cite what only another in its call reads", async () => {
  const title = [{ ...defect, quote: "Dial the next port" }];
  const { of } = await review({ "no-defects": title, "description-matches-change": title });
  expect([of("no-defects").reason, of("description-matches-change").outcome]).toEqual([
    "quote_not_found",
    "not_met",
  ]);
});

test("a large change is read in even parts, each line once, and each part's claims are refuted together", async () => {
  const body = (name) => Array.from({ length: 100 }, (_, at) => `${name}_${at} = 1\n`).join("");
  const names = [..."abcdefghi"];
  const files = Object.fromEntries(names.map((name) => [`${name}.py`, body(name)]));
  const found = { "no-defects": names.map((name) => ({ ...defect, quote: `${name}_7 = 1` })) };
  const { model, defects } = await review(found, undefined, files);

  const finding = model.requests.filter((request) => !isRefuting(request));
  expect(finding.map(({ prompt }) => prompt.match(/^\d+\+/gm).length)).toEqual([300, 300, 300]);
  expect(model.requests.filter(isRefuting).map((each) => claimsAsked(each).length)).toEqual([
    3, 3, 3,
  ]);
  expect(defects.problems).toHaveLength(9);
});
