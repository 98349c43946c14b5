import { expect, test } from "vitest";
import { settle } from "../../../core/witness/door/settling.ts";
import { blankLook } from "../../../core/witness/look.ts";
import { requirementNamedBy } from "../../../core/witness/naming.ts";
import { acceptedPatch, commitsNamedIn } from "../../../core/witness/release.ts";

test.each([
  ["Assay: REQ-12", "REQ-12"],
  ["Fixes the cart.\r\n\r\nassay:req-012\r\n", "REQ-12"],
  ["**Assay:** REQ-12.", "REQ-12"],
  ["- Assay: REQ-12", "REQ-12"],
  ["Assay: `REQ-12`", "REQ-12"],
  ["Like Assay: REQ-12 did", null],
  ["```\nAssay: REQ-12\n```", null],
  ["<!--\nAssay: REQ-12\n-->", null],
  ["> Assay: REQ-12", null],
])("%j names %s", (body, named) => {
  expect(requirementNamedBy({ title: "A change", body })).toBe(named);
});

test.each([
  ["ended checks", ["passed", "failed"], 0],
  ["a running check", ["passed", "pending"], 1_000_000],
  ["a manual job beside ended checks", ["passed", "waiting"], 0],
  ["a fork's run that nobody has allowed", ["waiting"], 1_000_000],
  ["no check yet", [], 60_000],
])("the door's wait with %s", (_, states, opensAt) => {
  const look = { ...blankLook([]), ci: states.map((state) => ({ name: state, state })) };
  expect(settle(look, [], { startedAt: 0, deadlineAt: 1_000_000 }).opensAt).toBe(opensAt);
});

test("a patch is the same at other line numbers, and not in another place or with other bytes", () => {
  const identity = (patch, content) =>
    acceptedPatch(
      [{ path: "a", previousPath: null, status: "modified", patch }],
      new Map([["a", content]]),
    );
  const accepted = identity("@@ -1,3 +1,4 @@\n one\n two\n+new\n three");

  expect(identity("@@ -7,3 +7,4 @@ f()\n uno\n two\n+new\n three")).toBe(accepted);
  expect(identity("@@ -1,3 +1,4 @@\n one\n+new\n two\n three")).not.toBe(accepted);
  expect(identity("@@ -1,3 +1,4 @@\n one\n two\n+ new\n three")).not.toBe(accepted);
  expect(identity(null, "1")).not.toBe(identity(null, "2"));
});

test.each([
  ["3f63a5e\n", "3f63a5e"],
  ['{"version":"1.2.3","git_commit":"3F63A5E"}', "3f63a5e"],
  ['<meta name="commit" content="3f63a5e">', "3f63a5e"],
  ["x-revision: 3f63a5e", "3f63a5e"],
  ['<script src="app.3f63a5e.js">', undefined],
])("%j names the commit %s", (answer, commit) => {
  expect(commitsNamedIn(answer)[0]).toBe(commit);
});

test("with no forge, failing reports are red CI once the expected evidence is in", () => {
  const watch = { startedAt: 0, deadlineAt: 1_000_000 };
  const failing = { ...blankLook([]), failingTests: ["adds up"] };

  expect(settle(failing, [], watch).redAt).toBe(0);
  expect(settle(failing, ["screenshot"], watch).redAt).toBe(Infinity);
  expect(settle(blankLook([]), [], watch).redAt).toBe(Infinity);
});
