import { parseArgs } from "node:util";
import { startFaultyServer } from "../../faults/harness.ts";
import { createWorkspace } from "../../support/api.ts";
import { fillWorkspace } from "../../support/filled.ts";
import { atMost, median } from "../load.ts";
import { countLife, lifeSettings } from "./life.ts";
import { countPages } from "./pages.ts";
import { delayMs, timeReviews } from "./trips.ts";

const options = {
  /** "life", "review" or "pages". */
  only: { type: "string" },
  /** Only the pages whose path holds this. */
  page: { type: "string" },
  pulls: { type: "string", default: "10" },
  waves: { type: "string", default: "3" },
  /** Seconds between the ends of a head's checks. */
  apart: { type: "string", default: "0" },
  rounds: { type: "string", default: "5" },
  /** Also lists where the bytes, rows and calls go, and each chain's trips. */
  details: { type: "boolean" },
};

/** Each part has its own server, since one moves the clock on by months. */
async function onFilled(measure) {
  const server = await startFaultyServer();
  const full = await fillWorkspace(await createWorkspace(server));
  try {
    return await measure(server, full);
  } finally {
    full.stop();
    await server.stop();
  }
}

export async function run(args) {
  const { values } = parseArgs({ args, options });
  const wanted = (part) => !values.only || values.only === part;
  const rounds = Number(values.rounds);
  const shown = (rows) => rows.map(({ chain, ...row }) => row);
  const result = { targets: [] };

  if (wanted("life")) {
    const [pulls, waves, apart] = [values.pulls, values.waves, values.apart].map(Number);
    const { perPullRequest, overWaves, ...details } = await onFilled(async (server, full) => {
      await full.patch("", lifeSettings);
      return countLife(server, full, { pulls, waves, checksApartMs: apart * 1000 });
    });
    Object.assign(result, { perPullRequest, overWaves }, values.details && details);
    result.targets.push(
      atMost("bytes in D1 for a pull request, over its retention", perPullRequest.d1Bytes, 16_000),
      atMost("rows written", perPullRequest.d1RowsWritten, 300),
      atMost("calls to D1", perPullRequest.d1Calls, 80),
    );
  }
  if (wanted("review")) {
    const reviews = await onFilled((server, full) => timeReviews(server, full, { rounds }));
    result.reviews = shown(reviews);
    if (values.details) result.reviewChain = reviews.at(-1).chain.map((trip) => ({ trip }));
    const measure = `ms of Assay's own from the window's close to the note, with ${delayMs} ms a trip`;
    result.targets.push(atMost(measure, median(reviews.map(({ oursMs }) => oursMs)), 2000));
  }
  if (wanted("pages")) {
    const pages = await onFilled((server) => countPages(server, { rounds, only: values.page }));
    result.pages = shown(pages);
    if (values.details)
      result.pageChains = Object.fromEntries(pages.map(({ name, chain }) => [name, chain]));
    result.targets.push(atMost(`trips in a row, at worst (${pages[0].name})`, pages[0].inARow, 5));
  }
  return result;
}
