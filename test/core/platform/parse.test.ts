import { chmodSync } from "node:fs";
import { join } from "node:path";
import * as fc from "fast-check";
import { beforeAll, describe, expect, test } from "vitest";
import { diffFromForge } from "../../../core/forges/diff.ts";
import { linesOf, patchIdentity } from "../../../core/platform/diffs/diff.ts";
import { parseUnifiedDiff } from "../../../core/platform/diffs/parse.ts";
import { matchingPaths, skipReason } from "../../../core/platform/diffs/paths.ts";
import { createRepository } from "../../support/git.ts";
import { diffOf, githubToken, lines, patchOf } from "../review/examine/capture.ts";

describe("what git prints", () => {
  const repository = createRepository();
  let text = "";
  const file = (path) => parseUnifiedDiff(text).files.find((each) => each.path === path);

  beforeAll(() => {
    repository.commit("Start", {
      "old name.txt": lines(20),
      "moved.txt": lines(20, "moved"),
      "run.sh": "true\n",
      "a/gone.txt": "bye\n",
    });
    chmodSync(join(repository.folder, "run.sh"), 0o755);
    repository.commit("Change", {
      "old name.txt": null,
      "née name.txt": `first\n${lines(20)}`.replace("line 12;", "twelve;"),
      "moved.txt": null,
      "b/moved.txt": lines(20, "moved"),
      "a/gone.txt": null,
      "logo.png": Buffer.from([0x89, 0x50, 0x4e, 0x47, 0, 1]),
      "notes.txt": Buffer.from("\ufeffhello\n", "utf16le"),
      "bin/tool": Buffer.from([0x7f, 0x45, 0, 1]),
      empty: "",
      "dos.txt": "one\r\ntwo",
    });
    text = repository.git("diff", "-M", "HEAD~");
  });

  test("a rename with an edit has the right path and lines on both sides", () => {
    const renamed = file("née name.txt");
    expect(renamed).toMatchObject({ oldPath: "old name.txt", status: "renamed" });
    expect(linesOf(renamed).filter(({ kind }) => kind !== "context")).toEqual([
      { kind: "added", text: "first", oldLine: null, newLine: 1 },
      { kind: "removed", text: "line 12;", oldLine: 12, newLine: null },
      { kind: "added", text: "twelve;", oldLine: null, newLine: 13 },
    ]);
  });

  test("a pure rename and a mode change have no lines, and nothing unread", () => {
    expect(file("b/moved.txt")).toMatchObject({ oldPath: "moved.txt", hunks: [], unread: null });
    expect(file("run.sh")).toMatchObject({ mode: { from: "100644", to: "100755" }, unread: null });
  });

  test("a PNG, a UTF-16 file and an empty file are three states", () => {
    const states = ["logo.png", "notes.txt", "empty"].map((path) => file(path).unread);
    expect(states).toEqual(["binary", "undecodable", "empty"]);
  });

  test("a binary with no telling name is not taken for text that could not be read", () => {
    expect(file("bin/tool").unread).toBe("binary");
  });

  test("line endings are not part of a line", () => {
    expect(linesOf(file("dos.txt")).map(({ text }) => text)).toEqual(["one", "two"]);
  });

  test("a diff saved with CRLF reads as the same diff", () => {
    const saved = `${text}\n`.replaceAll(/\r?\n/g, "\r\n");
    expect(parseUnifiedDiff(saved)).toEqual(parseUnifiedDiff(text));
  });

  test("a diff with no prefixes keeps folders that are named like them", () => {
    const bare = repository.git("diff", "--no-prefix", "HEAD~", "--", "a/gone.txt", "dos.txt");
    expect(parseUnifiedDiff(bare).files).toEqual([file("a/gone.txt"), file("dos.txt")]);
  });
});

test("a damaged diff is refused without quoting it", () => {
  const damaged = patchOf({ "a.txt": "one\ntwo\n" }).replace("+two", githubToken);
  expect(parseUnifiedDiff(damaged).malformed).toMatch(/damaged near line \d+$/);
  expect(parseUnifiedDiff("Dear reviewer,\n").malformed).toMatch(/not a unified diff/);
});

test.each([
  ["a merge's combined diff", "diff --cc a\n--- a/a\n+++ b/a\n@@@ -1,1 -1,1 +1,1 @@@\n++x\n"],
  ["a diff with CR for its line breaks", patchOf({ a: "x\n" }).replaceAll("\n", "\r")],
])("%s is refused, and never read as no change", (_what, text) => {
  expect(parseUnifiedDiff(text)).toHaveProperty("malformed");
});

test("every numbered line is that line of its own side", async () => {
  const content = fc.array(fc.constantFrom("a", "b", "", "-- c", "++ d", "@@ e", "\\ f"), {
    maxLength: 30,
  });
  await fc.assert(
    fc.property(content, content, (before, after) => {
      const text = (list) => list.map((line) => `${line}\n`).join("");
      for (const line of diffOf({ f: [text(before), text(after)] }).files.flatMap(linesOf)) {
        if (line.oldLine) expect(line.text).toBe(before[line.oldLine - 1]);
        if (line.newLine) expect(line.text).toBe(after[line.newLine - 1]);
      }
    }),
  );
});

test("a rebase keeps a patch's identity, and an amendment does not", () => {
  const identity = (above, word) => {
    const base = above + lines(20);
    return patchIdentity(diffOf({ f: [base, base.replace("line 12;", word)] }).files);
  };
  expect(identity(lines(5, "upstream"), "x")).toBe(identity("", "x"));
  expect(identity("", "y")).not.toBe(identity("", "x"));
});

test("a patch past the limit is named as unread, and the others are kept", () => {
  const patch = (text) => `@@ -0,0 +1 @@\n+${text}`;
  const changed = (path, fields) => ({
    path,
    status: "added",
    additions: 1,
    deletions: 0,
    ...fields,
  });
  const { files } = diffFromForge({
    complete: true,
    files: [
      changed("huge.txt", { patch: patch("x".repeat(1_100_000)) }),
      changed("withheld.txt", { patch: null, omitted: "too_large" }),
      changed("cut.txt", { patch: "@@ -0,0 +1,9 @@\n+one" }),
      changed("small.txt", { patch: patch("x") }),
    ],
  });
  expect(files.map(({ unread }) => unread)).toEqual(["too_large", "no_patch", "no_patch", null]);
});

test.each([
  ["web/package-lock.json", [], "lockfile"],
  ["Cargo.lock", [], "lockfile"],
  ["vendor/x/y.go", [], "generated"],
  ["app.min.js", [], "generated"],
  ["api.go", ["// Code generated by protoc. DO NOT EDIT."], "generated"],
  ["src/lock.ts", [], null],
  ["build/release.sh", [], null],
  ["generator.ts", ['const banner = "generated, do not edit";'], null],
])("%s is skipped as %j %s", (path, opening, reason) => {
  expect(skipReason(path, opening)).toBe(reason);
});

test.each([
  ["*.md", "docs/a.md", true],
  ["docs/", "docs/deep/a.md", true],
  ["/docs", "web/docs/a.md", false],
  ["./web/**", "web/.env", true],
  ["app/(shop)/**", "app/(shop)/page.tsx", true],
  ["app/[id]/*.{ts,tsx}", "app/[id]/page.tsx", true],
  ["web/*.ts", "api/web/a.ts", false],
])("the glob %s on %s is %s", (glob, path, matches) => {
  expect(matchingPaths([glob])(path)).toBe(matches);
});
