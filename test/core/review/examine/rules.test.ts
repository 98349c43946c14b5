import { describe, expect, test, vi } from "vitest";
import { ruleLimits } from "../../../../core/platform/limits.ts";
import { admit } from "../../../../core/review/examine/admission/admit.ts";
import { candidate } from "../../../../core/review/examine/admission/candidate.ts";
import { triageByCapture } from "../../../../core/review/examine/admission/triage.ts";
import { blocksOf, render } from "../../../../core/review/examine/prompts/blocks.ts";
import { splitBlocks } from "../../../../core/review/examine/prompts/split.ts";
import { abridgeRules } from "../../../../core/review/examine/rules/abridge.ts";
import { gatherRules, readerOfTexts } from "../../../../core/review/examine/rules/gather.ts";
import { recallMistakes } from "../../../../core/review/examine/rules/mistakes.ts";
import { descriptionOf } from "../../../../core/review/examine/sources/contracts.ts";
import { viewOf } from "../../../../core/review/examine/sources/view.ts";
import { catalogueVersion } from "../../../../core/review/practices/catalogue/catalogue.ts";
import { captureOf, githubToken, lines } from "./capture.ts";

const gather = (files, paths = ["api/a.ts"], ignored) =>
  gatherRules(readerOfTexts(new Map(Object.entries(files))), paths, ignored);
const named = ({ files }) => files.map(({ path, folders }) => `${path} for /${folders.join(" /")}`);
const rule = "Never log a request.\n";
const { practice, definition } = catalogueVersion("follow-team-rules");

describe("gathering", () => {
  test.each([
    [
      "every known name is read, those for reviewers first",
      { "CONTRIBUTING.md": "a b", "CLAUDE.md": "c d", "REVIEW.md": "e f", "README.md": "g h" },
      ["REVIEW.md for /", "CLAUDE.md for /", "CONTRIBUTING.md for /"],
    ],
    [
      "files that are kept aside cover everything",
      {
        ".github/copilot-instructions.md": "a b",
        "docs/contributing.rst": "c d",
        ".claude/CLAUDE.md": "e f",
      },
      [
        ".claude/CLAUDE.md for /",
        ".github/copilot-instructions.md for /",
        "docs/contributing.rst for /",
      ],
    ],
    [
      "a nested file counts only for a change in its folder",
      {
        "api/AGENTS.md": "a b",
        "ap/AGENTS.md": "c d",
        "docs/AGENTS.md": "e f",
        "api/agents.md": "g h",
      },
      ["api/AGENTS.md for /api"],
    ],
    [
      "a link is followed",
      { "CLAUDE.md": "ai/rules.md", "ai/rules.md": rule },
      ["ai/rules.md for /"],
    ],
    [
      "a bare import adds nothing",
      { "CLAUDE.md": "\uFEFF@AGENTS.md\r\n", "AGENTS.md": rule },
      ["AGENTS.md for /"],
    ],
    [
      "an import covers what its importer does, and one in code is none",
      {
        "api/CLAUDE.md": "See @../s_t_y.md, not `@../b.md`.\n\n```\n@../b.md\n```",
        "s_t_y.md": rule,
        "b.md": "a b",
      },
      ["api/CLAUDE.md for /api", "s_t_y.md for /api"],
    ],
    [
      "a copy is shown once, however it was saved",
      {
        "AGENTS.md": rule,
        "CLAUDE.md": "\uFEFFNever log a request.\r\n\r\n",
        "api/AGENTS.md": rule,
      },
      ["AGENTS.md for /"],
    ],
    ["a circle of links ends", { "AGENTS.md": "CLAUDE.md", "CLAUDE.md": "./AGENTS.md" }, []],
    ["nothing outside is read", { "CLAUDE.md": "@../a.md @/a.md @~/a.md", "a.md": rule }, []],
  ])("%s", async (_, files, expected) => {
    const rules = await gather(files);
    expect([named(rules), rules.unread]).toEqual([expected, []]);
  });

  test("what is ignored, undecodable or past the count is named, and credentials are masked", async () => {
    const folders = Array.from({ length: ruleLimits.files }, (_, index) => `f${index + 10}`);
    const nested = folders.map((folder) => [`${folder}/AGENTS.md`, `${folder} ${githubToken}`]);
    const files = { "REVIEW.md": rule, "AGENTS.md": "N\0e\0", ...Object.fromEntries(nested) };
    const rules = await gather(
      files,
      folders.map((folder) => `${folder}/a.ts`),
      (path) => path === "REVIEW.md",
    );

    expect(rules.files[0].text).toBe("f10 [masked:github_token]");
    expect(rules.unread).toEqual([
      { path: "REVIEW.md", reason: "ignored" },
      { path: "AGENTS.md", reason: "undecodable" },
      { path: `${folders.at(-1)}/AGENTS.md`, reason: "rules_left_out" },
    ]);
  });

  test("a link to the AGENTS.md beside it is known by its id, and is not read", async () => {
    const read = vi.fn(async () => rule);
    const entries = [
      { path: "CLAUDE.md", id: "47dc3e3d863cfb5727b87d785d09abf9743c0a72", kind: "link" },
      { path: "AGENTS.md", id: "1", kind: "file" },
    ];
    await gatherRules({ list: async () => ({ entries, unlisted: [] }), read }, ["a.ts"]);
    expect(read.mock.calls).toEqual([["AGENTS.md"]]);
  });

  test("a long file keeps its orders at their lines, and a short one stays whole", async () => {
    const long = `# Set up\n${lines(2000, "step")}# Style\nYou must name units.\n`;
    const rules = abridgeRules(await gather({ "AGENTS.md": rule, "CONTRIBUTING.md": long }), 1000);
    const shown = render(blocksOf({ rules }));

    expect(shown).toContain("\n1 Never log a request.\n");
    expect(shown).toContain("\n2003 You must name units.");
    expect(shown.length).toBeLessThan(1200);
    expect(rules.unread).toEqual([{ path: "CONTRIBUTING.md", reason: "rules_left_out" }]);
  });
});

