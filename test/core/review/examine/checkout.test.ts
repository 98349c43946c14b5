import { expect, test } from "vitest";
import { asDeclared, takeFile } from "../../../../core/review/examine/checkouts/manifest.ts";

const fileOf = (path, text) => takeFile(path, Buffer.from(text)).file;

test("in a scan, a name alone hides no file, and attributes decide", () => {
  const files = ["app/vendor/orders.py", "lib/http.py"].map((path) => fileOf(path, "run()\n"));
  expect(files.map(({ skipped }) => skipped)).toEqual([undefined, undefined]);

  const declared = asDeclared(files, new Map([[".gitattributes", "lib/** linguist-vendored\n"]]));
  expect(declared.map(({ skipped }) => skipped)).toEqual([undefined, "generated"]);
});

test("in a scan, a pointer to LFS is not the file", () => {
  const pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n";
  expect(fileOf("seed.sql", pointer).unread).toBe("lfs_text");
});
