import { until } from "../../support/until.ts";
import { busyMs } from "../review/model.ts";
import { filesOf, nameOf } from "./life.ts";

export const delayMs = 20;

/** The most trips of which each set out after the one before had arrived. Trips that overlap count once. */
export function longestChain(trips) {
  const chain = [];
  for (const trip of trips.toSorted((a, b) => a.arrivedAt - b.arrivedAt)) {
    if (trip.startedAt >= (chain.at(-1)?.arrivedAt ?? 0)) chain.push(trip);
  }
  return chain;
}

export function describe({ kind, from, what }) {
  const name = kind === "d1" ? [...new Set(what.map(nameOf))].join(", ") : what.join(" ");
  return `${from} > ${kind}: ${name.replace(/\S*\/(\w+)\/\S+/, "$1")}`;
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
