import { expect, test } from "vitest";
import { placeReported } from "../../../core/proof/reported-paths.ts";
import { readReport } from "../../../core/proof/reports/read.ts";

test.each([
  [["/ci/billing"], ["shipping/util.py"], undefined],
  [["/ci/billing"], ["shipping/util.py", "billing/util.py"], "billing/util.py"],
  [["\n  C:\\ci\\billing\\\n"], ["billing/util.py"], "billing/util.py"],
  [["billing"], ["util.py", "src/billing/util.py"], "src/billing/util.py"],
  [["/ci/tests", "/ci/billing"], ["billing/util.py"], "billing/util.py"],
  [["/ci/shipping", "/ci/billing"], ["shipping/util.py", "billing/util.py"], undefined],
  [["."], ["util.py"], "util.py"],
  [[""], ["shipping/util.py"], "shipping/util.py"],
])("Cobertura's util.py under %j, among %j, is %s", (folders, changed, expected) => {
  const named = folders.map((folder) => `<source>${folder}</source>`).join("");
  const xml = `<coverage><sources>${named}</sources><class filename="util.py"/></coverage>`;
  const { files, sources } = readReport(Buffer.from(xml));
  expect(placeReported([files[0].path], changed, sources).get("util.py")).toBe(expected);
});

test.each([
  [["github.com/o/shop/cart/a.go"], ["cart/a.go", "till/a.go"], ["cart/a.go"]],
  [["github.com/o/shop/v2/a.go"], ["a.go"], ["a.go"]],
  [["shop/cart/a.go"], ["cart/a.go"], ["cart/a.go"]],
  [["example.com/api/cart/a.go"], ["services/api/cart/a.go"], ["services/api/cart/a.go"]],
  [["example.com/shop/cart/a.go"], ["till/a.go"], [undefined]],
  [["example.com/shop/cart/a.go", "example.com/shop/a.go"], ["a.go"], [undefined, "a.go"]],
  [
    ["/ci/billing/a.py", "/ci/b/b.py"],
    ["a.py", "b/b.py"],
    [undefined, "b/b.py"],
  ],
  [["com/shop/A.java"], ["src/main/java/com/shop/A.java"], ["src/main/java/com/shop/A.java"]],
  [["lib/a.js"], ["one/lib/a.js", "two/lib/a.js"], [undefined]],
])("%j, among %j, stand for %j", (reported, changed, expected) => {
  const places = placeReported(reported, changed);
  expect(reported.map((path) => places.get(path))).toEqual(expected);
});
