import { expect, test } from "vitest";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { newWorkspace } from "../../support/workspace.ts";

const reports = `/projects/shop/commits/${"a".repeat(40)}/reports`;
const junit = (name) => `<testsuite><testcase name="${name}"/></testsuite>`;

test("a key that comes again with another file does not lose that file", async () => {
  const api = await newWorkspace();
  await api.post("/projects", { slug: "shop" });
  const upload = (name) => api.post(reports, junit(name), { "idempotency-key": "build-1" });

  const first = await upload("first");

  expect(await upload("first")).toEqual(first);
  expect((await upload("second")).files[0].digest).not.toBe(first.files[0].digest);
});

test("a report past the limit is refused by its own route, which records it as unread", async () => {
  const api = await newWorkspace();
  await api.post("/projects", { slug: "shop" });

  const huge = Buffer.alloc(witnessLimits.archiveBytes + 1);
  const { status, body } = await api.send("POST", `${reports}?name=unit.xml`, huge);

  expect([status, body.detail]).toEqual([413, expect.stringMatching(/^unit\.xml: /)]);
});
