import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { packFiles, StoredCheckout } from "../../../../adapters/review/examine/checkouts/stored.ts";
import {
  Context,
  dependenciesAmong,
} from "../../../../adapters/review/examine/examination/context.ts";
import { Setback } from "../../../../adapters/review/examine/examination/setback.ts";
import { contextLimits } from "../../../../core/platform/limits.ts";
import { atOnce } from "../../../../core/platform/steps.ts";
import { outlining } from "../../../../core/platform/syntax/outline.ts";
import { ignoring } from "../../../../core/review/examine/checkouts/manifest.ts";
import { blocksOf, render, sizeOf } from "../../../../core/review/examine/prompts/blocks.ts";
import { useTool } from "../../../../core/review/examine/prompts/tools.ts";
import { diffOf, githubToken, lines } from "./capture.ts";

const headOf = (files) =>
  Object.entries(files).map(([path, text]) => [path, Array.isArray(text) ? text[1] : text]);

async function checkoutOf(files, ignored = []) {
  const packs = [];
  const entries = headOf(files).map(([path, text]) => ({ path, bytes: Buffer.from(text) }));
  const manifest = await packFiles(entries, async (pack) => String(packs.push(pack) - 1));
  return new StoredCheckout(ignoring(manifest, ignored), async (name) => packs[name]);
}

function changeOf(changed, whole = true) {
  const texts = new Map(headOf(changed));
  const diff = diffOf(changed);
  const files = diff.files.map((file) => ({ ...file, text: whole ? texts.get(file.path) : null }));
  return { ...diff, files };
}

async function contextOf(changed, others = {}, { ignored, whole, checkout } = {}) {
  const diff = changeOf(changed, whole);
  const host = {
    projectId: null,
    checkout: checkout ?? (() => checkoutOf({ ...changed, ...others }, ignored)),
  };
  return {
    context: new Context(host, { sources: { diff }, checkout: {} }),
    blocks: blocksOf({ diff }),
  };
}

async function shown(changed, others, options = {}) {
  const { context, blocks } = await contextOf(changed, others, options);
  return render(await context.around(blocks, options.room ?? 96_000));
}

/** Too long to be shown whole, so that what is shown was chosen. */
const padding = (comment) => lines(700, `${comment} padding to fill the file`);
const steps = (comment) => lines(30, `  ${comment} step`);
const edit = (text) => [text.replace("NOW", "0"), text.replace("NOW", "rate(1)")];

const languages = {
  TypeScript: {
    changed: {
      "src/price.ts": `import { rate } from "./rates.ts";\n${padding("//")}\nexport const total = (basket) => {\n${steps("//")}  return NOW;\n${steps("//")}}; // end\n`,
    },
    "src/rates.ts":
      "export function rate(n) { return 'wanted'; }\n\nexport function other() { return 'unwanted'; }\n",
    "src/cart.tsx": `import { total } from "./price";\nexport const Cart = () => <b id="caller">{total(1)}</b>;\n`,
    "src/stars.ts":
      "export function rate(n) { return 'unwanted'; }\nconst total = 1;\nlog(total, 'unwanted');\n",
  },
  CommonJS: {
    changed: {
      "price.js": `const { rate } = require("./rates");\n${padding("//")}\nexports.total = function (basket) {\n${steps("//")}  return NOW;\n${steps("//")}}; // end\n`,
    },
    "rates.js": "exports.rate = (n) => 'wanted';\n",
    "cart.js": `const price = require("./price");\nprice.total("caller");\n`,
    "stars.js": "exports.rate = (n) => 'unwanted';\n",
  },
  Python: {
    changed: {
      "shop/price.py": `from shop.rates import rate\n${padding("#")}\ndef total(basket):\n${steps("#")}  n = NOW\n${steps("#")}  return n # end\n`,
    },
    "shop/rates.py": "def rate(n):\n  return 'wanted'\n",
    "shop/cart.py": "from shop import price\n\ndef cart():\n  return price.total('caller')\n",
    "stars/rates.py": "def rate(n):\n  return 'unwanted'\n",
  },
  Go: {
    changed: {
      "price/price.go": `package price\n${padding("//")}\nfunc Total(basket int) int {\n${steps("//")}  return NOW\n${steps("//")}} // end\n`,
    },
    "price/rates.go": `package price\n\nfunc rate(n int) int { return len("wanted") }\n`,
    "cart/cart.go": `package cart\n\nimport "shop/price"\n\nfunc Cart() { price.Total(len("caller")) }\n`,
    "stars/stars.go": `package stars\n\nfunc rate(n int) int { return Total("unwanted") }\n`,
  },
  Rust: {
    changed: {
      "src/price.rs": `use crate::rates::rate;\n${padding("//")}\npub fn total(basket: u8) -> u8 {\n${steps("//")}  NOW\n${steps("//")}} // end\n`,
    },
    "src/rates.rs": `pub fn rate(n: u8) -> &str { "wanted" }\n`,
    "src/cart.rs": `fn cart() { crate::price::total("caller"); }\n`,
    "src/stars.rs": `pub fn rate(n: u8) -> &str { "unwanted" }\n`,
  },
  Java: {
    changed: {
      "shop/Price.java": `class Price {\n${padding("//")}\nstatic int total(int basket) {\n${steps("//")}  return Rates.NOW;\n${steps("//")}} // end\n}\n`,
    },
    "shop/Rates.java": `class Rates {\n  static String rate(int n) { return "wanted"; }\n}\n`,
    "cart/Cart.java": `import shop.Price;\nclass Cart {\n  void sum() { Price.total("caller"); }\n}\n`,
    "stars/Stars.java": `class Stars {\n  static String rate(int n) { return "unwanted"; }\n}\n`,
  },
};

