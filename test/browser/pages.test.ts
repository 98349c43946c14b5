import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { people } from "../servers/forge/repository.ts";
import { newWorkspace } from "../support/workspace.ts";
import { addressOf, furnish } from "../workers/console/furnished.ts";
import { workspacePages } from "../workers/console/table.ts";
import { flaws, newTeam } from "../workers/review/feedback/team.ts";
import {
  byName,
  flawsOf,
  followLink,
  launch,
  openTab,
  pictures,
  smallTargets,
} from "./chromium.ts";

const everyPageMs = 600_000;

const looks = {
  wide: { colorScheme: "light" },
  narrow: { colorScheme: "dark", viewport: { width: 380, height: 760 } },
};
const notHtml = /\{(file|digest|turn)\}/;

let browser = null;
const seats = {};

beforeAll(async () => {
  const [bare, home] = [await newWorkspace(), await furnish(await newWorkspace())];
  const inFull = (page, params) => addressOf(page, home.api, { ...home.params, ...params });
  const [requirement, door] = ["/requirements/{requirement}", "/door/{requirement}"].map(
    (path) => ({ path }),
  );
  const inBare = workspacePages
    .filter(({ path }) => !path.includes("{"))
    .map((page) => addressOf(page, bare));

  seats.empty = {
    api: bare,
    member: await bare.member("admin"),
    paths: [...inBare, "/sign-in", "/workspaces"],
  };
  seats.full = {
    api: home.api,
    member: home.members.admin,
    paths: [
      ...workspacePages.filter(({ path }) => !notHtml.test(path)).map((page) => inFull(page)),
      ...[home.draft, home.blocked].map(({ id }) => inFull(requirement, { requirement: id })),
      inFull(door, { requirement: home.sealed.id }),
      ...[
        new URL(home.sharedUrl).pathname,
        "/glossary",
        "/reference",
        "/reference/createRequirement",
      ],
    ],
  };
  browser = await launch();
  return home.stop;
});
afterAll(() => browser?.close());

const cases = ["empty", "full"].flatMap((seat) => Object.keys(looks).map((look) => [seat, look]));

test.each(cases)(
  "every page, %s and %s, has no console error, serious axe finding or small target",
  async (seat, look) => {
    const { api, member, paths } = seats[seat];
    const { page, faults } = await openTab(browser, looks[look]);
    await followLink(page, (await api.post(`/members/${member.id}/invitations`)).url);

    for (const [index, path] of paths.entries()) {
      await page.goto(byName(api.server.url) + path);
      faults.push(...(await flawsOf(page)));
      if (look === "narrow") faults.push(...(await smallTargets(page)));
      if (!pictures) continue;
      const name = path.replace(/^\/w\/[^/]+/, "").replaceAll(/\/(\w+_\w+)?/g, "-");
      await page.screenshot({
        path: join(pictures, `${seat}-${look}-${index + 10}${name}.png`),
        fullPage: true,
      });
    }
    await page.context().close();
    expect(faults).toEqual([]);
  },
  everyPageMs,
);

test("a project is deleted by keyboard alone", async () => {
  const { api, member } = seats.empty;
  await api.post("/projects", { slug: "mistake" });
  const { page } = await openTab(browser, looks.narrow);
  await followLink(page, (await api.post(`/members/${member.id}/invitations`)).url);
  await page.goto(`${byName(api.server.url)}/w/${api.slug}/projects/mistake`);

  const focused = () => page.evaluate(() => document.activeElement.textContent);
  for (let tabs = 0; tabs < 100 && (await focused()) !== "Delete"; tabs++) {
    await page.keyboard.press("Tab");
  }
  for (const key of ["Enter", "Tab", ..."mistake", "Enter"]) await page.keyboard.press(key);
  await page.getByText("The project is deleted.").waitFor();
  expect((await api.get("/projects")).data).toEqual([]);
});

test("a developer's long history fits a phone, as do one practice's quotes", async () => {
  const { api, open, memberFor } = await newTeam();
  const { id } = await memberFor(people.author);
  for (let piece = 0; piece < 9; piece++) await open(flaws(`major leak ${piece}`));
  const { page, faults } = await openTab(browser, looks.narrow);
  await followLink(page, (await api.post(`/members/${id}/invitations`)).url);

  await page.goto(`${byName(api.server.url)}/w/${api.slug}/me`);
  faults.push(...(await flawsOf(page)), ...(await smallTargets(page)));
  await page.getByRole("link", { name: "Seen in 9 pieces of work" }).click();
  await page.getByText("flaw major leak 8").waitFor();
  faults.push(...(await flawsOf(page)), ...(await smallTargets(page)));
  expect(faults).toEqual([]);
});
