import { until } from "../../support/until.ts";
import { signedIn } from "../../workers/console/visitor.ts";
import { pageCalls } from "../api/calls.ts";
import { median, timed } from "../load.ts";
import { busyMs } from "../review/model.ts";
import { filesOf, nameOf } from "./life.ts";

export const delayMs = 20;

/** The most trips of which each set out after the one before had arrived. Trips that overlap count once. */
function longestChain(trips) {
  const chain = [];
  for (const trip of trips.toSorted((a, b) => a.arrivedAt - b.arrivedAt)) {
    if (trip.startedAt >= (chain.at(-1)?.arrivedAt ?? 0)) chain.push(trip);
  }
  return chain;
}

function describe({ kind, from, what }) {
  const name = kind === "d1" ? [...new Set(what.map(nameOf))].join(", ") : what.join(" ");
  return `${from} > ${kind}: ${name.replace(/\S*\/(\w+)\/\S+/, "$1")}`;
}

/** Each console page of a workspace: its median time, and the trips that it takes in a row. */
export async function timePages(server, full, { rounds, only }) {
  await full.patch(`/members/${full.author.id}`, { role: "admin" });
  const site = { ...full, browser: await signedIn(full, full.author.id) };
  await server.settle();

  const pages = [];
  for (const { name, run } of pageCalls(site).filter(({ name }) => name.includes(only ?? ""))) {
    const samples = [];
    await server.control("trips", { delayMs });
    while (samples.length < rounds) {
      const { result: status, ms } = await timed(run);
      const { trips } = await server.control("trips", { delayMs });
      samples.push({ status, ms, calls: trips.length, chain: longestChain(trips) });
    }
    // A busy machine or an item's alarm can only lengthen a chain.
    const [{ status, calls, chain }] = samples.toSorted((a, b) => a.chain.length - b.chain.length);
    const ms = Math.round(median(samples.map((sample) => sample.ms)));
    pages.push({ name, status, ms, calls, inARow: chain.length, chain: chain.map(describe) });
  }
  return pages.sort((a, b) => b.inARow - a.inARow);
}

const quietWindowMs = 1500;

/** From a new pull request's window closing to its notes reaching the forge, less the model's time. */
export async function timeReviews(server, full, { rounds }) {
  await full.patch("", { quietWindowMs, feedbackMode: "automatic" });
  const reviews = [];
  while (reviews.length < rounds) {
    // Past the pause that the relay keeps between two posts.
    await server.skip(60_000);
    await server.control("trips", { delayMs });
    const asked = full.model.requests.length;
    const pull = await full.repo.openPull({ files: filesOf(1000 + reviews.length, 0) });
    const posting = new RegExp(`^POST .*/pulls/${pull.number}/reviews$`);
    const post = await until(() => full.forge.seen(posting)[0]);
    const { trips, aheadMs } = await server.control("trips");

    const { data: events } = await full.get("/events");
    const openedAt = Date.parse(events.find(({ name }) => name === "opened").createdAt);
    const [closedAt, postedAt] = [openedAt + quietWindowMs, post.at + aheadMs];
    const between = trips.filter(
      (trip) => trip.startedAt >= closedAt && trip.arrivedAt <= postedAt,
    );
    const chain = longestChain(between);
    reviews.push({
      oursMs: Math.round(postedAt - closedAt - busyMs(full.model.requests.slice(asked))),
      calls: between.length,
      inARow: chain.length,
      chain: chain.map((trip) => `${trip.startedAt - closedAt} ms: ${describe(trip)}`),
    });
  }
  return reviews;
}