function example(language) {
  const { changed, ...others } = languages[language];
  const [[path, text]] = Object.entries(changed);
  return [{ [path]: edit(text) }, others];
}

describe("a prompt's context", () => {
  test.each(Object.keys(languages))(
    "in %s is the enclosing function, what it uses and its caller, and not their namesakes",
    async (language) => {
      const text = await shown(...example(language));
      for (const wanted of [/total.*basket/i, / end$/m, /["']wanted/, /caller/])
        expect(text).toMatch(wanted);
      expect(text).not.toMatch(/unwanted|padding/);
    },
  );

  test("has the callers of a function that was renamed away", async () => {
    const changed = { "a.py": ["def load():\n  pass\n", "def read():\n  pass\n"] };
    const text = await shown(changed, { "b.py": "from a import load\n\nload()\n" });
    expect(text).toContain('## checkout {"path":"b.py","uses":["load"]}');
  });

  test("is a plain window in a language with no grammar", async () => {
    const before = lines(3000);
    const text = await shown({ "a.rb": [before, before.replace("line 500;", "edited;")] });
    const numbers = text
      .split("\n")
      .slice(1)
      .map((line) => Number.parseInt(line, 10));
    expect([numbers[0], numbers.at(-1), numbers.length]).toEqual([480, 520, 42]);
  });

  test("takes from the checkout a changed file that was not captured whole", async () => {
    expect(await shown(...example("Go"), { whole: false })).toBe(await shown(...example("Go")));
  });

  test("is masked, and has nothing of ignored or generated files", async () => {
    const [changed, others] = example("Python");
    const rates = (text) => ({ ...others, "shop/rates.py": text });
    const masked = await shown(changed, rates(`def rate(n):\n  return "${githubToken}"\n`));
    expect(masked).toMatch(/return "\[masked:/);
    expect(await shown(changed, others, { ignored: ["rates.py"] })).not.toContain("wanted");
    const generated = rates(`# Code generated by x. DO NOT EDIT.\n${others["shop/rates.py"]}`);
    expect(await shown(changed, generated)).not.toContain("'wanted");
  });

  test.each([
    ["is too large", async () => ({ reason: "checkout_too_large", detail: "" })],
    ["meets an outage", () => Promise.reject(new Setback({ cause: "outage", detail: "" }))],
  ])("is the changed files' own if the checkout %s", async (_, checkout) => {
    const text = await shown(...example("Rust"), { checkout });
    expect(text).toContain("pub fn total");
    expect(text).not.toContain("## checkout");
  });

  test("keeps every line of the patch in order, numbers each rightly, and fits its room", async () => {
    const [changed, others] = example("TypeScript");
    const [path, [, base]] = Object.entries(changed)[0];
    const edits = fc.array(fc.tuple(fc.nat(760), fc.nat(3), fc.nat(3)), {
      minLength: 1,
      maxLength: 6,
    });
    const property = fc.asyncProperty(edits, fc.nat(30_000), async (splices, spare) => {
      const head = base.split("\n");
      for (const [at, less, more] of splices)
        head.splice(at, less, ...Array(more + 1).fill("rate(2);"));
      const { context, blocks } = await contextOf({ [path]: [base, head.join("\n")] }, others);
      const widened = await context.around(blocks, sizeOf(blocks) + spare);

      expect(sizeOf(widened) - sizeOf(blocks)).toBeLessThanOrEqual(Math.min(spare, 17_000));
      const patch = blocks[0].lines.filter((line) => line !== "…");
      expect(widened[0].lines.filter((line) => patch.includes(line))).toEqual(patch);
      for (const line of widened[0].lines.filter((line) => /^\d+[ +]/.test(line)))
        expect(line.replace(/^\d+./, "")).toBe(head[Number.parseInt(line, 10) - 1]);
    });
    await fc.assert(property, { numRuns: 20 });
  });
});

describe("a claim's context", () => {
  test("is the code around its lines, and not the file's other changes", async () => {
    const [changed, others] = example("Python");
    changed["shop/price.py"][1] = changed["shop/price.py"][1].replace("file 9;", "elsewhere");
    const { context } = await contextOf(changed, others);
    const text = render(
      await context.aroundClaim([{ path: "shop/price.py", startLine: 734, endLine: 734 }]),
    );
    for (const wanted of ["734+  n = rate(1)", "734-  n = 0", "def total", "'wanted", "caller"])
      expect(text).toContain(wanted);
    expect(text).not.toContain("elsewhere");
  });

  test("has the unchanged code that it cites, and fits its room", async () => {
    const { context } = await contextOf(...example("Python"));
    const places = [734, 2].map((line, index) => ({
      path: ["shop/price.py", "stars/rates.py"][index],
      startLine: line,
      endLine: line,
    }));
    const blocks = await context.aroundClaim(places, 300);
    expect(render(blocks)).toMatch(/n = rate\(1\).*## checkout.*unwanted/s);
    expect(sizeOf(blocks)).toBeLessThanOrEqual(300);
  });
});

test("a changed file depends on those that define what it uses, or use what it changed", async () => {
  const { files } = changeOf({
    "a.py": "from b import rate\nrate()\n",
    "b.py": "def rate():\n  pass\n",
    "c.py": "def rate():\n  pass\n",
  });
  const found = Object.fromEntries(await dependenciesAmong(files));
  expect(found).toEqual({ "a.py": ["b.py"], "b.py": ["a.py"], "c.py": [] });
});

test.each([
  ["the whole change", (blocks) => blocks, true],
  ["part of it", (blocks) => blocks.slice(0, 1), true],
  ["files that only the checkout has whole", (blocks) => blocks, false],
])(
  "after the context of %s, dependencies are those that the capture gives",
  async (_, part, whole) => {
    const changed = {
      "a.py": ["from b import rate\n", "from b import rate\nrate()\n"],
      "b.py": ["def rate():\n  pass\n", "def rate():\n  return 1\n"],
    };
    const { context, blocks } = await contextOf(changed, {}, { whole });
    await context.around(part(blocks), 100_000);
    const expected = await dependenciesAmong(changeOf(changed, whole).files);
    expect(expected[0]).toEqual(["a.py", whole ? ["b.py"] : []]);
    expect(await context.dependencies()).toEqual(expected);
  },
);

test("a text that makes its tokenizer read to the end from every position is given up", async () => {
  const text = "/* ".repeat(contextLimits.fileCharacters / 3);
  expect(atOnce(await outlining("a.java", text))).toBeNull();
});

test.each([
  [{ startLine: 2, endLine: 3 }, ["2 line 2;", "3 line 3;"]],
  [{ startLine: 4, endLine: null }, ["4 line 4;", "5 line 5;"]],
  [{ startLine: 5, endLine: 99 }, ["5 line 5;"]],
  [{ startLine: 6 }, ["The file ends at line 5."]],
  [{ startLine: 3, endLine: 2 }, ["The endLine is before the startLine."]],
])("read_file with %j", async (range, expected) => {
  const checkout = await checkoutOf({ "a.txt": lines(5) });
  expect(await useTool(checkout, { tool: "read_file", path: "a.txt", ...range })).toEqual(expected);
});
