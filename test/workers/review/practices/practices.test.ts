import { expect, test } from "vitest";
import { newWorkspace } from "../../../support/workspace.ts";

const own = { title: "Name the unit", criteria: "A duration's name ends in its unit." };
const focused = "/practices/no-focused-tests";

const auditNames = async (api) =>
  (await api.get("/audit")).data.map(({ name }) => name).filter((name) => /^(prac|rev)/.test(name));

test("a new workspace has the catalogue, page by page", async () => {
  const api = await newWorkspace();
  const { data } = await api.get("/practices");
  const first = await api.get("/practices?limit=40");
  const second = await api.get(`/practices?limit=40&cursor=${first.next}`);

  expect([...first.data, ...second.data]).toEqual(data);
  expect(second.next).toBeNull();
  expect(await api.get(focused)).toMatchObject({ enabled: true, definedBy: "catalogue" });
});

test("an edit makes a version, an equal one does not, and old versions stay readable", async () => {
  const api = await newWorkspace();
  const first = await api.put("/practices/units", { definition: own });
  const same = await api.put("/practices/units", { definition: first.definition });
  const second = await api.put("/practices/units", { definition: { ...own, guidance: "Why." } });

  expect(first).toMatchObject({ enabled: true, definedBy: "workspace", inCatalogue: false });
  expect(same).toEqual(first);
  expect(await api.get("/practices/units")).toEqual(second);
  expect(second.reviewDigest).toBe(first.reviewDigest);
  expect((await api.get("/practices/units/versions")).data).toHaveLength(2);

  const stale = await api.send("PUT", "/practices/units", {
    definition: own,
    ifVersion: first.versionId,
  });
  expect(stale.body.code).toBe("practice_changed");

  await api.delete("/practices/units");
  expect((await api.send("GET", "/practices/units")).status).toBe(404);
  const path = `/practice-versions/${first.versionId}`;
  expect((await api.get(path)).definition).toEqual(first.definition);
  expect((await (await newWorkspace()).send("GET", path)).status).toBe(404);
  expect((await auditNames(api)).sort()).toEqual([
    "practice.defined",
    "practice.defined",
    "practice.reset",
  ]);
});

test("a project overrides its workspace, and no other project", async () => {
  const api = await newWorkspace();
  for (const slug of ["one", "two"]) await api.post("/projects", { slug });
  const { definition } = await api.get(focused);

  await api.patch(focused, { enabled: false });
  await api.patch(`${focused}?project=one`, { enabled: true });
  await api.put(`${focused}?project=one`, { definition: { ...definition, severity: "trivial" } });

  expect(await api.get(`${focused}?project=one`)).toMatchObject({
    enabled: true,
    enabledBy: "project",
    definedBy: "project",
    definition: { severity: "trivial" },
  });
  expect(await api.get(`${focused}?project=two`)).toMatchObject({ enabled: false, definition });

  await api.delete(`${focused}?project=one`);
  expect(await api.get(`${focused}?project=one`)).toEqual(await api.get(focused));
});

test("writing the catalogue's own text back is no edit", async () => {
  const api = await newWorkspace();
  const shipped = await api.get(focused);
  await api.put(focused, { definition: { ...shipped.definition, severity: "minor" } });
  expect(await api.put(focused, { definition: shipped.definition })).toEqual(shipped);
  expect(await api.get(focused)).toEqual(shipped);
});

test.each([
  ["/practices/Bad%20Slug", {}, /^practice: /],
  ["/practices/p?projekt=one", {}, /projekt/],
  ["/practices/p", { reads: { dif: "required" } }, /definition.reads/],
  ["/practices/p", { about: "merger" }, /commit_range has no merger/],
  ["/practices/p", { script: { bundled: "constructor" } }, /use one of/],
  ["/practices/p", { script: { source: "\n// A.\nexport default ( => 1" } }, /SyntaxError.*line 2/],
  ["/practices/p", { script: { source: "const a = 1;" } }, /no default export/],
])("PUT %s with %j is refused, and says why", async (path, fields, detail) => {
  const api = await newWorkspace();
  const { status, body } = await api.send("PUT", path, { definition: { ...own, ...fields } });
  expect(status).toBe(400);
  expect(body.detail).toMatch(detail);
  expect(await auditNames(api)).toEqual([]);
});

test("a project's scope overrides the workspace's, and adds to its ignored paths", async () => {
  const api = await newWorkspace();
  await api.post("/projects", { slug: "one" });
  await api.put("/review-scope", { reviewed: false, ignorePaths: ["docs"], exceptPeople: ["dev"] });
  const set = { reviewed: true, ignorePaths: ["legacy"] };
  await api.put("/review-scope?project=one", set);

  expect(await api.get("/review-scope?project=one")).toMatchObject({
    set,
    effective: { reviewed: true, ignorePaths: ["docs", "legacy"], exceptPeople: ["dev"] },
  });
  expect((await api.get("/review-scope")).effective.reviewed).toBe(false);
  expect(JSON.stringify(await api.get("/audit"))).not.toContain('"dev"');
});

test("the script runner proves its isolation", async () => {
  const { isolated, probes } = await (await newWorkspace()).post("/script-isolation");
  expect(probes.filter(({ held }) => !held)).toEqual([]);
  expect(probes.length).toBeGreaterThan(5);
  expect(isolated).toBe(true);
});

test("of several edits that name one version, only one is taken", async () => {
  const api = await newWorkspace();
  const path = "/practices/no-focused-tests";
  const { definition, versionId: ifVersion } = await api.get(path);
  const edits = ["A", "B", "C", "D"].map((title) =>
    api.send("PUT", path, { definition: { ...definition, title }, ifVersion }),
  );
  expect((await Promise.all(edits)).map(({ status }) => status).sort()).toEqual([
    200, 409, 409, 409,
  ]);
});
