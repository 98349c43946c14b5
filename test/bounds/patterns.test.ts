import { hash } from "node:crypto";
import { appendFileSync, globSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parseSync, Visitor } from "oxc-parser";
import pLimit from "p-limit";
import { check } from "recheck";
import { expect, test } from "vitest";
import { root } from "../../cli/platform/launch/build.js";
import { cpuMs } from "./cpu.ts";

/** On this much text a linear pattern takes a millisecond, and a quadratic one many seconds. */
const longText = 200_000;
const allowedMs = 1000;

/** Files whose patterns only ever meet short text, with its greatest length. */
const shortText = [
  // The user's own arguments and commands, on their own machine.
  [
    /^cli\/(?:operations\/deploy\/deploy|models\/verbs|platform\/git|review\/examine\/git)\.ts$/,
    4096,
  ],
  // These pass over longer lines.
  [/^core\/review\/practices\/catalogue\/reading\/code\.ts$/, 500],
  [/^core\/proof\/reports\/breakage\.ts$/, 1000],
];

/** Calls that make a file build the patterns that it does not build as it loads. */
const builders = {
  "core/review/examine/admission/citations.ts": ({ locate }) =>
    locate(
      { path: "a", quote: " (a+)+  b" },
      { reads: ["checkout"], sources: {} },
      new Map([["a", "(a+)+ b".padEnd(5000, "c")]]),
    ),
  "core/review/examine/checkouts/checkout.ts": ({ HitList }) => new HitList("(a+)+$"),
  "core/review/examine/prompts/blocks.ts": ({ numberedText }) => numberedText("a".repeat(5000)),
};

function patternsIn(file) {
  const found = { literals: [], builds: false };
  const { program, errors } = parseSync(file, readFileSync(join(root, file), "utf8"));
  expect(errors, file).toEqual([]);
  const noteCall = ({ callee }) => {
    found.builds ||= callee.name === "RegExp";
  };
  new Visitor({
    Literal: ({ regex }) => regex && found.literals.push({ file, ...regex }),
    NewExpression: noteCall,
    CallExpression: noteCall,
  }).visit(program);
  return found;
}

/** What these files pass to `RegExp`, seen by running them. */
async function builtBy(files) {
  const built = [];
  const real = RegExp;
  const note = (made) => {
    const caller = new Error().stack.split("\n")[3];
    const file = files.find((each) => caller.includes(join(root, each)));
    if (file) built.push({ file, pattern: made.source, flags: made.flags });
    return made;
  };
  globalThis.RegExp = new Proxy(real, {
    construct: (_, values) => note(new real(...values)),
    apply: (_, __, values) => note(real(...values)),
  });
  try {
    for (const file of files) {
      const module = await import(join(root, file));
      await builders[file]?.(module);
    }
  } finally {
    globalThis.RegExp = real;
  }
  return built;
}

function longestTextIn(file) {
  return shortText.find(([files]) => files.test(file))?.[1] ?? longText;
}

/**
 * Checking every pattern takes minutes, so those that passed are remembered, and any other is
 * checked. ASSAY_TEST_REMEMBER=1 rewrites the list. To check them all again, empty it.
 */
const passedPath = join(root, "test/bounds/passed-patterns.txt");
const checker = JSON.parse(readFileSync(join(root, "package.json"))).devDependencies.recheck;

function digestOf({ file, pattern, flags }) {
  return hash("sha256", JSON.stringify([checker, pattern, flags, longestTextIn(file)])).slice(
    0,
    16,
  );
}

function attackOf({ pumps, suffix }, length) {
  const times = Math.floor(length / pumps.reduce((sum, { pump }) => sum + pump.length, 0));
  return pumps.map(({ prefix, pump }) => prefix + pump.repeat(times)).join("") + suffix;
}

/** recheck finds the attack. It is then run, since a bounded repeat can pass for an unbounded one. */
async function faultOf({ file, pattern, flags }) {
  // recheck does not know the flag `d`, which changes only what a match reports.
  const known = flags.replace("d", "");
  let found = await check(pattern, known, { timeout: 4000, randomSeed: 1 });
  if (found.status === "unknown") {
    // The default seeder builds an automaton too, which never ends for a long list of alternatives.
    found = await check(pattern, known, {
      checker: "fuzz",
      seeder: "dynamic",
      timeout: 120_000,
      randomSeed: 1,
    });
  }
  if (found.status === "safe") return null;
  const named = `${file}: /${pattern.slice(0, 200)}/${flags}`;
  if (found.status === "unknown") return `${named} could not be checked: ${found.error.kind}`;

  const attack = attackOf(found.attack, longestTextIn(file));
  const spentMs = cpuMs(() => new RegExp(pattern, flags).exec(attack), 4 * allowedMs);
  return spentMs > allowedMs
    ? `${named} is ${found.complexity.summary} on ${found.attack.pattern}`
    : null;
}

test.each([
  ["exponential", /^(?:#.*\s+)*SF:/],
  ["quadratic", /\/+$/],
])("a pattern that is %s is caught", async (_, { source, flags }) => {
  expect(await faultOf({ file: "example.ts", pattern: source, flags })).toContain("example.ts");
});

test("no pattern in the source can be made to backtrack without bound", {
  timeout: 900_000,
}, async () => {
  const sources = globSync(
    join(root, "{core,adapters,durable-objects,workers,cli}/**/*.{ts,tsx,js}"),
  );
  const files = new Map(
    sources.map((path) => relative(root, path)).map((file) => [file, patternsIn(file)]),
  );
  const building = [...files.keys()].filter((file) => files.get(file).builds);
  const built = await builtBy(building);
  const unseen = building.filter((file) => !built.some((each) => each.file === file));
  expect.soft(unseen, "add a call to `builders` that makes each build its patterns").toEqual([]);

  // With no repeat a pattern has nothing to backtrack into.
  const patterns = [...[...files.values()].flatMap(({ literals }) => literals), ...built].filter(
    ({ pattern }) => /[*+{]/.test(pattern),
  );
  expect(patterns.length).toBeGreaterThan(200);
  const passedBefore = new Set(readFileSync(passedPath, "utf8").split("\n"));
  const remember = Boolean(process.env.ASSAY_TEST_REMEMBER);
  if (remember) writeFileSync(passedPath, "");
  const faults = await pLimit(2).map(patterns, async (each) => {
    const fault = passedBefore.has(digestOf(each)) ? null : await faultOf(each);
    if (remember && !fault) appendFileSync(passedPath, `${digestOf(each)}\n`);
    if (fault) console.error(fault);
    return fault;
  });
  expect(faults.filter(Boolean)).toEqual([]);
});
