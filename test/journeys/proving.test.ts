import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, newMachine, newRemote } from "../cli/ledger/rig.ts";
import { newBoard } from "../workers/ledger/board.ts";

const suiteOf = (...tests) =>
  [
    'import assert from "node:assert";',
    'import { test } from "node:test";',
    'import { price } from "./price.js";',
    ...tests.map(
      ([name, count, total]) => `test("${name}", () => assert.equal(price(${count}), ${total}));`,
    ),
    "",
  ].join("\n");
const single = ["one costs ten", 1, 10];
const shop = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "price.js": "export function price(count) {\n  return count * 10;\n}\n",
  "price.test.js": suiteOf(single),
};
const discounted = shop["price.js"].replace("{\n", "{\n  if (count > 10) return count * 9;\n");

/** An agent that runs the next of its scripts each time it is started, and keeps each brief. */
async function shopWith(fields, scripts, files = {}) {
  const [board, remote] = [await newBoard(), newRemote(shop)];
  const machine = newMachine(board, remote);
  const given = { ...files, ...Object.fromEntries(scripts.map((text, at) => [`run-${at}`, text])) };
  for (const [name, text] of Object.entries({ "price.js": discounted, ...given }))
    writeFileSync(join(machine.notes, name), text);

  const agent = 'n=$(ls "$NOTES" | grep -c ^brief-); cat > "$NOTES/brief-$n"; . "$NOTES/run-$n"';
  const run = (...args) => machine.run(agent, ["--once", ...args]);
  return { board, remote, machine, run, asked: await board.approved(fields) };
}

const bulk = { criteria: [{ text: "Eleven cost less.", check: "bulk" }] };
const spends = (tokens) => `echo '{"type":"usage","tokens":${tokens},"spendUsd":1}'`;

test("findings go back to the agent until none is left, and only the mended work is pushed", async () => {
  const { board, remote, machine, run, asked } = await shopWith(
    { criteria: [...bulk.criteria, { text: "Ten do not." }] },
    [
      `cp "$NOTES/price.js" .; cp "$NOTES/weak" price.test.js; echo 'debugger;' > scratch.js
      git add .; git commit -qm Draft; assay attempt offer 2 "one costs ten"
      assay requirement show REQ-1 > "$NOTES/shown"; assay finish --claim tests_pass; ${spends(100)}`,
      `git reset -q origin/HEAD; echo scratch.js > .gitignore; cp "$NOTES/good" price.test.js
      assay attempt offer 2 edge; echo $ASSAY_SPEND_USD > "$NOTES/left"
      assay finish --claim implemented; ${spends(50)}`,
    ],
    {
      weak: suiteOf(single, ["bulks", 20, 180]),
      good: suiteOf(single, ["bulk", 11, 99], ["edge", 10, "price(11) + 1"]),
    },
  );
  const { exitCode, stdout } = await run();
  expect(exitCode, stdout).toBe(0);

  expect(machine.note("brief-0")).toMatch(/Run the tests: node --test.*assay prove --check bulk/s);
  expect(machine.note("shown")).toContain("for criterion 2, by the agent: one costs ten");
  const again = machine.note("brief-1");
  expect(again).toContain("| scratch.js:1:");
  expect(again).toMatch(/"bulk": No test of that name.*Nearest: .*bulks/);
  expect(again).toContain('"one costs ten": It passes without the change too.');
  expect(again).toMatch(/price.js:2:.*count >= 10/s);
  expect([machine.note("brief-2"), machine.note("left")], stdout).toEqual([null, "4"]);

  const { attempt, door } = await board.read(asked);
  expect(attempt).toMatchObject({ declaredTokens: 150, claims: [{ kind: "implemented" }] });
  expect(git(remote, "log", "--format=%s", "--name-only", `main..${attempt.head}`)).toBe(
    "Ask 1\n\n.gitignore\nprice.js\nprice.test.js",
  );
  expect(door.evidence).toEqual([]);
});

test.each([
  ["after its rounds", ["echo 1 > a.md", "echo 2 > a.md"], ["--prove-rounds", "1"], {}, 2],
  ["when the agent changes nothing more", ["echo 1 > a.md", ":"], [], {}, 2],
  ["with no room in the envelope", [`echo 1 > a.md; ${spends(60)}`], [], { tokens: 100 }, 1],
])("the runner pushes in spite of findings %s", async (_, scripts, args, envelope, starts) => {
  const { board, machine, run, asked } = await shopWith({ ...bulk, envelope }, scripts);
  await run(...args);
  expect((await board.read(asked)).attempt.status).toBe("completed");
  expect(machine.note(`brief-${starts - 1}`)).toBeTruthy();
  expect(machine.note(`brief-${starts}`)).toBeNull();
});

test("a test that is offered for a change to documents alone costs no round", async () => {
  const { board, machine, run, asked } = await shopWith({ criteria: [{ text: "It is told." }] }, [
    'echo Prices. > a.md; assay attempt offer 1 "one costs ten" && touch "$NOTES/offered"',
  ]);
  await run();
  expect((await board.read(asked)).attempt.status).toBe("completed");
  expect([machine.note("offered"), machine.note("brief-1")]).toEqual(["", null]);
});

test("a round that fails costs the finished work nothing, and a retry is told what is there", async () => {
  const { board, remote, machine, run, asked } = await shopWith(bulk, [
    'echo whole > a.md; assay finish --claim implemented; ln -sf "$HOME/gone" "$ASSAY_PROMPT_FILE"',
    'cp "$ASSAY_PROMPT_FILE" "$NOTES/file"; echo half > a.md; exit 3',
    ":",
  ]);
  const { stdout } = await run();
  const { attempt } = await board.read(asked);
  expect(attempt).toMatchObject({ status: "completed", claims: [{ kind: "implemented" }] });
  expect(machine.note("file")).toBe(machine.note("brief-1"));
  expect(git(remote, "show", `${attempt.branch}:a.md`)).toBe("whole");
  expect(git(machine.clone, "show", `${/refs\S+-mending/.exec(stdout)[0]}:a.md`)).toBe("half");

  await board.judge(asked, "refuse");
  await board.move(asked, "retry", { reason: "Again." });
  await run("--test", "make check");
  expect(machine.note("brief-2")).toMatch(/tests: make check.*already there.*Ask 1\n\| a.md \| 1/s);
});
