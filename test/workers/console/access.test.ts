import { afterAll, beforeAll, expect, test } from "vitest";
import { role } from "../../../core/platform/access.ts";
import { atRest } from "../../support/until.ts";
import { newWorkspace } from "../../support/workspace.ts";
import { addressOf, furnish } from "./furnished.ts";
import { formsIn } from "./html.ts";
import { pages, workspacePages } from "./table.ts";
import { signedIn, visitor } from "./visitor.ts";

const markup = ` "'><x-injected on=1>[a](javascript:alert(1))</textarea></title>`;

let home = null;
let other = null;
const browsers = {};
/** What the admin is shown at each page's address. */
const seen = new Map();

const at = (page, workspace = home.api) => addressOf(page, workspace, home.params);
const formsOf = (page) => Object.entries(page.forms ?? {});

beforeAll(async () => {
  [home, other] = [await furnish(await newWorkspace(), markup), await newWorkspace()];
  for (const [name, { id }] of Object.entries(home.members))
    browsers[name] = await signedIn(home.api, id);
  browsers.outsider = await signedIn(other, (await other.member("admin")).id);
  browsers.nobody = visitor(other.server.url);
  for (const page of workspacePages) seen.set(page, await browsers.admin.get(at(page)));
});
afterAll(() => home?.stop());

/** All that a form could have changed, as the records tell it. */
const records = () =>
  Promise.all(["/audit", "/feedback", "/status", "/reviews"].map((path) => home.api.get(path)));

test("the pages that need no seat are these, and no others", () => {
  const open = pages.filter(({ access }) => access === "public").map(({ path }) => path);
  expect(open.sort()).toEqual([
    ...["/", "/glossary", "/join/{secret}", "/reference", "/reference/{name}"],
    ...["/shared/{secret}", "/shared/{secret}/evidence/{digest}", "/shared/{secret}/{file}"],
    ...["/sign-in", "/sign-in/github", "/sign-in/github/callback", "/workspaces"],
  ]);
});

test.each(workspacePages.map((page) => [page.path || "/", page]))(
  "%s keeps its rules",
  async (_, page) => {
    for (const { access } of [page, ...Object.values(page.forms ?? {})]) {
      expect(access.length).toBeGreaterThan(0);
      expect(role.options).toEqual(expect.arrayContaining([...access]));
    }
    expect(seen.get(page).status).toBe(200);
    expect((await browsers.nobody.get(at(page))).location).toMatch(/^\/sign-in\?next=/);
    expect((await browsers.outsider.get(at(page))).status).toBe(404);
    if (page.path.includes("{"))
      expect((await browsers.outsider.get(at(page, other))).status).toBe(404);

    for (const name of ["author", "reader"]) {
      const private_ = page.path.startsWith("/conversations");
      const allowed = private_ ? [404] : [200, 303];
      expect(page.access.includes(name) ? allowed : [403]).toContain(
        (await browsers[name].get(at(page))).status,
      );
      for (const [form] of formsOf(page).filter(([, { access }]) => !access.includes(name))) {
        expect((await browsers[name].post(at(page), form)).status, `${name}: ${form}`).toBe(403);
      }
    }
  },
);

test("a reader has no form but those of their own sign-in", () => {
  const theirs = workspacePages.filter((page) =>
    formsOf(page).some(([, { access }]) => access.includes("reader")),
  );
  expect(theirs.map(({ path }) => path)).toEqual(["/account"]);
});

test("an admin's own forms change nothing when anyone else, or another site, sends them", async () => {
  // A requirement goes on asking the forge for news, which changes none of these records.
  await atRest(home.api, { except: "requirement" });
  const before = await records();
  const sent = workspacePages
    .filter(({ path }) => path !== "/account")
    .flatMap((page) => formsIn(seen.get(page).text).map((form) => ({ page, ...form })));
  const once = new Map(sent.map((form) => [`${form.page.path} ${form.name}`, form]));
  expect(once.size).toBeGreaterThan(30);

  for (const { page, name, fields } of once.values()) {
    expect(Object.keys(page.forms)).toContain(name);
    const replies = await Promise.all([
      browsers.nobody.post(at(page), name, fields),
      browsers.reader.post(at(page), name, fields),
      browsers.outsider.post(at(page), name, fields),
      browsers.admin.post(at(page), name, fields, { origin: "https://example.com" }),
      browsers.admin.post(at(page), name, fields, {}),
    ]);
    expect(
      replies.map(({ status }) => status),
      `${page.path} ${name}`,
    ).toEqual([401, 403, 404, 403, 403]);
    expect((await browsers.outsider.post(at(page, other), name, fields)).status).toBeLessThan(500);
  }
  expect(await records()).toEqual(before);
});

test("markup in anyone's text shows as text, under a policy that runs no inline script", async () => {
  const others = [home.blocked, home.draft, home.sealed].map(
    ({ id }) => `/w/${home.api.slug}/requirements/${id}`,
  );
  const more = await Promise.all(
    [...others, home.sharedUrl, "/workspaces"].map(browsers.admin.get),
  );
  const shown = [...seen.values(), ...more].filter(({ headers }) =>
    headers.get("content-type").includes("html"),
  );

  for (const { text, headers } of shown) {
    expect(text).toContain("&lt;x-injected");
    expect(text).not.toMatch(/<x-injected|href="javascript:/);
    expect(headers.get("content-security-policy")).toMatch(
      /^default-src 'none'; script-src 'self';/,
    );
  }
});

test("an uploaded file is served so that it cannot run as our origin", async () => {
  const { digest } = home.params;
  for (const path of [
    `/w/${home.api.slug}/evidence/${digest}`,
    `${home.sharedUrl}/evidence/${digest}`,
  ]) {
    const { status, headers } = await browsers.reader.get(path);
    expect([status, headers.get("content-security-policy")]).toEqual([
      200,
      "sandbox; default-src 'none'",
    ]);
  }
});

test("every link on every page leads somewhere", async () => {
  const links = [...seen.values()].flatMap(({ text }) => [...text.matchAll(/href="(\/[^"#?]*)/g)]);
  const byShape = new Map(
    links.map(([, path]) => [path.replace(/\/[a-z]{2,3}_\w+|(?<=practices)\/.*/g, "/ID"), path]),
  );
  for (const path of byShape.values())
    expect((await browsers.admin.get(path)).status, path).toBeLessThan(400);
});
