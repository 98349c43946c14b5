import { Context } from "../../adapters/review/examine/examination/context.ts";
import { blocksOf, sizeOf } from "../../core/review/examine/prompts/blocks.ts";

// Run with a small heap: 60 changed files in a checkout where every file is alike.

const each = (count, line) => Array.from({ length: count }, (_, at) => line(at)).join("");
const texts = {
  "every name is declared and used everywhere": () =>
    `package p\n${each(600, (at) => `func f${at}() { f${(at + 1) % 600}() }\n`)}`,
  "no name is used twice": (file) =>
    `package p\nfunc f0() {\n${each(250, (line) => `f0(${each(100, (at) => `n${file}x${line * 100 + at},`)})\n`)}}\n`.slice(
      0,
      250_000,
    ),
  "the lines are empty": () => `package p\nfunc f0() { f0() }\n${"\n".repeat(40_000)}`,
};
const [shape] = process.argv.slice(2);
const textOf = texts[shape];

const files = Array.from({ length: 60 }, (_, index) => {
  const text = index < 8 || shape !== "no name is used twice" ? textOf(index) : null;
  const lines = textOf(index)
    .split("\n", 3)
    .map((text, at) => structuredClone({ kind: "added", text, oldLine: null, newLine: at + 1 }));
  const path = `changed${index}.go`;
  return {
    path,
    oldPath: path,
    status: "modified",
    additions: 3,
    deletions: 0,
    hunks: [{ lines }],
    text,
  };
});
const checkout = {
  listFiles: async () => Array.from({ length: 50_000 }, (_, index) => `file${index}.go`),
  readFile: async () => null,
  async *written(paths) {
    const text = textOf(99);
    for (const path of paths) yield { path, text };
  },
};

const sources = { diff: { files, listedAll: true } };
const context = new Context(
  { projectId: null, checkout: async () => checkout },
  { sources, checkout: {} },
);
const blocks = blocksOf(sources);
const before = process.threadCpuUsage();
const shown = await context.around(blocks, Infinity);
const cpuMs = process.threadCpuUsage(before).user / 1000;
console.log(JSON.stringify({ added: sizeOf(shown) - sizeOf(blocks), cpuMs }));
