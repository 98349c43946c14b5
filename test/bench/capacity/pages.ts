import { createWorkspace } from "../../support/api.ts";
import { endedReview, until } from "../../support/until.ts";
import { addressOf, furnish } from "../../workers/console/furnished.ts";
import { pages } from "../../workers/console/table.ts";
import { joinedBy, operatorLink, signedIn, visitor } from "../../workers/console/visitor.ts";
import { median, timed } from "../load.ts";
import { delayMs, describe, longestChain } from "./trips.ts";

/** More than the API gives in one reply. */
const manyRows = 230;
const addressesOfOneShape = 12;

/** Long lists, and a full column of requirements that wait on each other and on held scopes. */
async function crowd({ api, board, atDoor, sealed }) {
  for (let row = 0; row < manyRows; row++) {
    await Promise.all([
      api.post("/members", { name: `Member ${row}`, role: "author" }),
      api.post("/projects", { slug: `part-${row}` }),
    ]);
  }
  const dependencies = [atDoor.id, sealed.id];
  for (let row = 0; row < 8; row++) {
    const { id } = await board.approved({ title: `Step ${row}`, dependencies });
    dependencies.push(id);
  }
}

/** A developer's long run of one miss, with one note withdrawn, and a scan with many problems. */
async function repeatMisses({ api, board: { repo }, params }) {
  const miss = (row) => ({
    [`src/cut${row}.js`]: `export const cut${row} = (total) => total * 0.9;\n`,
  });
  for (let row = 0; row < 10; row++) {
    const pull = await repo.openPull({ files: miss(row) });
    await until(async () => {
      const item = (await api.get("/items")).data.find(({ number }) => number === pull.number);
      return item && (await api.get(`/feedback?item=${item.id}`)).data[0];
    });
  }
  const [dispute] = (await api.get("/disputes")).data;
  await api.put(`/disputes/${dispute.id}/ruling`, { ruling: "upheld" });

  const focused = (row) => [`test/${row}.test.js`, `test.only("case ${row}", () => {});\n`];
  repo.commit("main", Object.fromEntries(Array.from({ length: 60 }, (_, row) => focused(row))));
  params.scan = (await api.post("/projects/shop/scans")).scanId;
  await endedReview(api, params.scan);
}

/** A fixed segment ahead of a parameter that matches it, as in the router. */
const patterns = pages
  .map((page) => [page, page.access === "public" ? page.path : `/w/{workspace}${page.path}`])
  .toSorted(([, a], [, b]) => (a < b ? -1 : 1))
  .map(([page, path]) => [page, new RegExp(`^${path.replaceAll(/\{\w+\}/g, "[^/]+")}$`)]);

const pageAt = (url) => patterns.find(([, pattern]) => pattern.test(url.pathname))?.[0];

export const nameOfPage = ({ access, path }) => (access === "public" ? path : `W${path}`);

/** Where each kind of visitor starts: between them, at every page. */
async function visitorsOf(server, { api, members, params, sharedUrl }) {
  const invitation = await api.post(`/members/${members.author.id}/invitations`);
  const inWorkspace = (role) =>
    pages
      .filter(({ access }) => access !== "public" && access.includes(role))
      .map((page) => addressOf(page, api, params));
  const outside = pages
    .filter(({ access, path }) => access === "public" && !path.includes("{"))
    .map(({ path }) => path);
  const shared = ["", "/constat.json", `/evidence/${params.digest}`].map((to) => sharedUrl + to);
  const open = [...outside, ...shared, invitation.url, "/reference/getReview"];

  return [
    ["an admin", await signedIn(api, members.admin.id), [...inWorkspace("admin"), ...open], true],
    ["a reader", await signedIn(api, members.reader.id), inWorkspace("reader"), true],
    ["the operator", await joinedBy(await operatorLink(server)), [...outside, `/w/${api.slug}`]],
    ["a stranger", visitor(server.url), open],
  ];
}

async function visit(server, { browser, url }, delay) {
  await server.control("trips", { delayMs: delay });
  const { result, ms } = await timed(() => browser.get(url));
  const { trips } = await server.control("trips");
  const d1Calls = trips.filter(({ kind }) => kind === "d1").length;
  return { ...result, ms, d1Calls, chain: longestChain(trips).map(describe) };
}

/** Every page, and what the pages link to: their filters, their tabs and their rows in each state. */
async function crawl(server, home, only) {
  const visits = [];
  for (const [who, browser, starts, follows] of await visitorsOf(server, home)) {
    const addresses = new Set(starts.map((start) => new URL(start, server.url).href));
    const shapes = [];
    for (const address of addresses) {
      const url = new URL(address);
      const page = url.origin === server.url && pageAt(url);
      const shape = page && `${page.path}?${[...url.searchParams.keys()]}`;
      const enough = shapes.filter((one) => one === shape).length >= addressesOfOneShape;
      if (!page || enough || !nameOfPage(page).includes(only)) continue;

      shapes.push(shape);
      const place = { name: nameOfPage(page), who, browser, url };
      const { text, ...seen } = await visit(server, place, delayMs);
      visits.push({ ...place, ...seen });
      for (const [, link] of follows ? text.matchAll(/ href="(\/w\/[^"#]*)/g) : [])
        addresses.add(new URL(link.replaceAll("&amp;", "&"), url).href);
    }
  }
  return visits;
}

/**
 * Each page of the console, at the address and for the visitor that take the most trips in a row.
 * A busy machine or an item's alarm can only lengthen a chain, so a long one is counted again, with
 * trips so slow that those which set out together surely overlap.
 */
export async function countPages(server, { rounds = 1, only = "" } = {}) {
  const home = await furnish(await createWorkspace(server));
  try {
    await repeatMisses(home);
    await crowd(home);
    await server.settle();
    const visits = await crawl(server, home, only);

    for (const seen of visits) {
      for (let again = 0; again < 2 && seen.chain.length > 4; again++) {
        const { chain } = await visit(server, seen, 5 * delayMs);
        if (chain.length >= seen.chain.length) break;
        seen.chain = chain;
      }
    }

    const rows = [];
    for (const [name, all] of Map.groupBy(visits, ({ name }) => name)) {
      const [worst] = all.toSorted((a, b) => b.chain.length - a.chain.length);
      const times = [worst.ms];
      while (times.length < rounds) times.push((await visit(server, worst, delayMs)).ms);
      rows.push({
        name,
        at: `${worst.who}${worst.url.search}`,
        addresses: all.length,
        status: [...new Set(all.map(({ status }) => status))].sort().join("/"),
        ms: Math.round(median(times)),
        d1Calls: Math.max(...all.map(({ d1Calls }) => d1Calls)),
        inARow: worst.chain.length,
        chain: worst.chain,
      });
    }
    return rows.sort((a, b) => b.inARow - a.inARow);
  } finally {
    home.stop();
    home.board.forge.stop();
  }
}
