import { expect, test } from "vitest";
import { dagOf } from "../../../core/ledger/packets/dag.ts";

const dag = (body) => dagOf({ title: "The ask", body });
const order = (body) => dag(body).map(({ id }) => id);

test("steps follow what they depend on, and otherwise keep their order", () => {
  expect(order("- [ ] a (depends on 3)\n- [x] b\n- [ ] c, depends on #2\n- [ ] d")).toEqual([
    "2",
    "3",
    "1",
    "4",
  ]);
  expect(order("## TASKS\n* T1: a\n  * Depends on: T2 and T3\n* T2: b\n* T3: c")).toEqual([
    "T2",
    "T3",
    "T1",
  ]);
  expect(order('- [ ] Ship (depends on "Build and test")\n- [ ] Build and test')).toEqual([
    "2",
    "1",
  ]);
});

test("prose about depending is not a note", () => {
  expect(dag("- [ ] Remove code that depends on lodash")).toMatchObject([
    { title: "Remove code that depends on lodash", dependsOn: [] },
  ]);
});

test("a cycle, and a step that does not exist, are errors that name them", () => {
  const cycle = dag("- [ ] z (depends on 2)\n- [ ] a (depends on 3)\n- [ ] b (depends on 2)");
  expect(cycle.detail).toContain("2 (a) → 3 (b) → 2 (a)");
  expect(dag("- [ ] a (depends on 7)").detail).toContain('"7"');
});

test("an artifact goes to the step that names it, and the rest to the last step", () => {
  const [first, last] = dag(
    "- [ ] Write `src/a.ts`\n- [ ] Tidy src/a.tsx\n\n## Files Created\n- `src/a.ts`\n- src/b.ts - new\n\n## tests\n- [ ] test/a.ts",
  );
  expect(first.artifacts).toEqual([{ path: "src/a.ts", kind: "file" }]);
  expect(last.artifacts).toEqual([
    { path: "src/b.ts", kind: "file" },
    { path: "test/a.ts", kind: "test" },
  ]);
  expect(dag("## Tests\n- a.test.ts")).toMatchObject([
    { title: "The ask", artifacts: [{ path: "a.test.ts" }] },
  ]);
});