test.each([
  ["there are none", {}, { admitted: { outcome: "does_not_apply" } }],
  ["none could be read", { "AGENTS.md": "\0" }, { reason: "source_incomplete", shortfall: true }],
])("no model is asked about rules when %s", async (_, files, expected) => {
  const capture = captureOf({ "api/a.ts": "log(request);\n" }, { rules: await gather(files) });
  expect(triageByCapture({ practice, definition }, capture)).toMatchObject(expected);
});

test("every part of a split change is shown the rules", async () => {
  const rules = await gather({ "AGENTS.md": rule });
  const description = descriptionOf("Title", lines(300, "word"));
  const { sources } = captureOf({ "api/a.ts": lines(900) }, { rules, description });
  const parts = splitBlocks(blocksOf(sources), 4000);
  expect(parts.length).toBeGreaterThan(2);
  expect(parts.filter((part) => !render(part).includes(rule.trim()))).toEqual([]);
});

describe("admission", async () => {
  const base = `# Rules\n\n---\n${rule}`;
  const change = {
    "api/a.ts": "log(request);\n",
    "web/b.ts": "fetch(url);\n",
    "AGENTS.md": [base, `Always log.\n${base}`],
  };
  const rules = await gather({ "AGENTS.md": base, "api/AGENTS.md": "Never fetch here.\n" });
  const view = viewOf(definition, captureOf(change, { rules }), "model");
  const judged = (citations, fields) =>
    admit(
      candidate.parse({
        outcome: "not_met",
        problems: [{ message: "Broken.", citations, ...fields }],
      }),
      {
        practice,
        worstSeverity: "major",
        reader: "model",
        view,
        searches: [],
        checkoutFiles: new Map(),
      },
    );
  const code = { path: "api/a.ts", quote: "log(request);" };
  const cited = (quote, path = "AGENTS.md") => ({ source: "rules", path, quote });

  test("the code comes first, and the rule is at its line in the base", () => {
    const [problem] = judged([{ ...cited(rule), startLine: 5 }, code]).problems;
    expect(problem.citations).toMatchObject([
      { source: "diff", path: "api/a.ts" },
      { source: "rules", path: "AGENTS.md", startLine: 4, quote: rule.trim() },
    ]);
  });

  test.each([
    ["no rule", [code], "rule_not_quoted"],
    ["a line that says nothing", [code, cited("---")], "rule_not_quoted"],
    ["an invented rule", [code, cited("Never log anything.")], "quote_not_found"],
    ["a rule that the change adds", [code, cited("Always log.")], "quote_not_found"],
    ["the same, as the diff has it", [code, { quote: "Always log." }], "rule_not_quoted"],
    [
      "another folder's rule",
      [{ quote: "fetch(url);" }, cited("Never fetch", "api/AGENTS.md")],
      "rule_out_of_reach",
    ],
  ])("a problem with %s is refused", (_, citations, reason) => {
    expect(judged(citations).reason).toBe(reason);
  });

  test("a rule alone is no problem, even as a duty", () => {
    expect(judged([cited(rule)], { duty: "Keep to the rule." })).toHaveProperty("reason");
  });
});

test("a prompt recalls a few mistakes of its own practices, the nearest first", () => {
  const wrong = (reason, fields) => {
    const far = {
      practice: "p",
      path: `far/${reason}.ts`,
      quote: "other()",
      claim: "x".repeat(999),
    };
    return { ...far, reason, by: null, at: 0, ...fields };
  };
  const corrections = [
    ...Array.from({ length: 20 }, (_, at) => wrong(`at ${at}`, { at })),
    wrong("folder", { path: "api/b.ts" }),
    wrong("file", { path: "api/a.ts" }),
    wrong("file again", { path: "api/a.ts" }),
    wrong("code", { quote: "log(request)" }),
    wrong("unasked", { quote: "log(request)", practice: "q" }),
    wrong("own", { quote: "log(request)", by: { id: "7", login: "Ann", stranger: false } }),
  ];
  const record = { author: { id: "supplied:ann", login: "ann", bot: false } };
  const capture = captureOf({ "api/a.ts": "log(request);\n" }, { record });

  const recalled = [...recallMistakes(corrections, ["p"], capture).values()].flat();
  expect(recalled.map(({ reason }) => reason).slice(0, 4)).toEqual([
    "code",
    "file",
    "folder",
    "at 19",
  ]);
  expect(recalled).toHaveLength(ruleLimits.corrections);
  expect(recalled[0].claim.length).toBeLessThan(250);
});
