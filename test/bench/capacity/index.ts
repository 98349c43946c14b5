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
  rounds: { type: "string", default: "5" },
  /** Also lists where the bytes, rows and calls go, and each chain's trips. */
  details: { type: "boolean" },
};

export async function run(args) {
  const { values } = parseArgs({ args, options });
  const wanted = (part) => !values.only || values.only === part;
  const rounds = Number(values.rounds);
  const shown = (rows) => rows.map(({ chain, ...row }) => row);
  const result = { targets: [] };

  const server = await startFaultyServer();
  const full = await fillWorkspace(await createWorkspace(server));
  try {
    if (wanted("life")) {
      await full.patch("", lifeSettings);
      const { perPullRequest, ...details } = await countLife(server, full, Number(values.pulls));
      Object.assign(result, { perPullRequest }, values.details && details);
      result.targets.push(
        atMost("bytes in D1 for a pull request", perPullRequest.d1Bytes, 16_000),
        atMost("rows written", perPullRequest.d1RowsWritten, 300),
        atMost("calls to D1", perPullRequest.d1Calls, 80),
      );
    }
    if (wanted("review")) {
      const reviews = await timeReviews(server, full, { rounds });
      result.reviews = shown(reviews);
      if (values.details) result.reviewChain = reviews.at(-1).chain.map((trip) => ({ trip }));
      const measure = `ms of Assay's own from the window's close to the note, with ${delayMs} ms a trip`;
      result.targets.push(atMost(measure, median(reviews.map(({ oursMs }) => oursMs)), 2000));
    }
    if (wanted("pages")) {
      const pages = await countPages(server, { rounds, only: values.page });
      result.pages = shown(pages);
      if (values.details)
        result.pageChains = Object.fromEntries(pages.map(({ name, chain }) => [name, chain]));
      result.targets.push(
        atMost(`trips in a row, at worst (${pages[0].name})`, pages[0].inARow, 5),
      );
    }
    return result;
  } finally {
    full.stop();
    await server.stop();
  }
}
