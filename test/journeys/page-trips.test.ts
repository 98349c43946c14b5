import { expect, onTestFinished, test } from "vitest";
import { countPages, nameOfPage } from "../bench/capacity/pages.ts";
import { startFaultyServer } from "../faults/harness.ts";
import { pages } from "../workers/console/table.ts";

test("no page takes more than five trips in a row, or a call to D1 for each row", async () => {
  const server = await startFaultyServer();
  onTestFinished(() => server.stop());
  const counted = await countPages(server);

  expect(counted.map(({ name }) => name).sort()).toEqual(pages.map(nameOfPage).sort());
  const neverShown = counted.filter(({ status }) => !/200|303/.test(status));
  expect(neverShown.map(({ name }) => name).sort()).toEqual([
    "/sign-in/github",
    "/sign-in/github/callback",
  ]);
  expect(counted.filter(({ inARow, d1Calls }) => inARow > 5 || d1Calls > 12)).toEqual([]);
}, 300_000);
