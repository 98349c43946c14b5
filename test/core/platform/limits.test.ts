import { expect, test } from "vitest";
import { linesOf } from "../../../core/platform/diffs/diff.ts";
import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";

const plain = (path, lines) =>
  `--- /dev/null\n+++ b/${path}\n@@ -0,0 +1,${lines} @@\n${"+1\n".repeat(lines)}`;
const fromGit = (path, lines) =>
  `diff --git a/${path} b/${path}\nnew file mode 100644\n${plain(path, lines)}`;

test.each([
  ["git diff", fromGit],
  ["diff -u", plain],
])("of too many lines from %s, the longest files are named as unread", (_, added) => {
  const tables = Array.from({ length: 30 }, (_, at) => added(`data/${at}.csv`, 10_000));
  const { files } = parseUnifiedDiff(
    [added("huge.csv", 600_000), ...tables, added("z.ts", 3)].join(""),
  );

  expect(files).toHaveLength(32);
  expect(files[0]).toMatchObject({ status: "added", unread: "too_large", additions: 600_000 });
  expect(files.filter(({ unread }) => unread === "too_large")).toHaveLength(12);
  expect(linesOf(files.at(-1))).toHaveLength(3);
});

test("damage is placed by its line in the whole diff", () => {
  const damaged = fromGit("b", 2).replace("+1\n+1", "+1\n?");
  expect(parseUnifiedDiff(fromGit("a", 100) + damaged).malformed).toMatch(/near line 11\d$/);
});
